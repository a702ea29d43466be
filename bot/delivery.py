"""`draw`: makes Slack show what the rows say. Running it twice, or late, is harmless."""

import asyncio
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import structlog
from slack_sdk.web.async_client import AsyncWebClient

from signoff.bot.client import SLACK_FAULTS
from signoff.bot.drafts import Channels, NotYet, draft_of
from signoff.bot.faults import code_of, diagnose
from signoff.bot.people import People
from signoff.bot.posting import Paused, Posting
from signoff.store import messages
from signoff.store.database import Database
from signoff.store.records import Message
from signoff.workflow.clock import now
from signoff.workflow.membership import LivePolicy
from signoff.workflow.views import RunView

log = structlog.get_logger()

DRAW_SECONDS = 10
LEASE = timedelta(seconds=DRAW_SECONDS + 2)
UNTIL_THE_CARD = timedelta(seconds=5)


@dataclass(frozen=True)
class Delivery:
    db: Database
    slack: AsyncWebClient
    people: People
    policy: LivePolicy
    channels: Channels
    worker: str

    async def draw(self, id: str) -> None:
        while await self._draw_once(id):
            pass

    async def _draw_once(self, id: str) -> bool:
        """True means that the rows moved meanwhile."""
        policy = await self.policy.current()
        until = now() + LEASE
        deadline = asyncio.get_running_loop().time() + DRAW_SECONDS
        async with self.db.connection() as conn:
            lease = await messages.lease(conn, id, holder=self.worker, now=now(), until=until)
            if lease is None:
                return False
            message, run = lease.message, RunView.of(lease.run, lease.asked)
            try:
                draft = draft_of(message, run, policy, self.channels)
            except NotYet:
                due_at: datetime | None = now() + UNTIL_THE_CARD
                return await messages.release(conn, message, until=until, now=now(), due_at=due_at)
            if draft is None:
                return await messages.release(conn, message, until=until, now=now(), due_at=None)

        posting = Posting(self.db, self.slack, self.people, lease, draft, deadline)
        try:
            async with asyncio.timeout_at(deadline):
                await posting.bring_level()
            if posting.is_released:
                return False
            message = replace(posting.message, failures=0, error=None)
            due_at = message.doubt_until
        except Paused as paused:
            message, due_at = replace(posting.message, failures=message.failures or 1), paused.until
        except SLACK_FAULTS as error:
            message, due_at = await self._after_fault(posting, error)
        async with self.db.connection() as conn:
            return await messages.release(conn, message, until=until, now=now(), due_at=due_at)

    async def _after_fault(
        self, posting: Posting, error: Exception
    ) -> tuple[Message, datetime | None]:
        fault = diagnose(error, posting.draft.channel)
        message = posting.in_doubt() if fault.may_have_worked else posting.undone()
        message = replace(message, failures=message.failures + 1, error=fault.words)
        log.warning(
            "slack_fault", run=message.run_id, request=message.request_id, fault=fault.words
        )
        async with self.db.connection() as conn:
            await messages.count_error(conn, code_of(error) or type(error).__name__)
            if fault.retry_after is not None:
                resume_at = now() + timedelta(seconds=fault.retry_after)
                await messages.pause(conn, posting.method, resume_at)
                return message, resume_at
        return message, None if fault.hopeless else now() + _back_off(message.failures)


def _back_off(failures: int) -> timedelta:
    """Often for the first minutes, while someone is likely to be mending it and watching."""
    return timedelta(seconds=min(2 ** (failures - 1), 8) if failures < 40 else 60)
