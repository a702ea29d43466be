"""Where refunds are asked for. Whatever can be refused is refused before anything is stored."""

from dataclasses import dataclass, replace
from typing import Any

from signoff.store import refunds, runs
from signoff.store.database import Database
from signoff.store.records import Actor, Run
from signoff.store.refunds import Refund
from signoff.store.rows import Connection
from signoff.workflow import typed
from signoff.workflow.amounts import check_amount, parse_amount
from signoff.workflow.clock import now
from signoff.workflow.errors import BadInput, ProviderUnavailable
from signoff.workflow.graphs.refund import books
from signoff.workflow.graphs.refund.line import read_amount, split_line
from signoff.workflow.graphs.refund.question import REFUND, amount_of, question_about, why_not
from signoff.workflow.membership import LivePolicy
from signoff.workflow.money import Money
from signoff.workflow.payments import Order, TryLater, UnknownOrder
from signoff.workflow.payments.gateway import Gateway
from signoff.workflow.policy import Policy
from signoff.workflow.runs import add_run, taken


@dataclass(frozen=True)
class Asked:
    run: Run
    refund: Refund
    is_new: bool


@dataclass(frozen=True)
class RefundDesk:
    db: Database
    policy: LivePolicy
    gateway: Gateway

    async def submit(
        self, order: str, amount: str, reason: str | None, by: Actor, id: str | None = None
    ) -> Asked:
        """With no id, the same request again finds the run that is still open for it."""
        id = None if id is None else typed.identifier(id)
        reason = typed.reason(reason)
        check_amount(amount)
        found = await self._look_up(order)
        return await self._open(id, found, parse_amount(amount, found.total.currency), reason, by)

    async def submit_json(self, input: Any, by: Actor, id: str | None) -> Asked:
        """`{"order": "A-1042", "amount": "180.00", "reason": "arrived broken"}`"""
        if not isinstance(input, dict) or input.keys() - {"order", "amount", "reason"}:
            raise BadInput("input", "A refund's input has an order, an amount and a reason.")
        reason = "" if input.get("reason") is None else input["reason"]
        texts = {"order": input.get("order"), "amount": input.get("amount"), "reason": reason}
        for name, text in texts.items():
            if not isinstance(text, str):
                raise BadInput(name, f"A refund's {name} must be given, as text in quotes.")
        return await self.submit(input["order"], input["amount"], reason, by, id)

    async def submit_line(self, line: str, by: Actor) -> Asked:
        """`A-1042 180.00 arrived broken`"""
        order, words = split_line(line)
        found = await self._look_up(order)
        amount, reason = read_amount(words, found.total.currency)
        return await self._open(None, found, amount, typed.reason(reason), by)

    async def _look_up(self, name: str) -> Order:
        name = typed.identifier(name, "order", "order id")
        self.policy.configured.rules_of(REFUND)
        try:
            return await self.gateway.read_order(name)
        except UnknownOrder as unknown:
            raise BadInput("order", str(unknown)) from None
        except TryLater as why:
            raise ProviderUnavailable(f"{why} Nothing was stored; try again shortly.") from None

    async def _open(
        self, id: str | None, order: Order, amount: Money, reason: str | None, by: Actor
    ) -> Asked:
        refund = Refund(
            id or "",
            order.id,
            order.name,
            amount.minor,
            amount.minor,
            amount.currency,
            reason,
            order.to_json(),
            now(),
        )
        policy = await self.policy.current()
        async with self.db.transaction() as conn:
            await refunds.lock_order(conn, order.id)
            if id is None:
                for other in await refunds.live_on(conn, order.id):
                    if other.is_open and _asks_the_same(other, refund):
                        return Asked(await runs.get(conn, other.run_id), other, is_new=False)
                refund = replace(refund, run_id=await runs.unused_id(conn))
            return await self._add(conn, refund, order, by, policy)

    async def _add(
        self, conn: Connection, refund: Refund, order: Order, by: Actor, policy: Policy
    ) -> Asked:
        state = {"task_id": refund.run_id, "status": refund.status}
        started = await add_run(conn, refund.run_id, REFUND, state, by)
        if not started.made:
            if not _asks_the_same(earlier := await refunds.get(conn, started.run.id), refund):
                raise taken(started.run)
            return Asked(started.run, earlier, is_new=False)
        # Checked only now, because a repeat stays harmless once its own payment has emptied the
        # order. A refusal rolls the run back.
        if problem := why_not(amount_of(refund), order):
            raise BadInput("amount", problem)
        others = await refunds.live_on(conn, order.id)
        policy.rule_for(REFUND, question_about(refund, others), by.id)
        await refunds.add(conn, refund)
        await books.announce(conn, refund, None)
        return Asked(started.run, refund, is_new=True)


def _asks_the_same(one: Refund, other: Refund) -> bool:
    def gist(refund: Refund) -> tuple[object, ...]:
        reason = (refund.reason or "").casefold().split()
        return refund.order_id, refund.asked_minor, refund.currency, reason

    return gist(one) == gist(other)
