"""`approve` and `reject`."""

from typing import Annotated

import typer

from signoff.bot import wording
from signoff.bot.markup import as_plain
from signoff.cli.invocation import AsJson, Here, RunId, run, services
from signoff.cli.outcome import conclude, finish
from signoff.cli.reading import Standing
from signoff.settings.environment import Environment
from signoff.store.records import Choice
from signoff.workflow import typed
from signoff.workflow.approvals import OUTCOME_OF
from signoff.workflow.errors import Refused
from signoff.workflow.policy import Refusal, Voter
from signoff.workflow.views import RunView, find_run, view_run

As = Annotated[str, typer.Option("--as", metavar="USER", help="The voter's Slack user id.")]
Which = Annotated[
    str | None, typer.Option(metavar="ID", help="Which request, if several are open.")
]


def approve(
    id: RunId, user: As, request: Which = None, here: Here = False, as_json: AsJson = False
) -> None:
    finish(run(_vote(id, request, user, "approve", None, here)), as_json)


def reject(
    id: RunId,
    user: As,
    reason: Annotated[str | None, typer.Option(help="Shown to whoever asked.")] = None,
    request: Which = None,
    here: Here = False,
    as_json: AsJson = False,
) -> None:
    finish(run(_vote(id, request, user, "reject", reason, here)), as_json)


async def identify(env: Environment, user: str) -> Voter:
    """With no Slack token, the config's user ids are all there is to check against."""
    user_id = typed.user_id(user, "as")
    if env.slack_bot_token is None:
        return Voter(user_id, "cli")

    from signoff.bot.client import CALL_SECONDS, open_client
    from signoff.bot.payloads import Sender
    from signoff.bot.people import People

    async with open_client(env.slack_bot_token.get_secret_value(), env.slack_api_url) as slack:
        return await People(slack, patience=CALL_SECONDS).identify(Sender(id=user_id), "cli")


async def _vote(
    id: str, request: str | None, user: str, choice: Choice, reason: str | None, here: bool
) -> Standing:
    async with services() as opened:
        async with opened.db.snapshot() as conn:
            view = await view_run(conn, await find_run(conn, id))
        voter = await identify(opened.setup.env, user)
        verdict = await opened.approvals.vote(_meant(view, request), voter, choice, reason)
        assert verdict.view
        eligible = opened.approvals.policy.eligible(verdict.view)
        said = as_plain(wording.verdict(verdict, voter.id, eligible))
        agrees = verdict.view.request.status == OUTCOME_OF[choice]
        if verdict.refusal and not (verdict.refusal == Refusal.ALREADY_SETTLED and agrees):
            raise Refused(said)
        return await conclude(opened, view.run.id, said, here=here)


def _meant(view: RunView, named: str | None) -> str:
    if named is not None:
        if (id := typed.unwrap(named).lower()) not in [each.request.id for each in view.requests]:
            raise Refused(f"{view.run.id} has no request {named!r}.")
        return id
    if len(view.open_requests) > 1:
        listed = (f"\n  {each.request.id}  {each.question.headline}" for each in view.open_requests)
        raise Refused(f"{view.run.id} has several open. Pass one as --request:{''.join(listed)}")
    if view.latest is None:
        raise Refused(
            f"{view.run.id} has asked nothing so far; it is {view.run.status}. "
            "A worker, or --here when starting it, takes it to its question."
        )
    return (view.open_requests or [view.latest])[0].request.id
