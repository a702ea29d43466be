"""Everything that the demo runs on, put together and taken down again."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from signoff.bot.manifest import manifest
from signoff.demo import sample
from signoff.demo.processes import Process
from signoff.demo.slack import SlackStandIn
from signoff.store.database import connect
from signoff.store.migrate import migrate
from signoff.wiring import open_simulated
from signoff.workflow.payments.simulated import SimulatedProvider
from signoff.workflow.views import RunView, find_run, view_run

EVENTS_URL = "http://127.0.0.1:{port}/slack/events"


@dataclass(frozen=True)
class Stage:
    database_url: str
    slack: SlackStandIn
    provider: SimulatedProvider
    web: Process
    worker: Process

    @property
    def processes(self) -> dict[str, Process]:
        return {process.verb: process for process in (self.web, self.worker)}

    async def start(self, process: Process) -> None:
        ready = await process.start()
        if process is self.web:
            self.slack.app_urls = [EVENTS_URL.format(port=ready["port"])]

    async def start_all(self) -> None:
        await asyncio.gather(*map(self.start, self.processes.values()))

    def kill(self, process: Process) -> int | None:
        if process is self.web:
            # Its port is now free for any other program to take.
            self.slack.app_urls = []
        return process.kill()

    async def stored(self, run_id: str) -> RunView:
        """The run as Postgres has it."""
        async with await connect(self.database_url) as conn:
            return await view_run(conn, await find_run(conn, run_id))


@asynccontextmanager
async def open_stage(database_url: str) -> AsyncIterator[Stage]:
    """The sample shop in this database, with neither process started yet."""
    async with await connect(database_url) as conn:
        await migrate(conn)
    async with AsyncExitStack() as stack:
        provider = await stack.enter_async_context(open_simulated(database_url))
        for order in sample.ORDERS:
            await provider.set_order(order.id, order.total, order.customer)

        # The manifest needs some URL to be in HTTP mode. The true port is known once web is up.
        app = manifest(sample.COMMAND, EVENTS_URL.format(port=0))
        people = [character.person for character in sample.CAST]
        slack = await stack.enter_async_context(SlackStandIn(app, people, sample.CHANNELS))

        folder = Path(stack.enter_context(TemporaryDirectory(prefix="signoff-demo-")))
        (folder / "signoff.toml").write_text(sample.CONFIG, encoding="utf-8")
        settings = {**slack.env, "DATABASE_URL": database_url, "PORT": "0"}
        web, worker = Process("web", folder, settings), Process("worker", folder, settings)
        stack.callback(web.kill)
        stack.callback(worker.kill)
        yield Stage(database_url, slack, provider, web, worker)
