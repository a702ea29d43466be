"""Connections to Postgres, set up the same way for every process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self

import psycopg
from psycopg_pool import AsyncConnectionPool

from signoff.store.rows import Connection

SCHEMA = "signoff"

# No transaction of ours waits on anything outside Postgres, so one that sits idle belongs to a
# frozen process, and must not keep its row locks.
IDLE_TRANSACTION_SECONDS = 8

CONNECTION_FAULTS = (
    psycopg.OperationalError,
    psycopg.InterfaceError,
    psycopg.errors.IdleInTransactionSessionTimeout,
)


class DatabaseUnavailable(Exception):
    """Our own database is down or busy. The work is safe to try again."""


async def connect(url: str) -> Connection:
    """One connection outside any pool."""
    try:
        conn = await psycopg.AsyncConnection.connect(url, connect_timeout=10)
    except psycopg.OperationalError as fault:
        raise DatabaseUnavailable(str(fault).strip()) from fault
    await _prepare(conn, statement_seconds=0)
    return conn


class Database:
    """A pool of autocommit connections. `patience` bounds a wait for one, and each statement."""

    def __init__(self, url: str, *, name: str, size: int, patience: float = 30) -> None:
        self._patience = patience
        self.pool: AsyncConnectionPool[Connection] = AsyncConnectionPool(
            url,
            kwargs={"application_name": name, "connect_timeout": 5},
            min_size=0,
            max_size=size,
            timeout=patience,
            configure=self._configure,
            check=self._check,
            # Give up soon and start over, so that a long outage does not leave a long back-off.
            reconnect_timeout=1,
            reconnect_failed=AsyncConnectionPool.check,
            open=False,
        )

    async def __aenter__(self) -> Self:
        await self.pool.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.pool.close()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        try:
            async with self.pool.connection() as conn:
                yield conn
        except CONNECTION_FAULTS as fault:
            raise DatabaseUnavailable(str(fault).strip()) from fault

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        async with self.connection() as conn, conn.transaction():
            yield conn

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Connection]:
        """Several reads that see one moment."""
        async with self.transaction() as conn:
            await conn.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield conn

    async def _configure(self, conn: Connection) -> None:
        await _prepare(conn, statement_seconds=self._patience)

    async def _check(self, conn: Connection) -> None:
        try:
            await conn.execute("")
        except CONNECTION_FAULTS:
            # After a restart the others are dead too, and the pool would pause between them.
            await self.pool.drain()
            raise


async def _prepare(conn: Connection, *, statement_seconds: float) -> None:
    await conn.set_autocommit(True)
    await conn.execute(
        """
        SELECT set_config('search_path', %(schema)s, false),
               set_config('timezone', 'UTC', false),
               set_config('default_transaction_isolation', 'read committed', false),
               set_config('statement_timeout', %(statement)s, false),
               set_config('idle_in_transaction_session_timeout', %(idle)s, false)
        """,
        {
            "schema": SCHEMA,
            "statement": f"{round(statement_seconds * 1000)}ms",
            "idle": f"{IDLE_TRANSACTION_SECONDS}s",
        },
    )
