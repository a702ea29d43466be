"""Reads and mends a thread's messages. Pure."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage

MAX_EXCERPT = 300
MAX_EXCERPTS = 10

_CUT_OFF = "The run was stopped before this call was answered. It may or may not have run."


def mended(messages: Sequence[AnyMessage]) -> Iterator[AnyMessage]:
    """A cancelled run leaves tool calls with no answer, and providers refuse such a history."""
    waiting: list[str] = []
    for message in messages:
        if isinstance(message, ToolMessage):
            waiting = [id for id in waiting if id != message.tool_call_id]
        else:
            yield from (ToolMessage(_CUT_OFF, tool_call_id=id, status="error") for id in waiting)
            waiting = _call_ids(message)
        yield message


def so_far(messages: Sequence[AnyMessage], step_limit: int) -> str:
    """The answer of a turn that ran out of steps: the last things that were said and found."""
    turn = takewhile(lambda message: not isinstance(message, HumanMessage), reversed(messages))
    lines = [_excerpt(message) for message in turn if message.text.strip()][:MAX_EXCERPTS]
    opening = f"Truncated: I reached the limit of {step_limit} steps before I had finished."
    return "\n".join([f"{opening} The latest that I have:" if lines else opening, *lines[::-1]])


def storable(text: str) -> str:
    """Postgres refuses these characters in text at the top level of a graph's state."""
    return re.sub("[\0\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)


def _call_ids(message: AnyMessage) -> list[str]:
    if not isinstance(message, AIMessage):
        return []
    valid = [call["id"] or "" for call in message.tool_calls]
    return valid + [call["id"] or "" for call in message.invalid_tool_calls]


def _excerpt(message: AnyMessage) -> str:
    text = " ".join(message.text.split())
    text = text if len(text) <= MAX_EXCERPT else text[: MAX_EXCERPT - 1] + "…"
    return f"- {message.name}: {text}" if isinstance(message, ToolMessage) else f"- {text}"
