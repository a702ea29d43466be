"""The run that the calling node belongs to."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from contextvars import ContextVar

from signoff.store import requests, runs
from signoff.store.database import Database
from signoff.store.rows import Connection
from signoff.workflow import progress
from signoff.workflow.views import view_request

CHANGED = "The question had changed by the time the approval arrived."


class TakenOver(Exception):
    """The run was cancelled, or another worker now advances it. This advance must stop."""


class ActiveRun:
    """One advance's hold on a run. Nodes write through this, never on the run's own connection."""

    def __init__(self, db: Database, id: str, turn: int, acted_on: set[str]) -> None:
        self.id = id
        self.turn = turn
        self.acted_on = acted_on
        self.db = db
        self._loop = asyncio.get_running_loop()
        self._in_order = asyncio.Lock()
        self._writes: list[Future[None]] = []

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        """A transaction with the run locked, for as long as this advance is the current one."""
        async with self.db.transaction() as conn:
            if (await runs.lock(conn, self.id)).turn != self.turn:
                raise TakenOver
            yield conn

    def report(self, text: str, decision_id: str | None) -> None:
        async def write(conn: Connection) -> None:
            request_id = await requests.last_decided(conn, self.id, decision_id)
            await progress.report(conn, self.id, request_id, text)

        self._write_soon(write)

    def withdraw_unless_acted_on(self, decision_id: str) -> bool:
        """A decision that something was done under stands, whatever the question now says."""
        if decision_id in self.acted_on:
            return False

        async def write(conn: Connection) -> None:
            if request_id := await requests.last_decided(conn, self.id, decision_id):
                view = await view_request(conn, request_id)
                if view and view.request.status == "approved":
                    await progress.withdraw(conn, view.request, "superseded", CHANGED)

        self._write_soon(write)
        return True

    async def flush(self) -> None:
        """Wait for the writes that nodes have begun."""
        while self._writes:
            await asyncio.wrap_future(self._writes.pop(0))

    def _write_soon(self, write: Callable[[Connection], Awaitable[None]]) -> None:
        # `ask` and `report` are plain calls, made on the event loop or on a sync node's thread.
        async def in_order() -> None:
            async with self._in_order, self.transaction() as conn:
                await write(conn)

        self._writes.append(asyncio.run_coroutine_threadsafe(in_order(), self._loop))


active_run: ContextVar[ActiveRun | None] = ContextVar("active_run", default=None)


def this_run() -> ActiveRun:
    if (run := active_run.get()) is None:
        raise RuntimeError("This node keeps its records in Signoff, so only Signoff can run it.")
    return run
