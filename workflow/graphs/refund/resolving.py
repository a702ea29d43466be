"""When the provider cannot say whether a refund was paid, a person is asked to find out."""

from dataclasses import dataclass, replace

from psycopg import Rollback

from signoff.store import attempts, audit, refunds, runs
from signoff.store.records import Actor, Choice
from signoff.store.refunds import Refund
from signoff.store.rows import Connection
from signoff.workflow import effects, progress, typed
from signoff.workflow.approvals import Approvals, Ballot, Verdict
from signoff.workflow.clock import now
from signoff.workflow.errors import Refused
from signoff.workflow.graphs.refund import books
from signoff.workflow.graphs.refund.question import REFUND, amount_of
from signoff.workflow.graphs.refund.resending import may_be_in_flight
from signoff.workflow.graphs.refund.sending import EFFECT
from signoff.workflow.opening import draft, open_request
from signoff.workflow.payments.gateway import Gateway
from signoff.workflow.policy import Policy, Voter
from signoff.workflow.question import Question
from signoff.workflow.views import RequestView, find_run, view_run

UNSETTLED = ("paying", "reconciling")

_RECEIPT = {
    "type": "string",
    "title": "The refund's id at the provider",
    "maxLength": typed.MAX_ID,
}


async def put_question(conn: Connection, refund: Refund, why: str, policy: Policy) -> str:
    """The id of the open request that asks whether the refund was paid. It has no interrupt."""
    view = await view_run(conn, await runs.get(conn, refund.run_id))
    if view.open_requests:
        return view.open_requests[0].request.id
    assert view.latest and refund.decision_id
    question = Question(
        f"Was the refund on order {refund.order_name} paid?",
        {
            "Why you are asked": f"{why} Look for it at the provider, and say what you find.",
            "Order at the provider": refund.order_id,
            "Its key": effects.idempotency_key(refund.decision_id, EFFECT),
        },
        amount=amount_of(refund),
        test=view.latest.question.test,
        choices=("respond", "reject"),
        labels={"respond": "It was paid", "reject": "It was not paid"},
        response_schema={"properties": {"receipt": _RECEIPT}, "required": ["receipt"]},
    )
    rule = policy.rule_for_inquiry(REFUND, view.latest)
    return (await open_request(conn, draft(view.run, question, rule, now()))).request.id


async def on_answer(conn: Connection, view: RequestView, by: Actor) -> None:
    assert view.decision
    refund = await refunds.get(conn, view.run.id)
    # It is still watched afterwards, in case the provider contradicts them.
    refund, amount = replace(refund, looks=refund.looks + 1), amount_of(refund)
    if view.decision.outcome == "answered":
        receipt = typed.unwrap(view.decision.response["receipt"])
        words = f"Refunded {amount}, as an approver found at the provider. Receipt {receipt}."
        await books.settle(conn, replace(refund, receipt=receipt), "completed", words, by)
    else:
        words = f"An approver found that {amount} was not paid. To refund it, ask again."
        await books.settle(conn, refund, "failed", words, by)
    await progress.tell_result(conn, view.run, view.run.requested_by)


@dataclass(frozen=True)
class Resolver:
    approvals: Approvals
    gateway: Gateway

    async def resolve(self, id: str, voter: Voter, receipt: str | None) -> Verdict | None:
        """Answer the question, whether or not it has been put yet. None is a harmless repeat."""
        receipt = None if receipt is None else typed.identifier(receipt, "paid", "receipt")
        choice: Choice = "respond" if receipt else "reject"
        ballot = Ballot(choice, entered={"receipt": receipt or ""})
        policy = await self.approvals.policy.current()
        async with self.approvals.db.transaction() as conn:
            if (refund := await self._unknown_refund(conn, id, receipt)) is None:
                return None
            async with conn.transaction():
                request_id = await put_question(conn, refund, "Its outcome is unknown.", policy)
                verdict = await self.approvals.cast(conn, policy, request_id, voter, ballot)
                if verdict.refusal:
                    raise Rollback  # someone who may not answer must not cause a card either
            if verdict.refusal:
                await audit.add(
                    conn,
                    "vote_refused",
                    refund.run_id,
                    now(),
                    actor=voter.actor,
                    why=verdict.refusal,
                )
            refund = await refunds.get(conn, refund.run_id)
        await books.wake_others(self.approvals.db, refund)
        return verdict

    async def _unknown_refund(
        self, conn: Connection, id: str, receipt: str | None
    ) -> Refund | None:
        run = await runs.lock(conn, (await find_run(conn, id)).id)
        refund = await refunds.get(conn, run.id)
        if (refund.status, refund.receipt) == ("completed" if receipt else "failed", receipt):
            return None
        given_up = refund.status == "paying" and refund.receipt and refund.look_at is None
        if refund.decision_id is None or not (refund.status == "reconciling" or given_up):
            state = refund.status.replace("_", " ")
            raise Refused(f"{run.id} is {state}. Only a refund of unknown outcome is resolved.")
        earlier = await attempts.of_effect(conn, refund.decision_id, EFFECT)
        if may_be_in_flight(self.gateway, earlier, now()):
            raise Refused(f"{run.id} is being sent again right now. Look again in a moment.")
        return refund
