"""The `worker` process: advances runs, draws cards, and sweeps up after crashes."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from itertools import count

import procrastinate
import structlog

from signoff.bot.client import open_client
from signoff.bot.delivery import Delivery
from signoff.bot.people import People
from signoff.store import jobs, workers
from signoff.store.database import Database, DatabaseUnavailable
from signoff.store.jobs import Job
from signoff.wiring import Services, Setup, open_services
from signoff.workflow.errors import ConfigError
from signoff.workflow.redaction import describe
from signoff.workflow.runner import Runner
from signoff.workflow.sweep import sweep

log = structlog.get_logger()

SLACK_SLOTS = 8
SLACK_PATIENCE = 5
SWEEP_SECONDS = 1
SWEEPS_PER_TIDY = 60
# procrastinate can miss a notification that comes during a fetch; it then finds the job by this.
POLL_SECONDS = 0.5


async def work(setup: Setup, stop: asyncio.Event) -> None:
    """Work until `stop` is set, then finish the nodes under way."""
    async with AsyncExitStack() as stack:
        name = f"signoff worker {secrets.token_hex(6)}"
        services = await stack.enter_async_context(open_services(setup, name))
        services.catalog.load_all()
        concurrency = setup.env.signoff_concurrency
        run_db = await stack.enter_async_context(services.run_connections(concurrency))
        runner = Runner(services.db, run_db, setup.config.policy, services.catalog)

        queue = procrastinate.App(connector=procrastinate.PsycopgConnector())
        await stack.enter_async_context(queue.open_async(services.db.pool))
        # Apart, so that a Slack outage delays no payment, and a slow graph no card.
        slots = {Job.ADVANCE.queue: concurrency}
        _bind(queue, Job.ADVANCE, runner.advance)
        if delivery := await _open_delivery(stack, services):
            slots[Job.DRAW.queue] = SLACK_SLOTS
            _bind(queue, Job.DRAW, delivery.draw)

        await _beat(services.db, name)
        sweeping = asyncio.create_task(_keep_sweeping(services, with_slack=delivery is not None))
        serving = [asyncio.create_task(_keep_serving(queue, *slot)) for slot in slots.items()]
        log.info("worker_ready", worker=name, slack=delivery is not None)
        await stop.wait()

        runner.drain()
        await _end(serving)
        # Only now, or a long last node would look like a frozen worker's.
        await _end([sweeping])
        with suppress(DatabaseUnavailable, TimeoutError):
            async with asyncio.timeout(2), services.db.connection() as conn:
                await workers.leave(conn, name)


async def _open_delivery(stack: AsyncExitStack, services: Services) -> Delivery | None:
    env, config = services.setup.env, services.setup.config
    if env.slack_bot_token is None:
        log.warning("no_slack", effect="SLACK_BOT_TOKEN is not set, so this worker posts no cards")
        return None
    channel = config.file.slack.channel
    if channel is None and not all(rule.channel for rule in config.policy.rules):
        raise ConfigError(f"{config.path}: slack.channel is missing, so cards have nowhere to go.")
    client = open_client(env.slack_bot_token.get_secret_value(), env.slack_api_url)
    slack = await stack.enter_async_context(client)
    people = People(slack, patience=SLACK_PATIENCE)
    return Delivery(services.db, slack, people, config.policy, channel or "", services.name)


def _bind(queue: procrastinate.App, job: Job, look_at: Callable[[str], Awaitable[object]]) -> None:
    @queue.task(name=job.task, queue=job.queue)
    async def task(id: str) -> None:
        try:
            await look_at(id)
        except DatabaseUnavailable as fault:
            log.warning("job_put_off", job=job.task, id=id, fault=describe(fault))


async def _keep_serving(queue: procrastinate.App, name: str, concurrency: int) -> None:
    """procrastinate's worker ends when it loses the database, so it is started again."""
    while True:
        try:
            await queue.run_worker_async(
                queues=[name],
                name=name,
                concurrency=concurrency,
                fetch_job_polling_interval=POLL_SECONDS,
                install_signal_handlers=False,
            )
        except Exception as fault:
            log.warning("queue_lost", queue=name, fault=describe(fault))
        if (this := asyncio.current_task()) and this.cancelling():
            return
        await asyncio.sleep(POLL_SECONDS)


async def _keep_sweeping(services: Services, *, with_slack: bool) -> None:
    for number in count(1):
        try:
            await _beat(services.db, services.name)
            await sweep(services.db, with_slack=with_slack)
            if number % SWEEPS_PER_TIDY == 0:
                async with services.db.connection() as conn:
                    await jobs.forget_old(conn)
        except Exception as fault:
            log.warning("sweep_failed", fault=describe(fault))
        await asyncio.sleep(SWEEP_SECONDS)


async def _beat(db: Database, name: str) -> None:
    async with db.connection() as conn:
        await workers.beat(conn, name)


async def _end(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
