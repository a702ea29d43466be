"""Keeps the process's secrets out of error text that is stored, shown or logged."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache

MAX_ERROR = 1000
_SHORTEST = 8

_SECRET_NAME = re.compile("TOKEN|SECRET|PASSWORD|_KEY$")
_SECRET_SHAPE = re.compile(
    r"(://[^\s:/@]*:)[^\s/@]+(?=@)"  # the password in a URL
    r"|\b(?:xox[a-z]-|xapp-|[sr]k_(?:live|test)_|whsec_)[\w*-]+"
)


_configured: set[str] = set()


def also_hide(secrets: Iterable[str]) -> None:
    """For those that come from the config, not the environment."""
    _configured.update(secret for secret in secrets if len(secret) >= _SHORTEST)


def redact(text: str) -> str:
    for secret in (*_secrets(len(os.environ)), *_configured):
        text = text.replace(secret, "[hidden]")
    return _SECRET_SHAPE.sub(r"\1[hidden]", text)


@lru_cache(maxsize=1)
def _secrets(_variables: int) -> list[str]:
    """Read again when variables are added, as loading a .env does."""
    found = (value for name, value in os.environ.items() if _SECRET_NAME.search(name))
    return [value for value in found if len(value) >= _SHORTEST]


def describe(error: BaseException) -> str:
    """An exception as one short, storable line."""
    return brief(f"{type(error).__name__}: {error}".removesuffix(": "))


def brief(text: str) -> str:
    """Redacted before it is cut, or the cut could leave part of a secret."""
    text = redact(text)
    return printable(text if len(text) <= MAX_ERROR else text[: MAX_ERROR - 1] + "…")


def printable(text: str) -> str:
    """With the characters that Postgres cannot store replaced."""
    return re.sub("[\0\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)
