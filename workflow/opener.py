"""Makes a graph of whatever the config names: a compiled one, a builder, or a factory."""

import asyncio
import inspect
from collections.abc import AsyncIterator
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    asynccontextmanager,
)
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from signoff.workflow.errors import ConfigError
from signoff.workflow.loader import load_object
from signoff.workflow.redaction import describe

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig
    from langgraph.pregel import Pregel

SHIPPED = {"signoff.agent": "signoff.workflow.graphs.agent:graph"}


@dataclass
class GraphOpener:
    reference: str
    folders: tuple[Path, ...] = ()  # the config's own first

    @asynccontextmanager
    async def __call__(
        self, config: "RunnableConfig"
    ) -> AsyncIterator["Pregel[Any, Any, Any, Any]"]:
        """A factory is called for each advance, so what it opens is never kept overnight."""
        from langgraph.pregel import Pregel

        async with AsyncExitStack() as stack:
            graph = self._found
            if callable(graph) and not isinstance(graph, Pregel):
                graph = await self._from_factory(stack, config)
            if not isinstance(graph, Pregel):
                kind = type(graph).__name__
                raise ConfigError(f"{self.reference!r} gives a {kind}, not a LangGraph graph.")
            # Settling a run after a crash would walk through a breakpoint with nobody asked.
            for _, each in [("", graph), *graph.get_subgraphs(recurse=True)]:
                if any(getattr(each, f"interrupt_{at}_nodes", ()) for at in ("before", "after")):
                    raise ConfigError(
                        f"{self.reference!r} has interrupt_before or interrupt_after, which ask "
                        "nothing. Call interrupt() in the node instead."
                    )
            yield graph

    @cached_property
    def _found(self) -> Any:
        reference = SHIPPED.get(self.reference, self.reference)
        return self._compiled(load_object(reference, *self.folders))

    async def _from_factory(self, stack: AsyncExitStack, config: "RunnableConfig") -> Any:
        try:
            made = await asyncio.to_thread(self._found, *[config][: _takes_config(self._found)])
            if inspect.isawaitable(made):
                made = await made
            if isinstance(made, AbstractAsyncContextManager):
                made = await stack.enter_async_context(made)
            elif isinstance(made, AbstractContextManager):
                made = stack.enter_context(made)
        except Exception as error:
            raise ConfigError(f"{self.reference!r} made no graph. {describe(error)}") from error
        return self._compiled(made)

    def _compiled(self, found: Any) -> Any:
        from langgraph.graph import StateGraph

        try:
            return found.compile() if isinstance(found, StateGraph) else found
        except Exception as error:
            raise ConfigError(f"{self.reference!r} does not compile. {describe(error)}") from error


def _takes_config(factory: Any) -> bool:
    """Not so `build(checkpointer=None)`, whose first argument is for something else."""
    first = next(iter(inspect.signature(factory).parameters.values()), None)
    if first is None or first.kind not in (first.POSITIONAL_ONLY, first.POSITIONAL_OR_KEYWORD):
        return False
    return first.default is first.empty or first.name == "config"
