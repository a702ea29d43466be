"""The outbox: what Slack should show, and how far each message has got."""

from collections.abc import Sequence
from datetime import datetime

from signoff.store import jobs
from signoff.store.records import Message, MessageKind
from signoff.store.rows import Connection, fetch_all, fetch_optional, fetch_value, fetch_values

# More than Slack would take, yet a long outage's backlog cannot crowd out other work.
RETRIES_PER_SWEEP = 100


async def add(conn: Connection, message: Message, now: datetime) -> None:
    """Nothing happens if there is a message with this id."""
    added = await fetch_values(
        conn,
        """
        INSERT INTO messages (id, kind, run_id, request_id, recipient, due_at)
        VALUES (%(id)s, %(kind)s, %(run_id)s, %(request_id)s, %(recipient)s, %(now)s)
        ON CONFLICT DO NOTHING RETURNING id
        """,
        vars(message) | {"now": now},
    )
    await jobs.enqueue(conn, jobs.Job.DRAW, added)


async def redraw(conn: Connection, id: str, now: datetime) -> None:
    """Have the message drawn again. Changes that come before that draw share it."""
    newly_due = await fetch_value(
        conn,
        """
        WITH before AS (SELECT due_at, failures FROM messages WHERE id = %(id)s FOR NO KEY UPDATE)
        UPDATE messages
        SET changes = changes + 1,
            due_at = CASE WHEN before.failures > 0 THEN coalesce(before.due_at, %(now)s)
                          ELSE least(before.due_at, %(now)s) END
        FROM before WHERE id = %(id)s
        RETURNING messages.due_at IS DISTINCT FROM before.due_at
        """,
        {"id": id, "now": now},
    )
    if newly_due:
        await jobs.enqueue(conn, jobs.Job.DRAW, [id])


async def verify(conn: Connection, id: str, now: datetime) -> None:
    """Have the message written again though nothing changed, which shows whether it exists."""
    await conn.execute(
        "UPDATE messages SET doubt_until = coalesce(doubt_until, %(now)s) WHERE id = %(id)s",
        {"id": id, "now": now},
    )
    await redraw(conn, id, now)


async def is_unsent(conn: Connection, run_id: str, request_id: str, kind: MessageKind) -> bool:
    query = """
        SELECT EXISTS (SELECT FROM messages WHERE run_id = %(run_id)s AND request_id = %(id)s
                       AND kind = %(kind)s AND ts IS NULL AND due_at IS NOT NULL)
    """
    return bool(await fetch_value(conn, query, {"run_id": run_id, "id": request_id, "kind": kind}))


async def posted_at(conn: Connection, channel: str, ts: str) -> list[str]:
    query = "SELECT id FROM messages WHERE kind = 'card' AND ts = %(ts)s AND channel = %(channel)s"
    return await fetch_values(conn, query, {"channel": channel, "ts": ts})


async def cards(conn: Connection, request_ids: Sequence[str]) -> list[Message]:
    query = "SELECT {columns} FROM messages WHERE id = ANY(%(ids)s)"
    return await fetch_all(conn, Message, query, {"ids": list(request_ids)})


async def lease(
    conn: Connection, id: str, *, holder: str, now: datetime, until: datetime
) -> Message | None:
    """Take a due message for one draw. None means that it is not due, or is being drawn.

    A lease that was never released belongs to a draw that may still have a call in the air.
    """
    return await fetch_optional(
        conn,
        Message,
        """
        UPDATE messages
        SET leased_by = %(holder)s, leased_until = %(until)s,
            drawn = CASE WHEN leased_by IS NULL THEN drawn END,
            doubt_until = CASE WHEN leased_by IS NULL THEN doubt_until ELSE %(until)s END
        WHERE id = %(id)s AND due_at <= %(now)s
          AND (leased_until IS NULL OR leased_until <= %(now)s)
        RETURNING {columns}
        """,
        {"id": id, "holder": holder, "now": now, "until": until},
    )


async def intend(conn: Connection, id: str, channel: str | None, now: datetime) -> None:
    """Record, before posting, that a post may exist."""
    await conn.execute(
        """
        UPDATE messages SET intent_at = coalesce(intent_at, %(now)s), channel = %(channel)s
        WHERE id = %(id)s AND ts IS NULL
        """,
        {"id": id, "channel": channel, "now": now},
    )


