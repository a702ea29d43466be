"""The one place where the parts are put together."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from signoff.settings.config import Config
from signoff.settings.environment import Environment
from signoff.store.database import Database
from signoff.store.records import Actor
from signoff.workflow.approvals import Approvals
from signoff.workflow.catalog import Catalog, Workflow
from signoff.workflow.errors import ConfigError
from signoff.workflow.graphs.refund import refund_workflow
from signoff.workflow.graphs.refund.desk import RefundDesk
from signoff.workflow.graphs.refund.question import REFUND
from signoff.workflow.loader import load_graph
from signoff.workflow.payments import Provider
from signoff.workflow.payments.gateway import Gateway
from signoff.workflow.payments.simulated import SimulatedProvider
from signoff.workflow.runs import Change, Runs

# With a worker's pool for runs and its two listeners, one web and one worker stay within 20.
POOL_SIZE = 4
SIMULATED_POOL_SIZE = 2


@dataclass(frozen=True)
class Setup:
    """What a process is told before it starts."""

    env: Environment
    config: Config
    database_url: str


@dataclass(frozen=True)
class Services:
    setup: Setup
    name: str
    db: Database
    catalog: Catalog
    runs: Runs
    approvals: Approvals
    desk: RefundDesk | None

    async def start(self, workflow: str, id: str | None, input: Any, by: Actor) -> Change:
        """Start any workflow. A refund is first checked against its order."""
        if workflow != REFUND:
            return await self.runs.start(workflow, id, input, by)
        if self.desk is None:
            raise ConfigError(f"{self.setup.config.path} has no [payments], so it has no refunds.")
        asked = await self.desk.submit_json(input, by, id)
        return Change(asked.run, asked.is_new)

    def run_connections(self, size: int) -> Database:
        """A pool apart, since an advance keeps its connection for as long as its nodes run."""
        return Database(self.setup.database_url, name=self.name, size=size)


@asynccontextmanager
async def open_services(setup: Setup, name: str, patience: float = 30) -> AsyncIterator[Services]:
    config, policy = setup.config, setup.config.policy
    async with AsyncExitStack() as stack:
        db = Database(setup.database_url, name=name, size=POOL_SIZE, patience=patience)
        await stack.enter_async_context(db)
        workflows = [
            Workflow(name, partial(load_graph, table.graph, config.folder))
            for name, table in config.file.workflows.items()
        ]
        desk = None
        if payments := config.file.payments:
            provider = await _open_provider(stack, setup, payments.provider)
            gateway = Gateway(provider, payments.timeout)
            workflows.append(refund_workflow(gateway))
            desk = RefundDesk(db, policy, gateway)
        catalog = Catalog(workflows)
        runs = Runs(db, policy, catalog)
        yield Services(setup, name, db, catalog, runs, Approvals(db, policy), desk)


@asynccontextmanager
async def open_simulated(database_url: str) -> AsyncIterator[SimulatedProvider]:
    async with Database(database_url, name="signoff simulated", size=SIMULATED_POOL_SIZE) as db:
        yield SimulatedProvider(db)


async def _open_provider(stack: AsyncExitStack, setup: Setup, name: str) -> Provider:
    if name == "simulated":
        return await stack.enter_async_context(open_simulated(setup.database_url))
    raise ConfigError(f'{setup.config.path}: payments.provider: {name!r} should be "simulated".')
