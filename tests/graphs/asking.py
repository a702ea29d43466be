"""Graphs that use `ask`. Each reads and writes files in the folder that its input names."""

from pathlib import Path
from typing import TypedDict

from langgraph.graph import START, StateGraph

from signoff import ask, report


class State(TypedDict, total=False):
    folder: str
    outcomes: list[str]


def single(node, name="only"):
    return StateGraph(State).add_node(name, node).add_edge(START, name).compile()


def _ask_twice(state):
    first = ask("First?")
    if (Path(state["folder"]) / "broken").exists():
        raise RuntimeError("the disk is full")
    second = ask("Second?")
    report("Both are answered")
    return {"outcomes": [first.outcome, second.outcome]}


def _ask_about_file(state):
    decision = ask("Send?", fields={"Text": (Path(state["folder"]) / "draft").read_text()})
    return {"outcomes": [decision.outcome]}


twice = single(_ask_twice)
twice_renamed = single(_ask_twice, "renamed")
about_file = single(_ask_about_file)
