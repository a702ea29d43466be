"""A run's graph, joined to its thread's checkpoints."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

from signoff.store import runs
from signoff.store.records import Run
from signoff.store.rows import Connection
from signoff.workflow.active import ActiveRun, TakenOver
from signoff.workflow.catalog import Workflow
from signoff.workflow.values import as_json


class RunSaver(AsyncPostgresSaver):
    """Writes on the connection that holds the thread's lock: to lose one is to lose the other."""

    def __init__(self, conn: Connection, active: ActiveRun) -> None:
        super().__init__(conn)
        self._conn = conn
        self._active = active

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        # A node that is saved as done never runs again, so what it reported is saved first.
        await self._active.flush()
        await super().aput_writes(config, writes, task_id, task_path)

    async def aput(self, *args: Any, **kwargs: Any) -> RunnableConfig:
        saved = await super().aput(*args, **kwargs)
        # Between steps is where a cancelled run stops.
        async with self.lock:
            if await runs.turn_of(self._conn, self._active.id) != self._active.turn:
                raise TakenOver
        return saved


@dataclass(frozen=True)
class Checkpoint:
    step: int
    values: Any
    next: list[str]
    created_at: str | None


def config_for(run: Run) -> RunnableConfig:
    return {"configurable": {"thread_id": run.thread}, "metadata": {"signoff_run": run.id}}


async def history(conn: Connection, workflow: Workflow, run: Run) -> list[Checkpoint]:
    """Oldest first."""
    graph = workflow.graph.copy({"checkpointer": AsyncPostgresSaver(conn)})
    states = graph.aget_state_history(config_for(run), filter={"signoff_run": run.id})
    return [
        Checkpoint(
            (state.metadata or {}).get("step", 0),
            as_json(state.values),
            list(state.next),
            state.created_at,
        )
        async for state in states
    ][::-1]
