"""The buttons on a card, and the forms that they open."""

import asyncio
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from signoff.bot import modals, wording
from signoff.bot.markup import Action, Content, sentence
from signoff.bot.modals import Form
from signoff.bot.payloads import Click, Sender, Submission
from signoff.bot.people import People
from signoff.bot.replies import ACK_SECONDS, Replies
from signoff.workflow import typed
from signoff.workflow.approvals import Approvals, Verdict
from signoff.workflow.errors import BadInput


def register(
    app: AsyncApp, slack: AsyncWebClient, people: People, replies: Replies, approvals: Approvals
) -> None:
    def told(verdict: Verdict, user: Sender) -> Content:
        eligible = approvals.policy.eligible(verdict.view) if verdict.view else set()
        return sentence(wording.verdict(verdict, user.id, eligible))

    @app.action(Action.APPROVE.value)
    async def approve(ack: AsyncAck, body: dict[str, Any]) -> None:
        click = Click.model_validate(body)
        async with replies.to(click.user.id, click.response_url) as reply:
            async with asyncio.timeout(ACK_SECONDS):
                voter = await people.identify(click.user)
                verdict = await approvals.vote(click.request_id, voter, "approve")
            # Acknowledged after the commit: if we die first, Slack shows the click as failed.
            await ack()
            await reply(told(verdict, click.user))

    @app.action(Action.REJECT.value)
    async def open_reject_form(ack: AsyncAck, body: dict[str, Any]) -> None:
        click = Click.model_validate(body)
        async with replies.to(click.user.id, click.response_url) as reply:
            async with asyncio.timeout(ACK_SECONDS):
                voter = await people.identify(click.user)
                verdict = await approvals.may_vote(click.request_id, voter, "reject")
            await ack()
            if verdict.refusal or verdict.view is None:
                await reply(told(verdict, click.user))
            else:
                form = modals.reject(verdict.view, click.origin)
                await slack.views_open(trigger_id=click.trigger_id, view=form)

    @app.view(Form.REJECT.value)
    async def reject(ack: AsyncAck, body: dict[str, Any]) -> None:
        form = Submission.model_validate(body)
        async with replies.to(form.user.id, form.origin.response_url) as reply:
            try:
                if not (reason := typed.reason(form.typed.get("reason"))):
                    raise BadInput("reason", "Say why, so that whoever asked knows what to do.")
            except BadInput as bad:
                await ack(response_action="errors", errors={"reason": str(bad)})
                return
            async with asyncio.timeout(ACK_SECONDS):
                voter = await people.identify(form.user)
                verdict = await approvals.vote(form.origin.request_id, voter, "reject", reason)
            await ack()
            await reply(told(verdict, form.user))
