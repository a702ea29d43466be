"""The `web` process: takes Slack's requests, and records them. It advances no run."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import structlog
from slack_bolt.adapter.starlette.async_handler import to_async_bolt_request, to_starlette_response
from slack_bolt.async_app import AsyncApp
from slack_sdk.signature import SignatureVerifier
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from signoff.bot import events, refund_form
from signoff.bot.actions import CardActions
from signoff.bot.app import create_app
from signoff.bot.client import SLACK_FAULTS, open_client
from signoff.bot.command import SlashCommand
from signoff.bot.home import HomeTab
from signoff.bot.people import People
from signoff.bot.replies import Replies
from signoff.store.database import DatabaseUnavailable
from signoff.wiring import Setup, open_services
from signoff.workflow.graphs.refund.reconciling import Reconciler

log = structlog.get_logger()

MAX_BODY = 1024 * 1024
MAX_TIMESTAMP = 20  # digits; the SDK overflows on hundreds
# Both fit, with a vote's own work, inside Slack's three seconds.
DATABASE_PATIENCE = 2
SLACK_PATIENCE = 2
STOP_SECONDS = 20


@asynccontextmanager
async def open_web(setup: Setup) -> AsyncIterator[Starlette]:
    token = setup.env.secret("SLACK_BOT_TOKEN", "web cannot answer Slack without it")
    secret = setup.env.secret("SLACK_SIGNING_SECRET", "web cannot verify requests without it")
    async with (
        open_services(setup, "signoff web", DATABASE_PATIENCE) as services,
        open_client(token, setup.env.slack_api_url) as slack,
    ):
        for workflow in setup.config.workflows:
            await workflow.check()
        people = People(slack, patience=SLACK_PATIENCE)
        home = HomeTab(slack, people, services.approvals)
        replies = Replies(slack, home.show)
        # Saves the first click a call. If Slack is down now, that click makes it after all.
        with suppress(*SLACK_FAULTS):
            await asyncio.wait_for(people.installation(), SLACK_PATIENCE)

        bolt, command = create_app(slack, secret), setup.config.file.slack.command
        CardActions(slack, people, replies, services.approvals, services.runs).register(bolt)
        home.register(bolt, replies)
        events.register(bolt, services.db)
        desk = services.refunds.desk if services.refunds else None
        SlashCommand(command, slack, people, replies, services.runs, desk).register(bolt)
        if desk:
            refund_form.register(bolt, slack, people, replies, desk, command)

        routes = [_slack_events(bolt, secret), Route("/healthz", _healthz)]
        if services.refunds and (signing := setup.env.stripe_webhook_secret):
            routes.append(_stripe_events(services.refunds.reconciler, signing.get_secret_value()))
        yield Starlette(routes=routes, exception_handlers={DatabaseUnavailable: _unavailable})
        await replies.finish(STOP_SECONDS)


def _slack_events(bolt: AsyncApp, secret: str) -> Route:
    verifier = SignatureVerifier(secret)

    async def slack_events(request: Request) -> Response:
        if (body := await _bounded_body(request)) is None:
            return JSONResponse({"error": "The body is over the limit of 1 MB."}, 413)
        # Bolt parses a body before it verifies it, and lets some through unsigned.
        dated = len(request.headers.get("x-slack-request-timestamp", "")) <= MAX_TIMESTAMP
        if not (dated and verifier.is_valid_request(body, request.headers)):
            return JSONResponse({"error": "The signature is wrong, or too old."}, 401)
        try:
            parsed = to_async_bolt_request(request, body)
        except (ValueError, TypeError, AttributeError, LookupError):
            return JSONResponse({"error": "The body is not a Slack payload."}, 400)
        return to_starlette_response(await bolt.async_dispatch(parsed))

    return Route("/slack/events", slack_events, methods=["POST"])


def _stripe_events(reconciler: Reconciler, secret: str) -> Route:
    from signoff.workflow.payments.stripe_events import BadEvent, BadSignature, verify_event

    async def stripe_events(request: Request) -> Response:
        if (body := await _bounded_body(request)) is None:
            return JSONResponse({"error": "The body is over the limit of 1 MB."}, 413)
        try:
            event = verify_event(body, request.headers.get("stripe-signature"), secret)
        except BadSignature:
            return JSONResponse({"error": "The signature is wrong, or too old."}, 401)
        except BadEvent:
            return JSONResponse({"error": "The body is not a Stripe event."}, 400)
        if event.charge_id:
            await reconciler.hear(event.id, event.charge_id)
        return JSONResponse({"ok": True})

    return Route("/stripe/events", stripe_events, methods=["POST"])


async def _unavailable(_: Request, __: Exception) -> Response:
    return JSONResponse({"error": "The database is unavailable. Try again."}, 503)


async def _bounded_body(request: Request) -> bytes | None:
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            return None
    return bytes(body)


async def _healthz(_: Request) -> Response:
    return JSONResponse({"ok": True})
