"""`retry` and `cancel`."""

from typing import Annotated

import typer

from signoff.cli.invocation import AsJson, Here, RunId, run, services
from signoff.cli.outcome import conclude, finish
from signoff.cli.reading import Standing
from signoff.store.records import Actor
from signoff.workflow import typed


def retry(id: RunId, here: Here = False, as_json: AsJson = False) -> None:
    async def work() -> Standing:
        async with services() as opened:
            run_id = (await opened.runs.retry(id, Actor(None, "cli"))).run.id
            return await conclude(opened, run_id, f"Retrying {run_id}.", here=here)

    finish(run(work()), as_json)


def cancel(
    id: RunId,
    user: Annotated[
        str | None, typer.Option("--as", metavar="USER", help="The requester or an approver.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    async def work() -> Standing:
        by = Actor(None if user is None else typed.user_id(user, "as"), "cli")
        async with services() as opened:
            change = await opened.runs.cancel(id, by)
            run_id = change.run.id
            said = f"Cancelled {run_id}." if change.made else f"{run_id} is already cancelled."
            return await conclude(opened, run_id, said, here=False)

    finish(run(work()), as_json)
