"""What a check has to say."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    # A warning is about how things stand now, and should not stop the deploy that may mend it.
    level: Literal["ok", "warning", "failure"]
    said: str  # for anything but ok, with the fix


def verdict(check: str, problems: list[str], otherwise: str) -> list[Finding]:
    return [Finding(check, "failure", each) for each in problems] or [
        Finding(check, "ok", otherwise)
    ]
