"""A run's graph, joined to its thread's checkpoints."""

import asyncio
from collections.abc import Awaitable, Collection, Coroutine, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import ChannelVersions
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

from signoff.store import events
from signoff.store.database import Database
from signoff.store.records import Run
from signoff.store.rows import Connection
from signoff.workflow.active import ActiveRun, TakenOver
from signoff.workflow.catalog import Workflow
from signoff.workflow.clock import now
from signoff.workflow.values import as_json

Saved = TypeVar("Saved")


class RunSaver(AsyncPostgresSaver):
    """Writes on the connection that holds the thread's lock: to lose one is to lose the other."""

    def __init__(self, conn: Connection, active: ActiveRun, configured: Collection[str]) -> None:
        super().__init__(conn)
        self._conn = conn
        self._active = active
        self._configured = configured
        self._saves: set[asyncio.Task[Any]] = set()
        self._closed = asyncio.Event()

    async def close(self) -> None:
        """Hand the connection back. After a timeout, LangGraph leaves saves running behind it."""
        self._closed.set()
        if self._saves:
            await asyncio.wait(self._saves)
        async with self.lock:  # which a read holds
            pass

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        # A node that is saved as done never runs again, so what it reported is saved first.
        await self._active.flush()
        writes = [(channel, self._storable(channel, value)) for channel, value in writes]
        if not self._closed.is_set():
            await self._whole(super().aput_writes(config, writes, task_id, task_path))

    async def aput(
        self, config: RunnableConfig, checkpoint: Any, metadata: Any, new_versions: ChannelVersions
    ) -> RunnableConfig:
        # LangGraph copies configured text into a checkpoint's metadata, and it may be a secret.
        config = config | {
            "configurable": self._without_configured(config["configurable"]),
            "metadata": self._without_configured(config.get("metadata", {})),
        }
        if self._closed.is_set():
            raise TakenOver
        return await self._whole(
            self._end_step(super().aput(config, checkpoint, metadata, new_versions))
        )

    async def _whole(self, save: Coroutine[Any, Any, Saved]) -> Saved:
        """A save that was cancelled midway would leave the connection unusable."""
        task = asyncio.create_task(save)
        self._saves.add(task)
        task.add_done_callback(self._saves.discard)
        return await asyncio.shield(task)

    async def _end_step(self, save: Awaitable[RunnableConfig]) -> RunnableConfig:
        saved = await save
        async with self.lock:
            run = self._active
            # Between steps is where a cancelled run stops.
            if await events.add_nodes(self._conn, run.id, run.take_done(), now()) != run.turn:
                raise TakenOver
        return saved

    def _storable(self, channel: str, value: Any) -> Any:
        """An interrupt's value is only ever shown, so one that cannot be stored is kept as text."""
        if channel == "__interrupt__":
            try:
                self.serde.dumps_typed(value)
            except TypeError:
                return [replace(each, value=as_json(each.value)) for each in value]
        return value

    def _without_configured(self, values: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in values.items() if key not in self._configured}


@dataclass(frozen=True)
class Checkpoint:
    step: int
    values: Any
    next: list[str]
    created_at: str | None


def config_for(run: Run, workflow: Workflow) -> RunnableConfig:
    config: RunnableConfig = {
        "configurable": {**workflow.configurable, "thread_id": run.thread},
        "metadata": {"signoff_run": run.id},
    }
    return config | {"recursion_limit": workflow.step_limit} if workflow.step_limit else config


async def history(db: Database, workflow: Workflow, run: Run) -> list[Checkpoint]:
    """Oldest first."""
    config = config_for(run, workflow)
    async with workflow.open(config) as opened, db.connection() as conn:
        graph = opened.copy({"checkpointer": AsyncPostgresSaver(conn)})
        return [
            Checkpoint(
                (state.metadata or {}).get("step", 0),
                as_json(state.values),
                list(state.next),
                state.created_at,
            )
            async for state in graph.aget_state_history(config, filter={"signoff_run": run.id})
        ][::-1]
