"""The one clock. Rules and queries are given the time; they never ask Postgres for it."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)
