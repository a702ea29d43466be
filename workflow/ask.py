"""What a graph's nodes call: `ask` a person, and `report` what came of it."""

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NoReturn

from langgraph.types import interrupt
from pydantic import BaseModel, StrictBool

from signoff.workflow.active import active_run
from signoff.workflow.amounts import parse_money
from signoff.workflow.money import Money
from signoff.workflow.question import AMOUNT, Question, digest_of
from signoff.workflow.redaction import printable, redact
from signoff.workflow.values import as_json

ASK = "signoff.ask"
PARK = "signoff.park"

# LangGraph gives each task its own copy of the context, so parallel branches do not mix.
_last_decision: ContextVar[str | None] = ContextVar("last_decision", default=None)


@dataclass(frozen=True)
class Decision:
    approved: bool
    outcome: str  # approved, rejected, expired, or changed
    id: str
    by: tuple[str, ...] = ()
    reason: str | None = None
    values: dict[str, Any] = field(default_factory=dict)  # the fields, after any edits
    amount: Money | None = None  # likewise

    def __bool__(self) -> NoReturn:
        raise TypeError("A rejection is a Decision too. Test `decision.approved` instead.")


class Answer(BaseModel):
    """What resumes an `ask`. A graph's own tests may resume with `{"approved": True}` alone."""

    approved: StrictBool
    outcome: str | None = None
    id: str = ""
    by: tuple[str, ...] = ()
    reason: str | None = None
    digest: str | None = None
    edited: Question | None = None


def ask(
    title: str,
    *,
    fields: Mapping[str, Any] | None = None,
    amount: Money | str | None = None,
    already: Money | str | None = None,
    tool: str | None = None,
    key: str | None = None,
    editable: Sequence[str] = (),
    basis: str | None = None,
    test: bool = False,
) -> Decision:
    """Pause the run on a card, and return the decision made on it.

    The node runs again from its first line when the answer arrives, so it must not act before
    this call. If it then asks something else, the approval does not count: the outcome is
    `changed`. `basis` is compared in the same way but not shown; `test` marks the card TEST.
    """
    question = Question(
        title=printable(title),
        fields=as_json(fields or {}),
        amount=parse_money(amount) if isinstance(amount, str) else amount,
        already=parse_money(already) if isinstance(already, str) else already,
        tool=tool,
        key=key,
        basis=basis,
        test=test,
        editable=tuple(editable),
        choices=("approve", "reject", "edit") if editable else ("approve", "reject"),
    )
    known = [*question.fields, *([AMOUNT] if question.amount else [])]
    if unknown := [name for name in editable if name not in known]:
        raise ValueError(f"editable names {unknown[0]!r}, which is not one of {known}.")
    if (
        question.already
        and question.amount
        and question.already.currency != question.amount.currency
    ):
        raise ValueError("amount and already are in two currencies, which are never converted.")
    return put(question)


def put(question: Question) -> Decision:
    """`ask`, for a question that is already made."""
    payload = {"type": ASK, "question": question.to_json()}
    answer = Answer.model_validate(interrupt(payload))
    _last_decision.set(answer.id)
    if answer.approved and answer.digest not in (None, digest_of(payload)):
        run = active_run.get()
        if run is None or run.withdraw_unless_acted_on(answer.id):
            return Decision(False, "changed", answer.id, answer.by)
    outcome = answer.outcome or ("approved" if answer.approved else "rejected")
    final = answer.edited or question
    values = dict(final.fields) | ({AMOUNT: final.amount} if final.edits_amount else {})
    return Decision(
        answer.approved, outcome, answer.id, answer.by, answer.reason, values, final.amount
    )


def report(text: str) -> None:
    """Show this under the decision on its card, in place of any earlier report."""
    if run := active_run.get():
        run.report(printable(redact(text)), _last_decision.get())


def park(why: str, *, seconds: float) -> NoReturn:
    """Wait without holding a worker. The node runs again when woken, or after `seconds`."""
    interrupt({"type": PARK, "why": redact(why), "seconds": seconds})
    raise RuntimeError("A parked node was sent an answer, which only a question should get.")
