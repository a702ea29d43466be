"""Finds work that is owed and that nobody is doing, whatever crash or delay left it so."""

import structlog

from signoff.store import jobs, messages, runs, workers
from signoff.store.database import Database
from signoff.store.jobs import Job
from signoff.workflow.clock import now

log = structlog.get_logger()


async def sweep(db: Database, *, with_slack: bool) -> None:
    async with db.transaction() as conn:
        if not await workers.take_sweep(conn):
            return
        for name in await workers.cut_off_silent(conn):
            log.warning("worker_silent", worker=name)
        await jobs.enqueue(conn, Job.ADVANCE, await runs.overdue(conn, now()))
        if with_slack:
            await messages.end_dead_leases(conn, now())
            await jobs.enqueue(conn, Job.DRAW, await messages.overdue(conn, now()))
