"""An approval rule, as the config gives it and as a request stores it."""

from dataclasses import dataclass

from signoff.workflow.stored import Stored


@dataclass(frozen=True)
class Rule(Stored):
    name: str
    workflow: str
    approvers: tuple[str, ...]  # names of groups, and user ids
    channel: str | None = None
