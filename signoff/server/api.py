"""Joins the API to the use cases, on its own share of the connections."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from signoff.api.answers import ProviderUnavailable
from signoff.api.feed import open_feed
from signoff.api.routes import Api
from signoff.store.database import Database
from signoff.store.records import Actor
from signoff.wiring import Services
from signoff.workflow.errors import Refused
from signoff.workflow.payments import TryLater
from signoff.workflow.runs import Change


@asynccontextmanager
async def open_api(services: Services, db: Database, stopping: asyncio.Event) -> AsyncIterator[Api]:
    refunds = services.refunds and replace(
        services.refunds, desk=replace(services.refunds.desk, db=db)
    )
    ours = replace(services, db=db, runs=replace(services.runs, db=db), refunds=refunds)

    async def start(
        workflow: str, id: str | None, input: Any, by: Actor, thread: str | None
    ) -> Change:
        try:
            return await ours.start(workflow, id, input, by, thread)
        except Refused as refusal:
            # A person is only told to try again; a program needs it in the status.
            if isinstance(refusal.__context__, TryLater):
                raise ProviderUnavailable(str(refusal)) from None
            raise

    async with open_feed(db) as feed:
        yield Api(start, ours.runs, feed, stopping)
