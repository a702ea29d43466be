"""The policy, with Slack's user groups as they are now."""

import asyncio
from collections.abc import Awaitable, Callable, Set
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from signoff.workflow.clock import now
from signoff.workflow.policy import USER_GROUP_ID, Policy

# Slack allows about 20 of these look-ups a minute. An old answer is never used in place of one.
FRESH = timedelta(seconds=55)


@dataclass(frozen=True)
class Listing:
    """A user group's members, or why Slack did not give them."""

    members: Set[str] | None
    why_not: str = ""
    lasts: timedelta = FRESH


LookUp = Callable[[str], Awaitable[Listing]]


@dataclass(frozen=True)
class _Answer:
    asked_at: datetime
    listing: "asyncio.Future[Listing]"

    def is_usable(self) -> bool:
        age = now() - self.asked_at
        return not self.listing.done() or timedelta() <= age < self.listing.result().lasts


class LivePolicy:
    """With no way to look groups up, people are checked against the config's user ids alone."""

    def __init__(self, configured: Policy, look_up: LookUp | None = None) -> None:
        self.configured = configured
        self._look_up = look_up
        self._answers: dict[str, _Answer] = {}
        self._ids = user_groups_in(configured)

    async def current(self) -> Policy:
        """This may call Slack, so it is awaited before a transaction and never inside one."""
        if not (self._ids and self._look_up):
            return self.configured
        for id in self._ids:
            if id not in self._answers or not self._answers[id].is_usable():
                self._answers[id] = _Answer(now(), asyncio.ensure_future(self._look_up(id)))
        answers = dict(self._answers)
        found = {id: await asyncio.shield(answer.listing) for id, answer in answers.items()}
        return replace(
            self.configured,
            user_groups={id: it.members for id, it in found.items() if it.members is not None},
            failed={id: it.why_not for id, it in found.items() if it.members is None},
        )


def user_groups_in(policy: Policy) -> list[str]:
    return sorted(filter(USER_GROUP_ID.fullmatch, policy.all_ids()))
