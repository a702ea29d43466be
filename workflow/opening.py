"""The two ends of a request: it is opened, and it is decided. The run must be locked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from signoff.store import audit, decisions, messages, requests, runs
from signoff.store.records import ENGINE, Actor, DecisionRecord, Message, Outcome, Request, Run
from signoff.store.rows import Connection
from signoff.workflow.clock import now
from signoff.workflow.progress import new_id
from signoff.workflow.question import Question
from signoff.workflow.rules import Rule
from signoff.workflow.views import RequestView


async def open_request(
    conn: Connection,
    run: Run,
    question: Question,
    rule: Rule,
    interrupt_id: str | None = None,
    digest: str = "",
) -> str:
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
    return request.id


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
    request, at = view.request, now()
    decision = DecisionRecord(new_id("dec"), request.id, outcome, list(by), reason, at, response)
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
        reason=reason,
    )
    await runs.wake(conn, request.run_id, at)
    await messages.redraw(conn, request.id, at)
    return replace(view, request=closed, decision=decision)
