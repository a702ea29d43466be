"""Clocks and counters that every contender is measured by."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import psutil
import psycopg

Item = TypeVar("Item")

# Refunds before each lap, by when every connection has its plans and every module is loaded.
WARM_UP = 100


@dataclass(frozen=True)
class Lap:
    """Refunds that were all asked for, and then all approved. Costs are for both halves."""

    asked_per_second: float
    approved_per_second: float
    ms_to_payment: float  # the median
    statements: float
    cpu_ms: float
    postgres_cpu_ms: float


async def closed_loop(
    items: Sequence[Item], in_flight: int, work: Callable[[Item], Awaitable[object]]
) -> float:
    """Items per second, when each lane starts its next as its last one ends."""
    waiting, began = iter(items), time.perf_counter()

    async def lane() -> None:
        for item in waiting:
            await work(item)

    await asyncio.gather(*(lane() for _ in range(in_flight)))
    return len(items) / (time.perf_counter() - began)


def percentile(values: Iterable[float], percent: float) -> float:
    """By nearest rank."""
    ordered = sorted(values)
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]


def cpu_seconds(*pids: int) -> float:
    """Of these processes and their children, living or dead."""
    total = 0.0
    for parent in map(psutil.Process, pids):
        for process in (parent, *parent.children()):
            try:
                total += sum(process.cpu_times()[:4])
            except psutil.NoSuchProcess:
                continue
    return total


def meter(url: str, own_cpu: Callable[[], float], postgres: int) -> Callable[[int], list[float]]:
    """Starts now. Told how many refunds there have been, it gives a `Lap`'s costs for each."""

    def read() -> tuple[float, ...]:
        return _statements_so_far(url), 1000 * own_cpu(), 1000 * cpu_seconds(postgres)

    before = read()
    return lambda refunds: [(b - a) / refunds for a, b in zip(before, read(), strict=True)]


def _statements_so_far(url: str) -> int:
    """In this database, from every client. BEGIN and COMMIT count."""
    query = """
        SELECT coalesce(sum(calls), 0) FROM public.pg_stat_statements
        WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
    """
    with psycopg.connect(url) as conn:
        ((count,),) = conn.execute(query)
    return int(count)
