"""The job queue.

A job only says "look at this row". What is owed is in the row's `due_at`, so a job that is lost,
late or repeated does no harm, and the sweep is the only retry there is.
"""

from collections.abc import Sequence
from enum import Enum

from signoff.store.rows import Connection

# The planner needs some rows to look at: with none, it picks plans that are quadratic in a burst.
FINISHED_JOBS_KEPT = 2000


class Job(Enum):
    """Queued jobs outlive a deploy, so these names never change."""

    ADVANCE = ("advance", "graphs")
    DRAW = ("draw", "slack")
    DEADLINES = ("deadlines", "timers")
    RECONCILE = ("reconcile", "timers")

    def __init__(self, task: str, queue: str) -> None:
        self.task = task
        self.queue = queue


async def enqueue(conn: Connection, job: Job, ids: Sequence[str]) -> None:
    """Queue a job for each id, in the caller's transaction."""
    if not ids:
        return
    # Through procrastinate's own SQL function, so that a process which only records need not
    # import it. No queueing lock: a duplicate would abort the transaction and lose what it holds.
    await conn.execute(
        """
        SELECT procrastinate_defer_jobs_v1(ARRAY(
            SELECT ROW(%(queue)s::varchar, %(task)s::varchar, 0, NULL, NULL,
                       jsonb_build_object('id', id), NULL)::procrastinate_job_to_defer_v1
            FROM unnest(%(ids)s::text[]) AS id))
        """,
        {"queue": job.queue, "task": job.task, "ids": list(ids)},
    )


async def forget_old(conn: Connection) -> None:
    """Delete old jobs that have ended, or whose worker has."""
    await conn.execute(
        """
        DELETE FROM procrastinate_jobs
        WHERE id < (SELECT max(id) FROM procrastinate_jobs) - %(kept)s
          AND status <> 'todo' AND (status <> 'doing' OR worker_id IS NULL)
        """,
        {"kept": FINISHED_JOBS_KEPT},
    )
