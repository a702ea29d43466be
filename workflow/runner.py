"""`advance`: moves one run as far as it can go. Running it twice, or late, is harmless."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import structlog
from langgraph.errors import GraphDrained
from langgraph.runtime import RunControl
from langgraph.types import Command

from signoff.store import attempts, runs
from signoff.store.database import Database, DatabaseUnavailable
from signoff.store.records import Run
from signoff.store.rows import Connection
from signoff.workflow.active import ActiveRun, TakenOver, active_run
from signoff.workflow.catalog import Catalog, Workflow
from signoff.workflow.checkpoints import RunSaver, config_for
from signoff.workflow.errors import ConfigError, GroupsUnavailable, Refused
from signoff.workflow.interrupts import Position
from signoff.workflow.membership import LivePolicy
from signoff.workflow.redaction import describe
from signoff.workflow.settling import Settlement, deliverable, end_holds
from signoff.workflow.views import RunView, view_run

log = structlog.get_logger()

# A node that kills its process, by using all memory say, must not take every worker in turn.
MAX_CUT_SHORT = 5


class Stranded(Exception):
    """Today's code cannot continue the run from where it paused."""


class Runner:
    def __init__(
        self, db: Database, run_db: Database, policy: LivePolicy, catalog: Catalog
    ) -> None:
        self._db = db
        self._run_db = run_db
        self._policy = policy
        self._catalog = catalog
        self._control = RunControl()

    def drain(self) -> None:
        """Let each run finish the node it is in, and no more."""
        self._control.request_drain()

    async def advance(self, run_id: str) -> bool:
        """False means that another process has the thread; the sweep comes back for it."""
        async with self._run_db.connection() as conn:
            run = await runs.get(conn, run_id)
            if run.due_at is None:
                return True
            try:
                if not await runs.try_lock_thread(conn, run.thread):
                    return False
                with suppress(TakenOver):
                    while await self._take_turn(conn, run_id):
                        pass
                return True
            finally:
                await _unlock(conn)

    async def _take_turn(self, conn: Connection, run_id: str) -> bool:
        """True means that the run was woken again meanwhile."""
        async with conn.transaction():
            run = await runs.lock(conn, run_id)
            if run.status != "running":
                return False
            await runs.begin_turn(conn, run_id)
            view = await end_holds(conn, await view_run(conn, run))
            acted_on = await attempts.decisions_acted_on(conn, run_id) if view.requests else set()
        active = ActiveRun(self._db, run_id, run.turn + 1, acted_on)
        settlement = Settlement(conn, replace(run, turn=active.turn))
        try:
            turn = Turn(conn, self._workflow(run), view, active, self._control)
            position = await turn.play()
            return await settlement.paused(position, await self._policy.current(), acted_on)
        except (TakenOver, DatabaseUnavailable):
            raise
        except GraphDrained:
            await runs.end_turn(conn, run_id)
        except GroupsUnavailable as why:
            await settlement.put_off(str(why))
        except Stranded as why:
            await settlement.stopped("stranded", str(why))
        except (Refused, ConfigError) as why:
            await settlement.stopped("failed", str(why))
        except (Exception, SystemExit) as error:
            # No automatic retry: the node may have acted. But if it is this connection that
            # broke, saving the failure raises too, and the sweep tries again.
            await settlement.stopped("failed", describe(error))
            log.exception("run_failed", run=run_id)
        return False

    def _workflow(self, run: Run) -> Workflow:
        if (workflow := self._catalog.get(run.workflow)) is None:
            raise Stranded(f"The config no longer has a workflow named {run.workflow!r}.")
        if run.cut_short >= MAX_CUT_SHORT and not workflow.acts_by_ledger:
            raise Refused(
                f"Its worker was lost {run.cut_short} times in a row, so it may be the cause."
            )
        return workflow


class Turn:
    """One pass over a locked thread: settle it, then hand it the decisions that are due."""

    def __init__(
        self,
        conn: Connection,
        workflow: Workflow,
        view: RunView,
        active: ActiveRun,
        control: RunControl,
    ) -> None:
        self._graph = workflow.graph.copy({"checkpointer": RunSaver(conn, active)})
        self._config = config_for(view.run)
        self._workflow = workflow
        self._view = view
        self._active = active
        self._control = control

    async def play(self) -> Position:
        run = self._view.run
        # LangGraph would accept an answer for a node that is gone, and silently run nothing.
        if gone := [node for node in run.paused_in if node not in self._graph.nodes]:
            raise Stranded(f"It waits in the node {gone[0]!r}, which the graph no longer has.")

        state = await self._graph.aget_state(self._config)
        if (state.metadata or {}).get("signoff_run") != run.id:
            position = await self._invoke(run.input)
        elif run.unsettled:
            # After a crash an answer may be stored while its question still shows as pending.
            # Sent again, it would answer the next question.
            position = await self._invoke(None)
        else:
            position = Position.of(state)

        for request in self._view.requests:
            pending = deliverable(request, position, self._active.acted_on)
            if pending and (decision := request.undelivered) and not request.held_until:
                answer = pending.answer(request.request, decision)
                position = await self._invoke(Command(resume={pending.id: answer}))
        return position

    async def _invoke(self, input: Any) -> Position:
        token = active_run.set(self._active)
        try:
            await self._graph.ainvoke(
                input,
                self._config,
                context=self._workflow.context,
                durability="sync",
                control=self._control,
            )
        finally:
            active_run.reset(token)
            await self._active.flush()
        return Position.of(await self._graph.aget_state(self._config))


async def _unlock(conn: Connection) -> None:
    try:
        await runs.unlock_threads(conn)
    except BaseException:
        # A connection that may still hold the lock must not go back to the pool.
        await conn.close()
        raise
