"""Reads that range over many runs, and must stay cheap however many are waiting."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from signoff.store.records import Run, RunStatus
from signoff.store.rows import Connection, fetch_all, fetch_one
from signoff.store.runs import THREAD_LOCKS


@dataclass(frozen=True)
class Figures:
    open_requests: int
    oldest_opened_at: datetime | None
    reconciling: int
    failed: int
    stranded: int
    blocked: int
    # For each queue, since when its oldest work has been due with no worker on it.
    graphs_due_at: datetime | None
    slack_due_at: datetime | None
    timers_due_at: datetime | None
    slack_errors: dict[str, int]


async def ping(conn: Connection) -> None:
    await conn.execute("SELECT 1")


async def of_installation(conn: Connection, now: datetime) -> Figures:
    """In one statement, so that the figures are of one moment."""
    return await fetch_one(
        conn,
        Figures,
        """
        SELECT
            open.*,
            (SELECT count(*) FROM refunds WHERE status = 'reconciling') AS reconciling,
            (SELECT count(*) FROM runs WHERE status = 'failed') AS failed,
            (SELECT count(*) FROM runs WHERE status = 'stranded') AS stranded,
            (SELECT count(*) FROM runs WHERE status = 'running' AND blocked IS NOT NULL) AS blocked,
            (SELECT due_at FROM runs
             WHERE due_at <= %(now)s AND hashtext(thread)::oid NOT IN (
                 SELECT objid FROM pg_locks
                 WHERE locktype = 'advisory' AND classid = %(kind)s::oid
                   AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
             ORDER BY due_at LIMIT 1) AS graphs_due_at,
            (SELECT min(due_at) FROM messages
             WHERE due_at <= %(now)s AND (leased_until IS NULL OR leased_until <= %(now)s)
            ) AS slack_due_at,
            least((SELECT min(least(expires_at, remind_at, escalate_at)) FROM requests
                   WHERE status = 'open'),
                  (SELECT min(look_at) FROM refunds)) AS timers_due_at,
            (SELECT coalesce(json_object_agg(code, count), '{}') FROM slack_errors) AS slack_errors
        FROM (SELECT count(*) AS open_requests, min(opened_at) AS oldest_opened_at
              FROM requests WHERE status = 'open') AS open
        """,
        {"now": now, "kind": THREAD_LOCKS},
    )


async def page_of_runs(
    conn: Connection, statuses: Sequence[RunStatus], before: str | None, limit: int
) -> list[Run]:
    """Newest first, from the one that was started before the run with this id."""
    return await fetch_all(
        conn,
        Run,
        # A status at a time, so that each is a short walk down the index.
        """
        SELECT {columns} FROM unnest(%(statuses)s::text[]) AS wanted, LATERAL (
            SELECT * FROM runs
            WHERE status = wanted
              AND seq < coalesce((SELECT seq FROM runs WHERE id = %(before)s), 9223372036854775807)
            ORDER BY seq DESC LIMIT %(limit)s) AS newest
        ORDER BY seq DESC LIMIT %(limit)s
        """,
        {"statuses": list(statuses), "before": before, "limit": limit},
    )


async def newest_events(conn: Connection, run_ids: Collection[str]) -> dict[str, int]:
    """The id of each run's last event."""
    cursor = await conn.execute(
        """
        SELECT run, greatest((SELECT max(id) FROM audit WHERE run_id = run),
                             (SELECT max(id) FROM node_events WHERE run_id = run), 0)
        FROM unnest(%(ids)s::text[]) AS run
        """,
        {"ids": list(run_ids)},
    )
    return dict(await cursor.fetchall())
