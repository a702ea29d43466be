"""The call that moves money, and what each of its outcomes means for the refund."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass

from signoff.store.records import Attempt
from signoff.store.refunds import Refund
from signoff.store.rows import Connection
from signoff.workflow import effects
from signoff.workflow.active import TakenOver
from signoff.workflow.graphs.refund import books
from signoff.workflow.graphs.refund.question import amount_of
from signoff.workflow.payments import Declined, Receipt, TryLater
from signoff.workflow.payments.gateway import Gateway
from signoff.workflow.redaction import describe

EFFECT = "refund"


@dataclass(frozen=True)
class Sender:
    gateway: Gateway
    locked: Callable[[], AbstractAsyncContextManager[Connection]]  # a transaction on the run

    async def send(self, refund: Refund, earlier: Sequence[Attempt]) -> Refund:
        assert refund.decision_id
        # Counted from before the claim, so that a process which froze after it sends nothing.
        deadline = asyncio.get_running_loop().time() + self.gateway.timeout.total_seconds()
        async with self.locked() as conn:
            attempt = await effects.claim(conn, refund.run_id, refund.decision_id, EFFECT, earlier)
        if attempt is None:
            raise TakenOver
        try:
            receipt = await self._call(refund, deadline)
        except TryLater as why:
            async with self.locked() as conn:
                await effects.record(conn, refund.run_id, attempt, "deferred", str(why))
            raise
        except Declined as why:
            async with self.locked() as conn:
                await effects.record(conn, refund.run_id, attempt, "refused", str(why))
                words = f"The provider refused the refund. {why} {books.NOTHING_PAID}"
                return await books.move(conn, refund, "failed", words)
        except Exception as fault:
            async with self.locked() as conn:
                await effects.record(conn, refund.run_id, attempt, "unknown", describe(fault))
                return await _doubt(conn, refund)
        return await self._enter(refund, attempt, receipt)

    async def recover(self, refund: Refund, earlier: Sequence[Attempt]) -> Refund:
        """For an attempt whose outcome nobody saw: ask the provider what became of it."""
        with suppress(TryLater):
            if receipt := await self.gateway.find_refund(refund.order_id, _key(refund)):
                return await self._enter(refund, earlier[-1], receipt)
        async with self.locked() as conn:
            return await _doubt(conn, refund)

    async def _call(self, refund: Refund, deadline: float) -> Receipt:
        if asyncio.get_running_loop().time() >= deadline:
            raise TryLater("The refund could not be sent in time.")
        async with asyncio.timeout_at(deadline):
            provider = self.gateway.provider
            return await provider.refund(refund.order_id, amount_of(refund), _key(refund))

    async def _enter(self, refund: Refund, attempt: Attempt, receipt: Receipt) -> Refund:
        async with self.locked() as conn:
            await effects.record(conn, refund.run_id, attempt, "done", receipt.id)
            return await books.enter_receipt(conn, refund, receipt)


def _key(refund: Refund) -> str:
    assert refund.decision_id
    return effects.idempotency_key(refund.decision_id, EFFECT)


async def _doubt(conn: Connection, refund: Refund) -> Refund:
    words = f"We do not know yet whether {amount_of(refund)} was paid. Do not refund it by hand."
    return await books.move(conn, refund, "reconciling", words)
