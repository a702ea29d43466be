"""The workflows that this installation hosts."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from signoff.store.records import Actor, Run
from signoff.store.rows import Connection
from signoff.workflow.errors import BadInput
from signoff.workflow.views import RequestView

if TYPE_CHECKING:
    from langgraph.pregel import Pregel


@dataclass(frozen=True)
class Workflow:
    name: str
    load: Callable[[], "Pregel[Any, Any, Any, Any]"]
    context: Any = None
    # It acts only through the ledger of effects, so until there is an attempt, it has not acted.
    acts_by_ledger: bool = False
    # For a workflow with records of its own. Each runs in the transaction that causes it.
    on_cancel: Callable[[Connection, Run], Awaitable[None]] | None = None
    on_edit: Callable[[Connection, RequestView], Awaitable[None]] | None = None
    on_answer: Callable[[Connection, RequestView, Actor], Awaitable[None]] | None = None

    @cached_property
    def graph(self) -> "Pregel[Any, Any, Any, Any]":
        """Loaded on first use: a process that only records never imports LangGraph."""
        return self.load()


class Catalog(dict[str, Workflow]):
    def __init__(self, workflows: Iterable[Workflow]) -> None:
        super().__init__((workflow.name, workflow) for workflow in workflows)

    def __missing__(self, name: str) -> Workflow:
        known = ", ".join(sorted(self)) or "none"
        raise BadInput("workflow", f"There is no workflow named {name!r}. The config has: {known}.")

    def load_all(self) -> None:
        """A graph that will not import should stop start-up, not its first run."""
        for workflow in self.values():
            _ = workflow.graph