async def place(conn: Connection, id: str, channel: str, ts: str) -> bool:
    """Store where the message is. False means that another post of it was stored first."""
    cursor = await conn.execute(
        """
        UPDATE messages SET channel = %(channel)s, ts = %(ts)s
        WHERE id = %(id)s AND (ts IS NULL OR ts = %(ts)s)
        """,
        {"id": id, "channel": channel, "ts": ts},
    )
    return cursor.rowcount == 1


async def displace(conn: Connection, id: str, ts: str) -> None:
    """Forget a post that no longer exists."""
    await conn.execute(
        "UPDATE messages SET ts = NULL, drawn = NULL WHERE id = %(id)s AND ts = %(ts)s",
        {"id": id, "ts": ts},
    )


async def release(
    conn: Connection, message: Message, *, until: datetime, now: datetime, due_at: datetime | None
) -> bool:
    """End the lease that ran to `until`, saving how the draw went. True means: draw again now."""
    again = await fetch_value(
        conn,
        """
        UPDATE messages
        SET drawn = %(drawn)s, intent_at = %(intent_at)s,
            doubt_until = CASE WHEN changes = %(changes)s THEN %(doubt_until)s::timestamptz
                               ELSE greatest(doubt_until, %(doubt_until)s) END,
            failures = %(failures)s, error = %(error)s, leased_by = NULL, leased_until = NULL,
            due_at = CASE WHEN changes <> %(changes)s AND %(failures)s = 0 THEN %(now)s
                          ELSE %(due_at)s::timestamptz END
        WHERE id = %(id)s AND leased_until = %(until)s
        RETURNING coalesce(due_at <= %(now)s, false)
        """,
        vars(message) | {"until": until, "now": now, "due_at": due_at},
    )
    if again is not None:
        return bool(again)
    # The lease passed to someone else, so this draw's write may have landed on top of theirs.
    await conn.execute(
        """
        UPDATE messages
        SET drawn = NULL, due_at = %(now)s, intent_at = least(intent_at, %(intent_at)s),
            leased_until = CASE WHEN leased_by IS NOT NULL THEN %(now)s END
        WHERE id = %(id)s
        """,
        vars(message) | {"now": now},
    )
    return True


async def end_dead_leases(conn: Connection, now: datetime) -> None:
    """A holder with no connection left is dead, so its messages need not wait out the lease."""
    await conn.execute(
        """
        UPDATE messages SET leased_until = %(now)s
        WHERE due_at <= %(now)s AND leased_until > %(now)s
          AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = leased_by)
        """,
        {"now": now},
    )


async def overdue(conn: Connection, now: datetime) -> list[str]:
    """Messages that need a draw, though none is queued or under way."""
    return await fetch_values(
        conn,
        """
        SELECT id FROM messages
        WHERE due_at <= %(now)s AND (leased_until IS NULL OR leased_until <= %(now)s)
          AND NOT EXISTS (SELECT FROM procrastinate_jobs WHERE status = 'todo'
                          AND task_name = 'draw' AND args ->> 'id' = messages.id)
        ORDER BY due_at LIMIT %(limit)s
        """,
        {"now": now, "limit": RETRIES_PER_SWEEP},
    )


async def pauses(conn: Connection, now: datetime) -> dict[str, datetime]:
    """The Web API methods that Slack has told us to leave alone, and until when."""
    query = "SELECT method, until FROM slack_pauses WHERE until > %(now)s"
    return dict(await (await conn.execute(query, {"now": now})).fetchall())


async def count_error(conn: Connection, code: str) -> None:
    await conn.execute(
        """
        INSERT INTO slack_errors VALUES (%(code)s, 1)
        ON CONFLICT (code) DO UPDATE SET count = slack_errors.count + 1
        """,
        {"code": code},
    )


async def pause(conn: Connection, method: str, until: datetime) -> None:
    await conn.execute(
        """
        INSERT INTO slack_pauses VALUES (%(method)s, %(until)s)
        ON CONFLICT (method) DO UPDATE SET until = greatest(slack_pauses.until, %(until)s)
        """,
        {"method": method, "until": until},
    )
