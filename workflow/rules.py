"""An approval rule, as the config gives it and as a request stores it."""

from dataclasses import dataclass
from datetime import timedelta
from typing import ClassVar, Literal

from signoff.workflow.money import Money
from signoff.workflow.stored import Stored


@dataclass(frozen=True)
class Rule(Stored):
    keeps_defaults: ClassVar[bool] = True  # the audit shows the whole rule

    name: str
    workflow: str
    approvers: tuple[str, ...]  # names of groups, and Slack ids
    channel: str | None = None
    tool: str | None = None
    requesters: tuple[str, ...] = ()
    up_to: tuple[Money, ...] = ()
    approvals: int = 1
    self_approval: bool = False
    expires_after: timedelta | None = timedelta(days=7)
    remind_every: timedelta | None = None
    escalate_after: timedelta | None = None
    escalate_to: tuple[str, ...] = ()
    hold: timedelta | None = None
    ask: Literal["always", "first_only"] = "always"

    def limit_in(self, currency: str) -> Money | None:
        return next((limit for limit in self.up_to if limit.currency == currency), None)
