"""Starting, cancelling and retrying runs."""

from dataclasses import dataclass, replace
from typing import Any

from signoff.store import attempts, audit, messages, runs
from signoff.store.database import Database
from signoff.store.records import Actor, Run
from signoff.store.rows import Connection
from signoff.workflow import progress, typed
from signoff.workflow.catalog import Catalog
from signoff.workflow.clock import now
from signoff.workflow.errors import Conflict, NotFound, Refused
from signoff.workflow.inputs import checked_input
from signoff.workflow.membership import LivePolicy
from signoff.workflow.policy import BARRED, Policy, Voter
from signoff.workflow.question import digest_of
from signoff.workflow.views import RunView, find_run, view_run


@dataclass(frozen=True)
class Change:
    """The run afterwards. A harmless repeat is not `made`."""

    run: Run
    made: bool
    may_have_acted: bool = False  # a cancel met a step that had begun


@dataclass(frozen=True)
class Runs:
    db: Database
    policy: LivePolicy
    catalog: Catalog

    async def start(self, workflow: str, id: str | None, input: Any, by: Actor) -> Change:
        name = self.catalog[workflow].name
        _ = self.catalog[name].graph  # one that will not import is refused, not stored to fail
        id = None if id is None else typed.identifier(id)
        input = checked_input(input)
        self.policy.configured.rules_of(name)
        async with self.db.transaction() as conn:
            started = await add_run(conn, id or await runs.unused_id(conn), name, input, by)
        if digest_of(started.run.input) != digest_of(input):
            raise taken(started.run)
        return started

    async def stop(self, request_id: str, by: Voter) -> Change:
        """Cancel the run, provided that nothing can have been done on this approval."""
        async with self.db.connection() as conn:
            found = await runs.of_requests(conn, [request_id], lock=False)
        if not found:
            raise NotFound("Signoff has no record of this request, so nothing was done.")
        return await self.cancel(found[0].id, by, before=request_id)

    async def cancel(self, id: str, by: Voter | Actor, before: str | None = None) -> Change:
        """An actor with no id is an operator, who holds the database anyway."""
        policy = await self.policy.current()
        barred, by = (by.barred, by.actor) if isinstance(by, Voter) else (None, by)
        async with self.db.transaction() as conn:
            view = await _locked(conn, id)
            if view.run.status == "cancelled":
                return Change(view.run, made=False)
            why_not = (
                BARRED[barred]
                if barred
                else await self._why_not_cancel(conn, view, by, policy, before)
            )
            if not why_not:
                return await self._cancel(conn, view, by)
            await audit.add(conn, "cancel_refused", view.run.id, now(), actor=by, why=why_not)
        raise Refused(why_not)

    async def retry(self, id: str, by: Actor) -> Change:
        """Continue from the last checkpoint. This can never stand in for an approval."""
        async with self.db.transaction() as conn:
            view = await _locked(conn, id)
            run = view.run
            if run.status == "waiting":
                raise Refused(
                    f"{run.id} is waiting for a person, and a retry cannot decide for them. "
                    "Approve, reject or cancel it."
                )
            if run.status in ("finished", "cancelled"):
                raise Refused(f"{run.id} is {run.status}, so there is nothing to retry.")
            retried = replace(run, status="running", error=None)
            await runs.save(conn, retried)
            await runs.wake(conn, run.id, now())
            await audit.add(conn, "run_retried", run.id, now(), actor=by)
            if view.latest:
                await messages.redraw(conn, view.latest.request.id, now())
            return Change(retried, made=run.status != "running")

    async def _why_not_cancel(
        self, conn: Connection, view: RunView, by: Actor, policy: Policy, before: str | None
    ) -> str | None:
        run = view.run
        if by.id and not policy.is_involved(view, by.id):
            return (
                f"Only the person who asked for {run.id}, or one of its approvers, can cancel it."
            )
        if run.status == "finished":
            return f"It is too late to cancel {run.id}: it has finished."
        if self._acts_by_ledger(run):
            begun = bool(await attempts.decisions_acted_on(conn, run.id))
        else:
            begun = any(
                each.request.id == before and each.reached_the_graph for each in view.requests
            )
        return (
            f"It is too late to cancel {run.id}: it is already being carried out."
            if begun
            else None
        )

    def _acts_by_ledger(self, run: Run) -> bool:
        return run.workflow in self.catalog and self.catalog[run.workflow].acts_by_ledger

    async def _cancel(self, conn: Connection, view: RunView, by: Actor) -> Change:
        by_ledger = self._acts_by_ledger(view.run)
        may_have_acted = view.run.unsettled and not by_ledger
        run = replace(
            view.run,
            status="cancelled",
            error=None,
            blocked=None,
            blocked_at=None,
            due_at=None,
            updated_at=now(),
            turn=view.run.turn + 1,  # stops an advance that is under way
        )
        await runs.save(conn, run)
        await audit.add(conn, "run_cancelled", run.id, now(), actor=by)
        for request in view.requests:
            unused = by_ledger or not request.reached_the_graph
            if request.is_open or (unused and request.request.status == "approved"):
                await progress.withdraw(conn, request.request, "cancelled", None, by)
        if (workflow := self.catalog.get(run.workflow)) and workflow.on_cancel:
            await workflow.on_cancel(conn, run)
        if by.id != run.requested_by:
            await progress.tell_result(conn, run, run.requested_by)
        if view.latest:
            await messages.redraw(conn, view.latest.request.id, now())
        return Change(run, made=True, may_have_acted=may_have_acted)


async def add_run(conn: Connection, id: str, workflow: str, input: Any, by: Actor) -> Change:
    """Start a run or, if this person has started this workflow under this id, find that one."""
    if run := await runs.add(conn, id=id, workflow=workflow, input=input, by=by.id, now=now()):
        await audit.add(conn, "run_started", id, run.created_at, actor=by, workflow=workflow)
        return Change(run, made=True)
    earlier = await find_run(conn, id)
    if (earlier.workflow, earlier.requested_by) != (workflow, by.id):
        raise taken(earlier)
    return Change(earlier, made=False)


def taken(run: Run) -> Conflict:
    return Conflict(
        f"The id {run.id} is taken by a {run.workflow} run with other input or another requester. "
        "Choose another id."
    )


async def _locked(conn: Connection, typed_id: str) -> RunView:
    run = await find_run(conn, typed_id)
    return await view_run(conn, await runs.lock(conn, run.id))
