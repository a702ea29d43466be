"""The `worker` process: advances runs, draws cards, and sweeps up after crashes."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import count

import procrastinate
import structlog

from signoff.bot.client import open_client
from signoff.bot.delivery import Delivery
from signoff.bot.drafts import Channels
from signoff.bot.people import People
from signoff.heartbeat import beating
from signoff.store import jobs, messages, refunds, requests, runs
from signoff.store.database import DatabaseUnavailable
from signoff.store.jobs import Job
from signoff.wiring import Services, Setup, open_services
from signoff.workflow.deadlines import Deadlines
from signoff.workflow.errors import ConfigError
from signoff.workflow.redaction import describe
from signoff.workflow.runner import Runner
from signoff.workflow.sweep import Overdue, sweep

log = structlog.get_logger()

NODE_THREADS = 512
SLACK_SLOTS = 8
TIMER_SLOTS = 4
SLACK_PATIENCE = 5
SWEEP_SECONDS = 1
SWEEPS_PER_TIDY = 60
# procrastinate can miss a notification that comes during a fetch; it then finds the job by this.
POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Duty:
    job: Job
    look_at: Callable[[str], Awaitable[object]]
    overdue: Overdue
    slots: int


async def work(setup: Setup, stop: asyncio.Event) -> None:
    """Work until `stop` is set, then finish the nodes under way."""
    # Sync nodes share these threads with the checkpointer, so a few that hang must not fill them.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(NODE_THREADS))
    async with AsyncExitStack() as stack:
        name = f"signoff worker {secrets.token_hex(6)}"
        services = await stack.enter_async_context(open_services(setup, name))
        for workflow in services.catalog.values():
            await workflow.check(to_run=True)
        concurrency = setup.env.signoff_concurrency
        run_db = await stack.enter_async_context(services.run_connections(concurrency))
        runner = Runner(services.db, run_db, services.policy, services.catalog)

        deadlines = Deadlines(services.db, services.policy)

        queue = procrastinate.App(connector=procrastinate.PsycopgConnector())
        await stack.enter_async_context(queue.open_async(services.db.pool))
        duties = [
            Duty(Job.ADVANCE, runner.advance, runs.overdue, concurrency),
            Duty(Job.DEADLINES, deadlines.look, requests.overdue, TIMER_SLOTS),
        ]
        if delivery := await _open_delivery(stack, services):
            duties.append(Duty(Job.DRAW, delivery.draw, messages.overdue, SLACK_SLOTS))
        if refunding := services.refunds:
            duties.append(
                Duty(Job.RECONCILE, refunding.reconciler.look, refunds.overdue, TIMER_SLOTS)
            )
        for duty in duties:
            _bind(queue, duty.job, duty.look_at)
        # Apart, so that a Slack outage delays no payment, and a slow graph no card.
        slots = {duty.job.queue: duty.slots for duty in duties}

        # Entered last and so left last, or a long final node would look like a frozen worker's.
        await stack.enter_async_context(beating(setup.database_url, name))
        sweeping = asyncio.create_task(_keep_sweeping(services, duties))
        serving = [asyncio.create_task(_keep_serving(queue, *slot)) for slot in slots.items()]
        log.info("worker_ready", worker=name, slack=delivery is not None)
        await stop.wait()

        runner.drain()
        log.info("worker_stopping", worker=name)
        await _end([sweeping, *serving])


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
    return Delivery(
        services.db,
        slack,
        people,
        services.policy,
        Channels(channel or "", config.file.slack.alerts),
        services.name,
    )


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
                # A listener costs a connection, and timers are in no hurry.
                listen_notify=name != Job.RECONCILE.queue,
            )
        except Exception as fault:
            log.warning("queue_lost", queue=name, fault=describe(fault))
        if _is_ending():
            return
        await asyncio.sleep(POLL_SECONDS)


async def _keep_sweeping(services: Services, duties: list[Duty]) -> None:
    for number in count(1):
        try:
            await sweep(services.db, {duty.job: duty.overdue for duty in duties})
            if number % SWEEPS_PER_TIDY == 0:
                async with services.db.connection() as conn:
                    await jobs.forget_old(conn)
        except Exception as fault:
            log.warning("sweep_failed", fault=describe(fault))
        if _is_ending():
            return
        await asyncio.sleep(SWEEP_SECONDS)


def _is_ending() -> bool:
    """A cancellation that meets a database fault can come out as that fault, or be lost."""
    return bool((this := asyncio.current_task()) and this.cancelling())


async def _end(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
