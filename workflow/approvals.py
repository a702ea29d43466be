"""Turning votes into one decision."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from signoff.store import audit, votes
from signoff.store.database import Database
from signoff.store.records import Choice, Outcome, Vote
from signoff.store.rows import Connection
from signoff.workflow import typed
from signoff.workflow.catalog import Catalog
from signoff.workflow.clock import now
from signoff.workflow.opening import decide
from signoff.workflow.policy import Policy, Refusal, Voter
from signoff.workflow.views import RequestView, view_request

OUTCOME_OF: dict[Choice, Outcome] = {
    "approve": "approved",
    "reject": "rejected",
    "respond": "answered",
}


@dataclass(frozen=True)
class Ballot:
    choice: Choice
    reason: str | None = None
    entered: Mapping[str, str] = field(default_factory=dict)  # into the request's form


@dataclass(frozen=True)
class Verdict:
    """What became of a vote, and how the request stands after it."""

    refusal: Refusal | None
    view: RequestView | None


@dataclass(frozen=True)
class Approvals:
    db: Database
    policy: Policy
    catalog: Catalog

    async def vote(self, request_id: str, voter: Voter, ballot: Ballot) -> Verdict:
        """The vote, the decision, the audit and the follow-up jobs commit together."""
        async with self.db.transaction() as conn:
            return await self.cast(conn, self.policy, request_id, voter, ballot)

    async def may_vote(self, request_id: str, voter: Voter, choice: Choice) -> Verdict:
        """For a button that opens a form: a refusal is audited, and nothing else is stored."""
        async with self.db.transaction() as conn:
            return await self._admit(conn, self.policy, request_id, voter, choice)

    async def cast(
        self, conn: Connection, policy: Policy, request_id: str, voter: Voter, ballot: Ballot
    ) -> Verdict:
        reason = typed.reason(ballot.reason)
        verdict = await self._admit(conn, policy, request_id, voter, ballot.choice)
        if verdict.refusal or (view := verdict.view) is None:
            return verdict
        responds = ballot.choice == "respond"
        response = view.question.response_form.read(ballot.entered) if responds else None
        vote = Vote(request_id, voter.id, ballot.choice, reason, now())
        await votes.add(conn, vote)
        await audit.add(
            conn,
            "voted",
            view.run.id,
            vote.cast_at,
            actor=voter.actor,
            request_id=request_id,
            choice=vote.choice,
            reason=reason,
        )
        view = replace(view, votes=[*view.votes, vote])
        view = await decide(
            conn,
            view,
            OUTCOME_OF[vote.choice],
            [voter.id],
            reason=reason,
            response=response,
            actor=voter.actor,
        )
        if view.request.interrupt_id is None and (
            told := self.catalog[view.run.workflow].on_answer
        ):
            await told(conn, view, voter.actor)
        return Verdict(None, view)

    async def _admit(
        self, conn: Connection, policy: Policy, request_id: str, voter: Voter, choice: Choice
    ) -> Verdict:
        view = await view_request(conn, request_id, lock=True)
        refusal = policy.refusal(view, voter, choice) if view else Refusal.UNKNOWN_REQUEST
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
