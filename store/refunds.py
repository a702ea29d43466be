"""Refunds: the business record of a refund run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from psycopg.errors import UniqueViolation
from psycopg.types.json import Json

from signoff.store.rows import Connection, fetch_all, fetch_one, fetch_values

RefundStatus = Literal[
    "awaiting_approval",
    "paying",
    "reconciling",
    "completed",
    "rejected",
    "expired",
    "cancelled",
    "failed",
]

_ORDER_LOCKS = 0x4F524452


@dataclass(frozen=True)
class Refund:
    run_id: str
    order_id: str
    order_name: str
    amount_minor: int
    currency: str
    reason: str | None
    order_shown: dict[str, Any]
    order_before: dict[str, Any] | None = None
    status: RefundStatus = "awaiting_approval"
    decision_id: str | None = None
    receipt: str | None = None


async def add(conn: Connection, refund: Refund) -> None:
    await conn.execute(
        """
        INSERT INTO refunds (run_id, order_id, order_name, amount_minor, currency, reason, status,
                             order_shown)
        VALUES (%(run_id)s, %(order_id)s, %(order_name)s, %(amount_minor)s, %(currency)s,
                %(reason)s, %(status)s, %(order_shown)s)
        """,
        _params(refund),
    )


async def get(conn: Connection, run_id: str) -> Refund:
    query = "SELECT {columns} FROM refunds WHERE run_id = %(id)s"
    return await fetch_one(conn, Refund, query, {"id": run_id})


async def of_runs(conn: Connection, run_ids: Sequence[str]) -> list[Refund]:
    query = "SELECT {columns} FROM refunds WHERE run_id = ANY(%(ids)s)"
    return await fetch_all(conn, Refund, query, {"ids": list(run_ids)})


async def statuses(conn: Connection, run_ids: Sequence[str]) -> dict[str, str]:
    return {refund.run_id: refund.status for refund in await of_runs(conn, run_ids)}


async def unsettled_on(conn: Connection, order_id: str) -> list[Refund]:
    return await fetch_all(
        conn,
        Refund,
        """
        SELECT {columns} FROM refunds
        WHERE order_id = %(order_id)s AND status IN ('awaiting_approval', 'paying', 'reconciling')
        """,
        {"order_id": order_id},
    )


async def waiting_for(conn: Connection, refund: Refund) -> list[str]:
    """Runs that may be waiting for this refund to let go of its order."""
    return await fetch_values(
        conn,
        """
        SELECT run_id FROM refunds JOIN runs ON runs.id = run_id
        WHERE order_id = %(order_id)s AND run_id <> %(run_id)s
          AND refunds.status = 'awaiting_approval' AND runs.status = 'running'
        """,
        {"order_id": refund.order_id, "run_id": refund.run_id},
    )


async def lock_order(conn: Connection, order_id: str) -> None:
    """Make new refunds on the order take turns, until the transaction ends."""
    await conn.execute(
        "SELECT pg_advisory_xact_lock(%(kind)s, hashtext(%(order_id)s))",
        {"kind": _ORDER_LOCKS, "order_id": order_id},
    )


async def save(conn: Connection, refund: Refund) -> None:
    """Write back a refund whose run this transaction has locked."""
    await conn.execute(
        """
        UPDATE refunds SET amount_minor = %(amount_minor)s, status = %(status)s,
                           order_shown = %(order_shown)s, order_before = %(order_before)s,
                           decision_id = %(decision_id)s, receipt = %(receipt)s
        WHERE run_id = %(run_id)s
        """,
        _params(refund),
    )


async def claim(conn: Connection, paying: Refund) -> bool:
    """Save the refund as the one being paid on its order. False means that another is."""
    try:
        async with conn.transaction():
            await save(conn, paying)
    except UniqueViolation:
        return False
    return True


def _params(refund: Refund) -> dict[str, Any]:
    before = refund.order_before and Json(refund.order_before)
    return vars(refund) | {"order_shown": Json(refund.order_shown), "order_before": before}
