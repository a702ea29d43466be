"""The one way to a provider: every call is bounded in time, and a failed read has one name."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import timedelta

from signoff.workflow.payments.provider import Order, Provider, Receipt, TryLater, UnknownOrder
from signoff.workflow.redaction import describe, printable


@dataclass(frozen=True)
class Gateway:
    provider: Provider
    timeout: timedelta

    async def read_order(self, name: str) -> Order:
        async with self._reading():
            order = await self.provider.read_order(name)
        return replace(order, customer=printable(order.customer), name=order.name or order.id)

    async def find_refund(self, order_id: str, key: str) -> Receipt | None:
        async with self._reading():
            return await self.provider.find_refund(order_id, key)

    @asynccontextmanager
    async def _reading(self) -> AsyncIterator[None]:
        """A read changes nothing, so whatever went wrong, it is safe to try later."""
        seconds = self.timeout.total_seconds()
        try:
            async with asyncio.timeout(seconds):
                yield
        except (UnknownOrder, TryLater):
            raise
        except TimeoutError as fault:
            raise TryLater(f"The payment provider did not answer in {seconds:g} s.") from fault
        except Exception as fault:
            raise TryLater(f"The payment provider is unavailable ({describe(fault)}).") from fault
