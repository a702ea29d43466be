"""Where a graph has stopped: the questions it asks, and the answers they take."""

from dataclasses import dataclass
from typing import Any

from langgraph.types import StateSnapshot

from signoff.store.records import DecisionRecord, Request
from signoff.workflow.ask import ASK, PARK, Answer
from signoff.workflow.errors import Refused
from signoff.workflow.question import Question, digest_of
from signoff.workflow.values import as_json


@dataclass(frozen=True)
class Pending:
    """An interrupt that waits for a person."""

    id: str
    digest: str
    payload: Any

    def question(self) -> Question:
        if _type(self.payload) != ASK:
            raise Refused("The graph called interrupt() itself. Ask with signoff.ask instead.")
        return Question.from_json(self.payload["question"])

    def answer(self, request: Request, decision: DecisionRecord) -> dict[str, Any]:
        return Answer(
            approved=decision.outcome == "approved",
            outcome=decision.outcome,
            id=decision.id,
            by=tuple(decision.decided_by),
            reason=decision.reason,
            digest=request.digest,
            edited=Question.from_json(request.question) if request.replaces else None,
        ).model_dump(mode="json")


@dataclass(frozen=True)
class Parked:
    """An interrupt that is never answered: its node waits for something other than a vote."""

    why: str
    seconds: float


@dataclass(frozen=True)
class Position:
    values: Any
    nodes: list[str]
    pending: dict[str, Pending]
    parked: list[Parked]

    @classmethod
    def of(cls, state: StateSnapshot) -> "Position":
        pending, parked = {}, []
        for interrupt in state.interrupts:
            payload = as_json(interrupt.value)
            if _type(payload) == PARK:
                parked.append(Parked(payload["why"], payload["seconds"]))
            else:
                pending[interrupt.id] = Pending(interrupt.id, digest_of(payload), payload)
        # By tasks, never by `next`: that is empty between a node's writes and its checkpoint.
        nodes = sorted({task.name for task in state.tasks})
        return cls(as_json(state.values), nodes, pending, parked)


def _type(payload: Any) -> Any:
    return payload.get("type") if isinstance(payload, dict) else None
