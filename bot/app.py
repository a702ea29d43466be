"""The Bolt app, without its listeners."""

import structlog
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from signoff.workflow.redaction import describe

log = structlog.get_logger()


def create_app(slack: AsyncWebClient, signing_secret: str) -> AsyncApp:
    # Bolt's own authorisation calls auth.test inside the first click, and if that fails it
    # answers 200 without running the listener, which loses the click.
    async def authorize(enterprise_id: str | None, team_id: str | None) -> AuthorizeResult:
        return AuthorizeResult(enterprise_id=enterprise_id, team_id=team_id, bot_token=slack.token)

    app = AsyncApp(
        name="signoff",
        signing_secret=signing_secret,
        authorize=authorize,
        # The deletion of a card counts, to Bolt, as an event of our own making.
        ignoring_self_events_enabled=False,
    )

    @app.error
    async def log_fault(error: Exception) -> None:
        # Bolt's default handler logs the whole payload, with its typed text.
        log.error("listener_failed", fault=describe(error), exc_info=error)

    return app
