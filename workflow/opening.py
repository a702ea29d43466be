"""The two ends of a request: it is opened, and it is decided. The run must be locked."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from signoff.store import audit, decisions, inbox, messages, requests, runs
from signoff.store.records import ENGINE, Actor, DecisionRecord, Message, Outcome, Request, Run
from signoff.store.rows import Connection
from signoff.workflow.clock import now
from signoff.workflow.progress import new_id
from signoff.workflow.question import Question
from signoff.workflow.rules import Rule
from signoff.workflow.views import RequestView


def draft(run: Run, question: Question, rule: Rule, at: datetime, **origin: Any) -> RequestView:
    """A request that is not stored yet. `origin` ties it to an interrupt, or to what it edits."""

    def after(gap: timedelta | None) -> datetime | None:
        return at + gap if gap else None

    request = Request(
        new_id("req"),
        run.id,
        question.to_json(),
        rule.to_json(),
        opened_at=at,
        expires_at=after(rule.expires_after),
        remind_at=after(rule.remind_every),
        escalate_at=after(rule.escalate_after),
        **origin,
    )
    return RequestView(run, request, question, rule)


async def open_request(conn: Connection, view: RequestView, actor: Actor = ENGINE) -> RequestView:
    request, run = view.request, view.run
    await requests.add(conn, request)
    await audit.add(
        conn,
        "request_opened",
        run.id,
        request.opened_at,
        actor=actor,
        request_id=request.id,
        question=request.question,
        rule=request.rule,
        replaces=request.replaces,
    )
    card = Message(request.id, "card", run.id, request.id, view.rule.channel)
    await messages.add(conn, card, request.opened_at)
    if view.rule.approvals == 0:
        return await decide(conn, view, "approved", [])
    await inbox.add(conn, request, view.approver_names, view.barred_requester)
    return view


async def decide(
    conn: Connection,
    view: RequestView,
    outcome: Outcome,
    by: Sequence[str],
    *,
    reason: str | None = None,
    response: Any = None,
    actor: Actor = ENGINE,
) -> RequestView:
    """A decision by nobody is the rule's, or the clock's."""
    request, hold, at = view.request, view.rule.hold, now()
    decision = DecisionRecord(
        new_id("dec"),
        request.id,
        outcome,
        list(by),
        reason,
        at,
        response,
        deliver_at=at + hold if hold and outcome == "approved" else None,
    )
    await decisions.add(conn, decision)
    closed = replace(request, status=outcome, closed_at=at)
    await requests.close(conn, closed)
    await audit.add(
        conn,
        "decided",
        request.run_id,
        at,
        actor=actor,
        request_id=request.id,
        decision_id=decision.id,
        outcome=outcome,
        by=decision.decided_by,
        by_rule=view.rule.name if outcome == "approved" and not by else None,
        reason=reason,
    )
    await runs.wake(conn, request.run_id, at)
    await messages.redraw(conn, request.id, at)
    return replace(view, request=closed, decision=decision)
