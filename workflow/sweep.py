"""Finds work that is owed and that nobody is doing, whatever crash or delay left it so."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime

import structlog

from signoff.store import jobs, messages, workers
from signoff.store.database import Database
from signoff.store.jobs import Job
from signoff.store.rows import Connection
from signoff.workflow.clock import now

log = structlog.get_logger()

Overdue = Callable[[Connection, datetime], Awaitable[list[str]]]


async def sweep(db: Database, overdue: Mapping[Job, Overdue]) -> None:
    async with db.transaction() as conn:
        if not await workers.take_sweep(conn):
            return
        for name in await workers.cut_off_silent(conn):
            log.warning("worker_silent", worker=name)
        await messages.end_dead_leases(conn, now())
        for job, find in overdue.items():
            await jobs.enqueue(conn, job, await find(conn, now()))
