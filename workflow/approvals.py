"""Opening requests, and turning votes into one decision."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from signoff.store import audit, decisions, messages, requests, runs, votes
from signoff.store.database import Database
from signoff.store.records import (
    ENGINE,
    Actor,
    Choice,
    DecisionRecord,
    Message,
    Outcome,
    Request,
    Run,
    Vote,
)
from signoff.store.rows import Connection
from signoff.workflow import typed
from signoff.workflow.clock import now
from signoff.workflow.policy import Policy, Refusal, Voter
from signoff.workflow.progress import new_id
from signoff.workflow.question import Question
from signoff.workflow.rules import Rule
from signoff.workflow.views import RequestView, view_request

OUTCOME_OF: dict[Choice, Outcome] = {"approve": "approved", "reject": "rejected"}


@dataclass(frozen=True)
class Verdict:
    """What became of a vote, and how the request stands after it."""

    refusal: Refusal | None
    view: RequestView | None


@dataclass(frozen=True)
class Approvals:
    db: Database
    policy: Policy

    async def vote(
        self, request_id: str, voter: Voter, choice: Choice, reason: str | None = None
    ) -> Verdict:
        """The vote, the decision, the audit and the follow-up jobs commit together."""
        reason = typed.reason(reason)
        async with self.db.transaction() as conn:
            verdict = await self._admit(conn, request_id, voter, choice)
            if verdict.refusal or (view := verdict.view) is None:
                return verdict
            vote = Vote(request_id, voter.id, choice, reason, now())
            await votes.add(conn, vote)
            await audit.add(
                conn,
                "voted",
                view.run.id,
                vote.cast_at,
                actor=voter.actor,
                request_id=request_id,
                choice=choice,
                reason=reason,
            )
            view = replace(view, votes=[*view.votes, vote])
            view = await decide(conn, view, OUTCOME_OF[choice], [voter.id], reason, voter.actor)
            return Verdict(None, view)

    async def may_vote(self, request_id: str, voter: Voter, choice: Choice) -> Verdict:
        """For a button that opens a form: a refusal is audited, and nothing else is stored."""
        async with self.db.transaction() as conn:
            return await self._admit(conn, request_id, voter, choice)

    async def _admit(
        self, conn: Connection, request_id: str, voter: Voter, choice: Choice
    ) -> Verdict:
        view = await view_request(conn, request_id, lock=True)
        refusal = self.policy.refusal(view, voter) if view else Refusal.UNKNOWN_REQUEST
        if refusal:
            await audit.add(
                conn,
                "vote_refused",
                view.run.id if view else None,
                now(),
                actor=voter.actor,
                request_id=request_id,
                choice=choice,
                why=refusal,
            )
        return Verdict(refusal, view)


async def open_request(
    conn: Connection, run: Run, question: Question, rule: Rule, interrupt_id: str, digest: str
) -> None:
    request = Request(
        new_id("req"), run.id, interrupt_id, digest, question.to_json(), rule.to_json(), now()
    )
    await requests.add(conn, request)
    await audit.add(
        conn,
        "request_opened",
        run.id,
        request.opened_at,
        request_id=request.id,
        question=request.question,
        rule=request.rule,
    )
    await messages.add(conn, Message(request.id, "card", run.id, request.id, rule.channel), now())


async def decide(
    conn: Connection,
    view: RequestView,
    outcome: Outcome,
    by: Sequence[str],
    reason: str | None = None,
    actor: Actor = ENGINE,
) -> RequestView:
    request = view.request
    decision = DecisionRecord(new_id("dec"), request.id, outcome, list(by), reason, now())
    await decisions.add(conn, decision)
    closed = replace(request, status=outcome, closed_at=decision.decided_at)
    await requests.close(conn, closed)
    await audit.add(
        conn,
        "decided",
        request.run_id,
        decision.decided_at,
        actor=actor,
        request_id=request.id,
        decision_id=decision.id,
        outcome=outcome,
        by=decision.decided_by,
        reason=reason,
    )
    await runs.wake(conn, request.run_id, decision.decided_at)
    await messages.redraw(conn, request.id, decision.decided_at)
    return replace(view, request=closed, decision=decision)
