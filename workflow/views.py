"""A run or a request with everything that hangs on it, read together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from signoff.store import decisions, messages, requests, runs, votes
from signoff.store.records import DecisionRecord, Message, Request, Run, Vote
from signoff.store.rows import Connection
from signoff.workflow import typed
from signoff.workflow.errors import NotFound
from signoff.workflow.question import Question
from signoff.workflow.rules import Rule


@dataclass(frozen=True)
class RequestView:
    run: Run
    request: Request
    question: Question
    rule: Rule
    votes: Sequence[Vote] = ()
    decision: DecisionRecord | None = None
    card: Message | None = None
    is_latest: bool = True

    @property
    def is_open(self) -> bool:
        return self.request.status == "open"

    @property
    def is_inquiry(self) -> bool:
        """It asks what became of an effect, and answers no interrupt."""
        return self.request.interrupt_id is None

    @cached_property
    def shown(self) -> Question:
        return self.question.shown

    @property
    def reached_the_graph(self) -> bool:
        """Whether the graph has had the decision, or may have."""
        if self.decision is None or self.decision.deliver_at:
            return False
        return bool(self.decision.delivered_at or self.run.unsettled)

    @property
    def held_until(self) -> datetime | None:
        return self.undelivered.deliver_at if self.undelivered else None

    @property
    def approver_names(self) -> tuple[str, ...]:
        return self.rule.approvers + (self.rule.escalate_to if self.request.escalated else ())

    @property
    def voters(self) -> list[str]:
        return [vote.voter_id for vote in self.votes]

    @property
    def barred_requester(self) -> str | None:
        return None if self.rule.self_approval else self.run.requested_by

    def has_lapsed(self, now: datetime) -> bool:
        return self.request.expires_at is not None and now >= self.request.expires_at

    @property
    def undelivered(self) -> DecisionRecord | None:
        """The decision, if it stands and the graph has not had it yet."""
        decision = self.decision
        if decision and decision.delivered_at is None and decision.outcome == self.request.status:
            return decision
        return None


@dataclass(frozen=True)
class RunView:
    run: Run
    requests: Sequence[RequestView]  # oldest first

    @property
    def open_requests(self) -> list[RequestView]:
        return [view for view in self.requests if view.is_open]

    @property
    def latest(self) -> RequestView | None:
        """The last request that the graph itself made."""
        return next((view for view in reversed(self.requests) if view.is_latest), None)


async def find_run(conn: Connection, typed_id: str) -> Run:
    id = typed.identifier(typed_id)
    if (run := await runs.find(conn, id)) is None:
        raise NotFound(f"There is no run with the id {id}.")
    return run


async def view_run(conn: Connection, run: Run) -> RunView:
    (view,) = await view_runs(conn, [run])
    return view


async def view_request(conn: Connection, id: str, *, lock: bool = False) -> RequestView | None:
    return next(iter(await view_requests(conn, [id], lock=lock)), None)


async def view_requests(
    conn: Connection, ids: Sequence[str], *, lock: bool = False
) -> list[RequestView]:
    """Those that exist, in the order given. `lock` locks their runs before anything is read."""
    owners = await view_runs(conn, await runs.of_requests(conn, ids, lock=lock))
    views = {view.request.id: view for owner in owners for view in owner.requests}
    return [views[id] for id in ids if id in views]


async def view_runs(conn: Connection, of: Sequence[Run]) -> list[RunView]:
    """In four queries, however many runs there are."""
    asked: dict[str, list[Request]] = defaultdict(list)
    for request in await requests.of_runs(conn, [run.id for run in of]):
        asked[request.run_id].append(request)
    if not (ids := [request.id for group in asked.values() for request in group]):
        return [RunView(run, []) for run in of]

    cast: dict[str, list[Vote]] = defaultdict(list)
    for vote in await votes.on_requests(conn, ids):
        cast[vote.request_id].append(vote)
    decided = {made.request_id: made for made in await decisions.on_requests(conn, ids)}
    cards = {card.id: card for card in await messages.cards(conn, ids)}
    latest = {r.run_id: r.id for group in asked.values() for r in group if r.interrupt_id}

    def view(run: Run, request: Request) -> RequestView:
        return RequestView(
            run,
            request,
            Question.from_json(request.question),
            Rule.from_json(request.rule),
            cast[request.id],
            decided.get(request.id),
            cards.get(request.id),
            is_latest=latest.get(run.id) == request.id,
        )

    return [RunView(run, [view(run, request) for request in asked[run.id]]) for run in of]
