"""Rows as dataclasses. In a query, `{columns}` stands for the dataclass's fields.

Naming the columns, where `*` would be shorter, lets a running process outlive a migration that
adds one.
"""

from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar

from psycopg import AsyncConnection
from psycopg.rows import class_row

Connection = AsyncConnection[Any]
Record = TypeVar("Record")


async def fetch_all(
    conn: Connection, record: type[Record], query: str, params: Mapping[str, Any]
) -> list[Record]:
    async with conn.cursor(row_factory=class_row(record)) as cursor:
        await cursor.execute(query.replace("{columns}", _columns(record)), params)  # type: ignore[arg-type]
        return await cursor.fetchall()


async def fetch_optional(
    conn: Connection, record: type[Record], query: str, params: Mapping[str, Any]
) -> Record | None:
    found = await fetch_all(conn, record, query, params)
    return found[0] if found else None


async def fetch_one(
    conn: Connection, record: type[Record], query: str, params: Mapping[str, Any]
) -> Record:
    (only,) = await fetch_all(conn, record, query, params)
    return only


async def fetch_values(conn: Connection, query: str, params: Mapping[str, Any]) -> list[Any]:
    """The first column of every row."""
    cursor = await conn.execute(query, params)
    return [row[0] for row in await cursor.fetchall()]


async def fetch_value(conn: Connection, query: str, params: Mapping[str, Any]) -> Any:
    """The first column of the first row, or None if there is no row."""
    values = await fetch_values(conn, query, params)
    return values[0] if values else None


@cache
def _columns(record: Any) -> str:
    return ", ".join(field.name for field in fields(record))
