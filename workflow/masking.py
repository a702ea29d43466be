"""Hides the values of keys such as `password` and `token`, wherever people will read them."""

import re
from collections.abc import Iterator
from typing import Any

from signoff.workflow.redaction import redact

MASK = "••••••"
# Shorter ones would also blot out ordinary words.
_SHORTEST_SECRET = 4
_MOST_SECRETS = 200

_SECRET_KEY = re.compile(
    r"pass(?:word|wd|phrase)|secret(?!ar)|credential|authorization|cookie"
    r"|token(?!s|i[sz]er)|(?:access|auth|refresh|api)[\W_]?tokens"
    r"|(?:api|private|access)[\W_]?key|(?<![a-z])(?:auth|pwd|pin|cvv|cvc)(?![a-z])",
    re.IGNORECASE,
)
# What a secret is called, as in delete_secret(secret_name=...), is what an approver must see.
_NAMES_ONE = re.compile(r"(?:[_-](?:id|name|type|count)|Id|Name|Type|Count)$")
_PAIR_IN_TEXT = re.compile(r'"([\w-]{1,60})"\s{0,4}:\s{0,4}"([^"]{1,500})"')


def masked(value: Any) -> Any:
    """Also where a secret is repeated in other text, as a tool call's description does."""
    secrets = sorted(set(secrets_in(value)), key=len, reverse=True)[:_MOST_SECRETS]
    # As it is, and as Python's repr would have written it.
    spellings = [spelling for text in secrets for spelling in (text, repr(text)[1:-1])]
    return _hide(value, re.compile("|".join(map(re.escape, spellings))) if secrets else None)


def _hide(value: Any, secrets: re.Pattern[str] | None) -> Any:
    if isinstance(value, dict):
        return {k: MASK if _is_secret(k, v) else _hide(v, secrets) for k, v in value.items()}
    if isinstance(value, list):
        return [_hide(item, secrets) for item in value]
    if not isinstance(value, str):
        return value
    return redact(secrets.sub(MASK, value) if secrets else value)


def secrets_in(value: Any, inside: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            # A list of headers has each one's name beside its value.
            name = str(value.get("name", key)) if key == "value" else key
            yield from secrets_in(item, inside or _is_secret(name, item))
    elif isinstance(value, list):
        for item in value:
            yield from secrets_in(item, inside)
    elif inside and not isinstance(value, bool | None) and len(str(value)) >= _SHORTEST_SECRET:
        yield str(value)
    elif isinstance(value, str):
        yield from secrets_in(dict(_PAIR_IN_TEXT.findall(value)) or None)


def _is_secret(key: str, value: Any) -> bool:
    # A yes or no, such as reset_password, hides nothing, and an approver needs to see it.
    if isinstance(value, bool | None) or _NAMES_ONE.search(key):
        return False
    return bool(_SECRET_KEY.search(key))
