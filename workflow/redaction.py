"""Keeps the process's secrets out of error text that is stored, shown or logged."""

import os
import re

MAX_ERROR = 1000

_SECRET_NAME = re.compile("TOKEN|SECRET|PASSWORD|_KEY$")
_SECRET_SHAPE = re.compile(
    r"(?<=:)[^\s:/@]+(?=@[\w.\[/-])"  # the password in a URL
    r"|\b(?:xox[a-z]-|xapp-|[sr]k_(?:live|test)_|whsec_)[\w*-]+"
)


def redact(text: str) -> str:
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET_NAME.search(name):
            text = text.replace(value, "[hidden]")
    return _SECRET_SHAPE.sub("[hidden]", text)


def describe(error: BaseException) -> str:
    """An exception as one short, storable line."""
    text = redact(f"{type(error).__name__}: {error}".removesuffix(": "))
    return printable(text if len(text) <= MAX_ERROR else text[: MAX_ERROR - 1] + "…")


def printable(text: str) -> str:
    """With the characters that Postgres cannot store replaced."""
    return re.sub("[\0\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)
