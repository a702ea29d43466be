"""The `web` process: takes Slack's requests and the API's, and records them. It advances no run."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from starlette.applications import Starlette
from starlette.routing import BaseRoute, Route

from signoff.api.answers import HANDLERS
from signoff.api.share import Share
from signoff.server.api import open_api
from signoff.server.health import Health
from signoff.server.metrics import Metrics
from signoff.server.slack import STOP_SECONDS, open_slack
from signoff.server.webhooks import stripe_events
from signoff.wiring import POOL_SIZE, Setup, open_services

__all__ = ["STOP_SECONDS", "Web", "open_web"]

# With Slack's own patience and a vote's work, it fits inside Slack's three seconds.
DATABASE_PATIENCE = 2


class Web(Starlette):
    """Whoever serves it sets `stopping` as they begin to stop, which ends the event streams."""

    def __init__(self, routes: list[BaseRoute], stopping: asyncio.Event) -> None:
        super().__init__(routes=routes, exception_handlers=HANDLERS)
        self.stopping = stopping


@asynccontextmanager
async def open_web(setup: Setup) -> AsyncIterator[Web]:
    env, stopping = setup.env, asyncio.Event()
    has_slack = env.slack_bot_token or env.slack_signing_secret or env.slack_app_token
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        services = await enter(open_services(setup, "signoff web", DATABASE_PATIENCE))
        for workflow in setup.config.workflows:
            await workflow.check()
        share = Share(services.db, POOL_SIZE // 2)
        health, metrics = Health(services.db), Metrics(share)

        routes: list[BaseRoute] = [Route("/healthz", health.alive), Route("/readyz", health.ready)]
        if has_slack or not env.signoff_api_token:
            routes += await enter(open_slack(services, health, metrics))
        if services.refunds and (signing := env.stripe_webhook_secret):
            routes.append(stripe_events(services.refunds.reconciler, signing.get_secret_value()))
        if env.signoff_api_token:
            token = env.signoff_api_token.get_secret_value()
            api = await enter(open_api(services, share, stopping))
            routes += [api.mount(token, env.signoff_api_rate_limit), metrics.route(token)]
        yield Web(routes, stopping)
