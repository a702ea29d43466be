"""Moves a refund's business status. The run must be locked, so that a cancel cannot cross it."""

from dataclasses import replace

from signoff.store import audit, refunds, requests, runs
from signoff.store.database import Database
from signoff.store.records import Run
from signoff.store.refunds import Refund, RefundStatus
from signoff.store.rows import Connection
from signoff.workflow import progress
from signoff.workflow.clock import now
from signoff.workflow.graphs.refund.question import amount_of
from signoff.workflow.payments import Receipt

NOTHING_PAID = "Nothing was paid."


async def move(
    conn: Connection, refund: Refund, status: RefundStatus, words: str | None = None
) -> Refund:
    """The status, its audit entry and the words on the card commit together."""
    refund = replace(refund, status=status)
    await refunds.save(conn, refund)
    await announce(conn, refund, words)
    return refund


async def announce(conn: Connection, refund: Refund, words: str | None) -> None:
    request_id = await requests.last_decided(conn, refund.run_id, refund.decision_id)
    await audit.add(
        conn,
        f"refund_{refund.status}",
        refund.run_id,
        now(),
        request_id=request_id,
        decision_id=refund.decision_id,
        order=refund.order_id,
        amount_minor=refund.amount_minor,
        currency=refund.currency,
        receipt=refund.receipt,
    )
    if words:
        await progress.show_report(conn, refund.run_id, request_id, words)


async def enter_receipt(conn: Connection, refund: Refund, receipt: Receipt) -> Refund:
    refund, amount = replace(refund, receipt=receipt.id), amount_of(refund)
    why = f" {receipt.reason}" if receipt.reason else ""
    if receipt.status == "succeeded":
        return await move(conn, refund, "completed", f"Refunded {amount}. Receipt {receipt.id}.")
    if receipt.status == "pending":
        words = f"Paying {amount}: the provider has it as pending, under {receipt.id}.{why}"
        return await move(conn, refund, "paying", words)
    words = f"The refund of {amount} failed ({receipt.id}).{why} It will not be sent again."
    return await move(conn, refund, "failed", words)


async def cancel(conn: Connection, run: Run) -> None:
    refund = await refunds.get(conn, run.id)
    if refund.status in ("awaiting_approval", "paying"):
        await move(conn, refund, "cancelled", NOTHING_PAID)


async def wake_others(db: Database, refund: Refund) -> None:
    """Let refunds that wait for this one's order go on.

    Not in the transaction that frees the order: they hold their own run's lock while they wait
    for that to commit. If this is lost in a crash, their own timers wake them.
    """
    async with db.connection() as conn:
        for run_id in await refunds.waiting_for(conn, refund):
            async with conn.transaction():
                await runs.wake(conn, run_id, now())
