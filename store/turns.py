"""A turn is one process's hold on a run: a lock on its thread, and a number that fences writes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from psycopg.types.json import Json

from signoff.store import dossiers
from signoff.store.dossiers import Dossier
from signoff.store.pipeline import Rows
from signoff.store.records import Run
from signoff.store.rows import Connection, columns
from signoff.store.runs import THREAD_LOCKS

HAS_PASSED = "SO001"  # an SQLSTATE of our own

_BEGIN = f"""
    WITH before AS (
        SELECT * FROM runs WHERE id = %(id)s AND status = 'running' AND (
            SELECT pg_try_advisory_lock({THREAD_LOCKS}, hashtext(thread)) FROM runs
            WHERE id = %(id)s AND due_at IS NOT NULL)
        FOR NO KEY UPDATE)
    UPDATE runs
    SET unsettled = true, turn = before.turn + 1, cut_short = before.cut_short + 1,
        version = CASE WHEN before.turn = 0 THEN %(versions)s::json ->> before.workflow
                       ELSE before.version END
    FROM before WHERE runs.id = before.id
    RETURNING runs.version, {columns(Run, "before")}
"""
_UNLOCK = "SELECT pg_advisory_unlock_all()"


@dataclass(frozen=True)
class Begun:
    run: Run  # as it stood, but a first turn has pinned its version
    asked: list[Dossier]
    also_read: Rows


async def begin(
    conn: Connection,
    id: str,
    versions: Mapping[str, str | None],
    also_read: tuple[str, Mapping[str, Any]],
) -> Begun | None:
    """Lock the thread for this connection, and fence out whoever advanced the run before.

    `versions` is by workflow. `also_read` shares the round trip, and may use the run's `%(id)s`.
    None means that it is not due, or that another connection has the thread. Unlock either way.
    """
    query, its_params = also_read
    params = {**its_params, "id": id, "versions": Json(versions)}
    (rows, more), asked = await dossiers.after(conn, [_BEGIN, query], "%(id)s", params)
    if not rows:
        return None
    version, *before = rows[0]
    return Begun(replace(Run(*before), version=version), asked, more)


async def lock_run(conn: Connection, id: str, turn: int) -> None:
    """If the run is no longer in this turn, the transaction fails with HAS_PASSED."""
    await conn.write("SELECT lock_in_turn(%(id)s, %(turn)s)", {"id": id, "turn": turn})


async def end(conn: Connection, id: str) -> None:
    """For a turn that stopped in good order with nothing to save."""
    await conn.write("UPDATE runs SET cut_short = 0 WHERE id = %(id)s", {"id": id})


async def try_lock_thread(conn: Connection, thread: str) -> bool:
    """For finding a pooler out. It prepares nothing, since behind one that would fail first."""
    query = "SELECT pg_try_advisory_lock(%s, hashtext(%s))"
    cursor = await conn.execute(query, [THREAD_LOCKS, thread], prepare=False)
    return await cursor.fetchone() == (True,)


async def unlock_threads(conn: Connection) -> None:
    await conn.write(_UNLOCK, None)


def unlock_threads_after_commit(conn: Connection) -> None:
    conn.after_commit(_UNLOCK)
