"""After its approval, a graph whose first step lasts until the test lets it end."""

import asyncio
import os
from pathlib import Path
from typing import TypedDict

from langgraph.graph import START, StateGraph

from signoff import ask, report


class State(TypedDict, total=False):
    folder: str
    first_by: int
    second_by: int


def approve(_):
    ask("Go?")
    return {}


async def first(state):
    folder = Path(state["folder"])
    (folder / f"began-{os.getpid()}").touch()
    while not (folder / "go").exists():  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    report(f"Done by {os.getpid()}")
    return {"first_by": os.getpid()}


def second(_):
    return {"second_by": os.getpid()}


graph = (
    StateGraph(State).add_sequence([approve, first, second]).add_edge(START, "approve").compile()
)
