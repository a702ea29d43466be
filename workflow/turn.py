"""One pass over a locked thread: settle it, then hand it the decisions that are due."""

import copy
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.pregel import Pregel
from langgraph.runtime import RunControl
from langgraph.types import Command, StateSnapshot

from signoff.workflow import dialects
from signoff.workflow.active import ActiveRun, active_run
from signoff.workflow.catalog import Workflow
from signoff.workflow.errors import Refused
from signoff.workflow.interrupts import Position
from signoff.workflow.views import RunView


class Stranded(Exception):
    """Today's code cannot continue the run from where it paused."""


@dataclass(frozen=True)
class Turn:
    graph: Pregel[Any, Any, Any, Any]  # with this run's own checkpointer
    config: RunnableConfig
    workflow: Workflow
    view: RunView
    active: ActiveRun
    control: RunControl

    async def play(self) -> Position:
        run = self.view.run
        # LangGraph would accept an answer for a node that is gone, and silently run nothing.
        if gone := [node for node in run.paused_in if not self._has(node)]:
            raise Stranded(f"It waits in the node {gone[0]!r}, which the graph no longer has.")

        state = await self._state()
        if (state.metadata or {}).get("signoff_run") != run.id:
            position = await self._invoke(run.input)
        elif run.unsettled:
            # After a crash an answer may be stored while its question still shows as pending.
            # Sent again, it would answer the next question.
            position = await self._invoke(None)
        else:
            position = Position.of(state, self.workflow.answers)

        # One at a time, and each checked against where the last left the graph.
        for id in list(position.pending):
            if replies := position.replies_to(id, self.view, self.active.acted_on):
                asked = position.pending[id]
                dialect, questions = dialects.read(asked)
                if len(replies) != len(questions):
                    raise Stranded("Its cards no longer match the question that the graph asks.")
                position = await self._invoke(Command(resume={id: dialect.answer(asked, replies)}))
        if position.nodes and not (position.pending or position.parked):
            raise Refused(
                f"The graph stopped at a breakpoint before {position.nodes[-1]!r}, which asks "
                "nothing. Call interrupt() in the node instead."
            )
        # A task of the Functional API has a name too, but is no node to look for later.
        return replace(
            position, nodes=[n for n in position.nodes if self._has(n)] or position.nodes
        )

    async def _invoke(self, input: Any) -> Position:
        context = self.workflow.context
        token = active_run.set(self.active)
        try:
            updates = self.graph.astream(
                input,
                self.config,
                context=copy.deepcopy(context) if isinstance(context, dict) else context,
                stream_mode="updates",
                subgraphs=True,
                durability="sync",
                control=self.control,
            )
            async with aclosing(updates):  # type: ignore[type-var]
                async for _, update in updates:
                    self.active.note_done(update)
        finally:
            active_run.reset(token)
            await self.active.flush()
        return Position.of(await self._state(), self.workflow.answers)

    async def _state(self) -> StateSnapshot:
        return await self.graph.aget_state(self.config, subgraphs=True)

    def _has(self, node: str) -> bool:
        outer, _, name = node.rpartition("|")
        if not outer:
            return name in self.graph.nodes
        inner = dict(self.graph.get_subgraphs(recurse=True)).get(outer)
        return name in getattr(inner, "nodes", ())
