"""Graphs that act through `once`. Each call adds a line to the file `calls`."""

import asyncio
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TypedDict

from langgraph.graph import START, StateGraph

from signoff import NotDone, ask, once, report


class State(TypedDict, total=False):
    folder: str
    draft: str
    idempotent: bool
    result: object


def upload(folder, draft):
    with (folder / "calls").open("a") as calls:
        calls.write(f"{draft}\n")
    if (folder / "refuse").exists():
        raise NotDone("the site is closed")
    if (folder / "break").exists():
        raise ConnectionResetError
    return {"draft": draft, "on": date(2030, 1, 2)}


async def slow_upload(folder, draft):
    result = upload(folder, draft)
    while (folder / "hang").exists():  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    return result


def _decide(state):
    return ask("Publish?", fields={"draft": state["draft"]}, key=state["draft"], editable=["draft"])


async def publish(state):
    folder, decision = Path(state["folder"]), _decide(state)
    if not decision.approved:
        return {"result": decision.outcome}
    idempotent = state.get("idempotent", False)
    draft = decision.values["draft"]
    result = await once(decision.id, slow_upload, folder, draft, idempotent=idempotent)
    if (folder / "fail after").exists():
        raise RuntimeError("after the upload")
    report("Published")
    return {
        "result": result if isinstance(result, str) else f"{result['draft']} {result['on'].year}"
    }


def publish_regardless(state):
    decision = _decide(state)
    for name in ("site", "mirror", "site"):
        once.sync(decision.id, upload, Path(state["folder"]), name, name=name)
    return {}


graph = StateGraph(State).add_node(publish).add_edge(START, "publish")
regardless = StateGraph(State).add_node(publish_regardless).add_edge(START, "publish_regardless")


async def publish_each(state):
    decision = _decide(state)
    return {"result": [await once(decision.id, upload, Path(state["folder"]), d) for d in "ab"]}


async def publish_and_ask_on(state):
    with suppress(ConnectionResetError):
        await once(_decide(state).id, upload, Path(state["folder"]), "one")
    return {"result": ask("Tell them?").outcome}


each, asking_on = (
    StateGraph(State).add_node("node", node).add_edge(START, "node")
    for node in (publish_each, publish_and_ask_on)
)
spinning = (
    StateGraph(State).add_node(publish).add_edge(START, "publish").add_edge("publish", "publish")
)
