"""Fills `${NAME}` from the environment, and hides those values wherever they come back."""

import logging
import os
import re
import traceback
from typing import Any
from urllib.parse import quote

_REFERENCE = re.compile(r"\$\{(\w+)\}")
# Shorter ones would also blot out ordinary words and numbers.
_SHORTEST = 8

# For the whole process, as its logs are.
_taken: set[str] = set()


def filled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: filled(item) for key, item in value.items()}
    if isinstance(value, list):
        return [filled(item) for item in value]
    return _REFERENCE.sub(_take, value) if isinstance(value, str) else value


def hidden(text: str) -> str:
    for secret in sorted(_taken, key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    return text


def described(error: BaseException) -> str:
    """Raise this text `from None`: a node's exception is checkpointed, and its causes logged."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return hidden(f"{type(error).__name__}: {error}".removesuffix(": "))


def hide_in_log(record: logging.LogRecord) -> bool:
    """A filter, for libraries that log an address or what a server sent."""
    trace = traceback.format_exception(record.exc_info[1]) if record.exc_info else []
    record.msg = hidden("\n".join([record.getMessage(), "".join(trace)]).rstrip())
    record.args = record.exc_info = None
    return True


def _take(reference: re.Match[str]) -> str:
    if not (value := os.environ.get(reference[1], "").strip()):
        raise ValueError(f"{reference[1]} is not set. Set it in the environment or in .env")
    if len(value) >= _SHORTEST:
        _taken.update((value, quote(value), quote(value, safe=""), repr(value)[1:-1]))
    return value
