"""A run or a request with everything that hangs on it, read together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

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
    def reached_the_graph(self) -> bool:
        """Whether the graph has had the decision, or may have."""
        return self.decision is not None and bool(self.decision.delivered_at or self.run.unsettled)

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
    if (request := await requests.find(conn, id)) is None:
        return None
    run = await (runs.lock if lock else runs.get)(conn, request.run_id)
    return next(view for view in (await view_run(conn, run)).requests if view.request.id == id)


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
