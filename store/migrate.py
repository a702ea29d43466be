"""Brings the `signoff` schema up to date: the queue's tables, LangGraph's, and ours."""

import asyncio
from importlib.resources import files
from importlib.resources.abc import Traversable
from importlib.util import find_spec
from pathlib import Path

from signoff.store.database import SCHEMA
from signoff.store.rows import Connection, fetch_value, fetch_values

_LOCK = {"lock": 0x5349474E4F4646}


async def migrate(conn: Connection) -> list[str]:
    """Apply what is missing, and name it. Safe to run twice, and in many processes at once."""
    from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
    from langgraph.store.postgres.aio import AsyncPostgresStore

    # Polled, because a session that blocks on the lock deadlocks with the holder when LangGraph's
    # setup runs CREATE INDEX CONCURRENTLY.
    while not await fetch_value(conn, "SELECT pg_try_advisory_lock(%(lock)s)", _LOCK):  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    try:
        await _create_ledger(conn)
        await AsyncPostgresSaver(conn).setup()
        await AsyncPostgresStore(conn).setup()
        await _install_queue(conn)
        missing = await pending(conn)
        scripts = _scripts()
        for name in missing:
            async with conn.transaction():
                await conn.execute(scripts[name].read_bytes())
                await _record(conn, [name])
        return missing
    finally:
        await conn.execute("SELECT pg_advisory_unlock(%(lock)s)", _LOCK)


async def pending(conn: Connection) -> list[str]:
    """The migrations that this database lacks, in the order to apply them."""
    applied: list[str] = []
    if await fetch_value(conn, "SELECT to_regclass('migrations')", {}):
        applied = await fetch_values(conn, "SELECT name FROM migrations", {})
    return [name for name in _scripts() if name not in applied]


async def _create_ledger(conn: Connection) -> None:
    await conn.execute(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}")
    await conn.execute(
        """
        CREATE TABLE IF NOT EXISTS migrations (
            name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now()
        )
        """
    )


async def _install_queue(conn: Connection) -> None:
    """procrastinate ships a whole schema for new databases, and upgrade scripts for old ones."""
    if not await fetch_value(conn, "SELECT to_regclass('procrastinate_jobs')", {}):
        async with conn.transaction():
            await conn.execute((_queue_sql() / "schema.sql").read_bytes())
            await _record(conn, list(_queue_scripts()))


async def _record(conn: Connection, names: list[str]) -> None:
    await conn.execute(
        "INSERT INTO migrations (name) SELECT unnest(%(names)s::text[])", {"names": names}
    )


def _scripts() -> dict[str, Traversable]:
    return _queue_scripts() | _sql_files(files("signoff.store") / "migrations", prefix="")


def _queue_scripts() -> dict[str, Traversable]:
    return _sql_files(_queue_sql() / "migrations", prefix="procrastinate/")


def _queue_sql() -> Path:
    # Found without importing the package, which every command would otherwise pay for.
    spec = find_spec("procrastinate")
    assert spec and spec.origin
    return Path(spec.origin).parent / "sql"


def _sql_files(folder: Traversable, *, prefix: str) -> dict[str, Traversable]:
    scripts = sorted(folder.iterdir(), key=lambda script: script.name)
    return {prefix + script.name: script for script in scripts if script.name.endswith(".sql")}
