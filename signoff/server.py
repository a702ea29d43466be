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

from signoff.bot import actions, refund_form
from signoff.bot.app import create_app
from signoff.bot.client import SLACK_FAULTS, open_client
from signoff.bot.command import SlashCommand
from signoff.bot.people import People
from signoff.bot.replies import Replies
from signoff.wiring import Setup, open_services

log = structlog.get_logger()

MAX_BODY = 1024 * 1024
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
        people, replies = People(slack, patience=SLACK_PATIENCE), Replies(slack)
        # Saves the first click a call. If Slack is down now, that click makes it after all.
        with suppress(*SLACK_FAULTS):
            await asyncio.wait_for(people.installation(), SLACK_PATIENCE)

        bolt, command = create_app(slack, secret), setup.config.file.slack.command
        actions.register(bolt, slack, people, replies, services.approvals)
        SlashCommand(command, slack, people, replies, services.runs, services.desk).register(bolt)
        if services.desk:
            refund_form.register(bolt, slack, people, replies, services.desk, command)

        yield Starlette(routes=[_slack_events(bolt, secret), Route("/healthz", _healthz)])
        await replies.finish(STOP_SECONDS)


def _slack_events(bolt: AsyncApp, secret: str) -> Route:
    verifier = SignatureVerifier(secret)

    async def slack_events(request: Request) -> Response:
        if (body := await _bounded_body(request)) is None:
            return JSONResponse({"error": "The body is over the limit of 1 MB."}, 413)
        # Bolt parses a body before it verifies it, and lets some through unsigned.
        if not verifier.is_valid_request(body, request.headers):
            return JSONResponse({"error": "The signature is wrong, or too old."}, 401)
        try:
            parsed = to_async_bolt_request(request, body)
        except (ValueError, TypeError, AttributeError, LookupError):
            return JSONResponse({"error": "The body is not a Slack payload."}, 400)
        return to_starlette_response(await bolt.async_dispatch(parsed))

    return Route("/slack/events", slack_events, methods=["POST"])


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
