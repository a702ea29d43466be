"""The last step of an advance: one transaction brings our rows level with the graph."""

from collections.abc import Set
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from signoff.store import audit, decisions, messages, runs
from signoff.store.records import Run, RunStatus
from signoff.store.rows import Connection
from signoff.workflow import progress
from signoff.workflow.active import TakenOver
from signoff.workflow.clock import now
from signoff.workflow.interrupts import Parked, Pending, Position
from signoff.workflow.opening import draft, open_request
from signoff.workflow.policy import Policy
from signoff.workflow.views import RequestView, RunView, view_run

LONGEST_PARK = timedelta(minutes=5)


def deliverable(view: RequestView, position: Position, acted_on: Set[str]) -> Pending | None:
    """The request's interrupt, if that still asks what the card showed."""
    pending = position.pending.get(view.request.interrupt_id or "")
    if pending is None or not (view.is_open or view.undelivered):
        return None
    # Asking afresh about something that may be done already could get it done twice.
    acted = view.decision is not None and view.decision.id in acted_on
    return pending if acted or pending.digest == view.request.digest else None


async def end_holds(conn: Connection, view: RunView) -> RunView:
    """Under the run's lock, so that a Stop comes either before this, and wins, or too late."""
    over = [each for each in view.requests if each.held_until and each.held_until <= now()]
    for request in over:
        assert request.decision
        await decisions.end_hold(conn, request.decision.id)
        await audit.add(conn, "hold_ended", view.run.id, now(), request_id=request.request.id)
        await messages.redraw(conn, request.request.id, now())
    return await view_run(conn, view.run) if over else view


@dataclass(frozen=True)
class Settlement:
    conn: Connection
    began: Run

    async def paused(self, position: Position, policy: Policy, acted_on: Set[str]) -> bool:
        """The graph has stopped by itself. True means that it has been woken again already."""
        async with self.conn.transaction():
            view = await self._lock()
            asked = await self._review_requests(view, position, acted_on)
            opened = []
            for pending in position.pending.values():
                if pending.id not in asked:
                    opened.append(await self._open(view.run, pending, policy))

            decided_at_once = any(request.decision for request in opened)
            woken = bool(position.nodes) and (decided_at_once or view.run.wakes != self.began.wakes)
            blocked_at = (view.run.blocked_at or now()) if position.parked else None
            looks = [_next_look(parked, blocked_at or now()) for parked in position.parked]
            looks += [request.held_until for request in view.requests if request.held_until]
            status: RunStatus = "waiting" if position.nodes else "finished"
            run = replace(
                view.run,
                status="running" if woken or looks else status,
                blocked=" ".join(parked.why for parked in position.parked) or None,
                blocked_at=blocked_at,
                graph_values=position.values,
                paused_in=position.nodes,
                # A parked node gets no answer; being run again is what lets it go on.
                unsettled=bool(position.parked),
                due_at=now() if woken else min(looks, default=None),
            )
            await self._save(view, run)
            return woken

    async def stopped(self, status: Literal["failed", "stranded"], why: str) -> None:
        """The run stays unsettled, and keeps its decisions for a retry."""
        async with self.conn.transaction():
            view = await self._lock()
            run = replace(view.run, status=status, error=why, due_at=None)
            await self._save(view, replace(run, blocked=None, blocked_at=None))

    async def put_off(self, why: str) -> None:
        """For a passing fault of ours. The run stays unsettled, and is tried again shortly."""
        async with self.conn.transaction():
            view = await self._lock()
            blocked_at = view.run.blocked_at or now()
            due_at = _next_look(Parked(why, seconds=2), blocked_at)
            await self._save(
                view, replace(view.run, blocked=why, blocked_at=blocked_at, due_at=due_at)
            )

    async def _open(self, run: Run, pending: Pending, policy: Policy) -> RequestView:
        question = pending.question()
        rule = policy.rule_for(run.workflow, question, run.requested_by)
        view = draft(run, question, rule, now(), interrupt_id=pending.id, digest=pending.digest)
        return await open_request(self.conn, view)

    async def _lock(self) -> RunView:
        run = await runs.lock(self.conn, self.began.id)
        if run.turn != self.began.turn:
            raise TakenOver
        return await view_run(self.conn, run)

    async def _review_requests(
        self, view: RunView, position: Position, acted_on: Set[str]
    ) -> set[str]:
        """Close what the graph has moved past. Returns the interrupts that still have a request."""
        asked = set()
        for request in view.requests:
            if (id := request.request.interrupt_id) is None:
                continue
            if deliverable(request, position, acted_on):
                asked.add(id)
            elif request.undelivered and id not in position.pending:
                await decisions.mark_delivered(self.conn, request.undelivered.id, now())
            elif request.undelivered or request.is_open:
                why = "changed" if id in position.pending else "is no longer being asked"
                await progress.withdraw(
                    self.conn, request.request, "superseded", f"The question {why}."
                )
        return asked

    async def _save(self, before: RunView, run: Run) -> None:
        await runs.save(self.conn, replace(run, updated_at=now()))
        if run.status != "running":
            await audit.add(self.conn, f"run_{run.status}", run.id, now(), error=run.error)
        elif run.blocked and run.blocked != before.run.blocked:
            await audit.add(self.conn, "run_blocked", run.id, now(), why=run.blocked)
        if before.latest and (run.error or run.blocked != before.run.blocked):
            await messages.redraw(self.conn, before.latest.request.id, now())
        if run.status in ("finished", "failed", "stranded"):
            await progress.tell_result(self.conn, run, run.requested_by)


def _next_look(parked: Parked, since: datetime) -> datetime:
    """The longer a node has waited, the less often it is run to look."""
    return now() + max(timedelta(seconds=parked.seconds), min((now() - since) / 4, LONGEST_PARK))
