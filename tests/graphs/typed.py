"""Graphs that keep instances of their own classes across a pause."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Send

from signoff import ask, once


@dataclass
class Order:
    total: int


@dataclass
class Receipt:
    id: str


@dataclass
class Undeclared:
    id: str


class Outer(TypedDict, total=False):
    folder: str
    types: list[str]


class State(Outer, total=False):
    order: Order
    receipt: Receipt
    anything: object


def fetch(state):
    return {"order": Order(3), "anything": Undeclared("u")}


def send():
    return Receipt("r")


async def pay(state):
    receipt = await once(ask("Pay?", key="pay").id, send)
    if (Path(state["folder"]) / "fail after").exists():
        raise RuntimeError("after paying")
    kept = (state["order"], receipt, state["anything"])
    return {"types": [type(each).__name__ for each in kept]}


builder = StateGraph(State).add_sequence([fetch, pay]).add_edge(START, "fetch")
configured = builder.compile().with_config(tags=["billing"])
nested = StateGraph(Outer).add_node("inner", configured).add_edge(START, "inner")


async def call(state):
    """LangGraph cannot find this subgraph until it runs."""
    return {"types": (await globals()["compiled"].ainvoke(state))["types"]}


compiled = builder.compile()
hidden = StateGraph(Outer).add_node(call).add_edge(START, "call")


@dataclass
class Parcel:
    folder: str
    order: Order
    receipt: Receipt | None = None


async def pay_for(parcel: Parcel):
    return await pay(vars(parcel) | {"anything": {}})


def to_pay(state):
    return Send("pay_for", Parcel(state["folder"], Order(3)))


sent = StateGraph(Outer).add_node(pay_for).add_conditional_edges(START, to_pay).compile()
sent = sent.with_config(tags=["billing"])
