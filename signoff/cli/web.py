"""`web`."""

import signal
import socket
from typing import Annotated

import structlog
import typer
import uvicorn

from signoff import logs
from signoff.cli.invocation import Local, run
from signoff.cli.services import loop_for, read_setup
from signoff.server import STOP_SECONDS, Web, open_web
from signoff.wiring import Setup
from signoff.workflow.errors import ConfigError

log = structlog.get_logger()

# A proxy must be the one to close an idle connection, or it may send a click down one that is
# closing. Heroku's router keeps them for 90 s.
KEEP_ALIVE_SECONDS = 120


def web(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: PORT.")] = None,
    local: Local = False,
) -> None:
    logs.configure()
    setup = run(read_setup(may_be_local=local))
    run(_serve(setup, host, port), loop_for(setup))


async def _serve(setup: Setup, host: str, port: int | None) -> None:
    async with open_web(setup) as app:
        with _listen(host, setup.env.port if port is None else port) as listener:
            config = uvicorn.Config(
                app,
                lifespan="off",
                http="h11",  # which limits the size of headers
                ws="none",
                log_config=None,
                access_log=False,
                timeout_keep_alive=KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=STOP_SECONDS,
            )
            server = _Server(config, app)
            # uvicorn raises its signal again when it has stopped, which would cut short our part.
            for stop in (signal.SIGINT, signal.SIGTERM):
                signal.signal(stop, server.handle_exit)
            log.info("web_ready", host=host, port=listener.getsockname()[1])
            await server.serve([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, app: Web) -> None:
        super().__init__(config)
        self._stopping = app.stopping

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # uvicorn waits for every response to end, and an event stream may last for days.
        self._stopping.set()
        await super().shutdown(sockets)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise ConfigError(f"web cannot listen on {host}:{port}: {error.strerror}.") from None
    # asyncio does not set it on a socket made this way, and each answer would then wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
