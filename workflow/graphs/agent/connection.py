"""One connection to an MCP server, which any task may use and close."""

import asyncio
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from typing import TextIO

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from signoff.workflow.graphs.agent.context import ServerTable
from signoff.workflow.graphs.agent.secrecy import filled, hidden, hide_in_log

log = logging.getLogger(__name__)

for _name in ("client", "mcp.client.stdio", "mcp.client.streamable_http", "httpx2"):
    logging.getLogger(_name).addFilter(hide_in_log)


class Connection:
    """The SDK's client must be left by the task that entered it, and each node is a new task."""

    def __init__(self, name: str, table: ServerTable) -> None:
        self._name = name
        self._table = table
        # The SDK turns an HTTP error into a JSON-RPC one, as if the tool itself had answered.
        self.http_error: httpx2.Response | None = None
        self._client: Client | None = None
        self._error: Exception = ConnectionError("the connection has closed")
        self._settled = asyncio.Event()
        self._closing = asyncio.Event()
        self._opening = anyio.CancelScope()
        self._holding = asyncio.create_task(self._hold())

    async def client(self) -> Client:
        await self._settled.wait()
        if self._client is None:
            raise self._error
        return self._client

    async def close(self) -> None:
        self._closing.set()
        if not self._settled.is_set():
            self._opening.cancel()
        await asyncio.shield(self._holding)

    async def _hold(self) -> None:
        try:
            with self._opening:
                async with AsyncExitStack() as stack:
                    self._client = await self._open(stack)
                    self._settled.set()
                    await self._closing.wait()
        except Exception as error:
            self._error = error
        finally:
            self._client = None
            self._settled.set()

    async def _open(self, stack: AsyncExitStack) -> Client:
        table = self._table
        if table.url:
            http = httpx2.AsyncClient(
                headers=filled(table.headers),
                timeout=table.timeout_seconds,
                event_hooks={"response": [self._note]},
            )
            stack.push_async_callback(_close, http)
            transport = streamable_http_client(
                filled(table.url), http_client=http, keep_open_on_network_error=True
            )
        else:
            program = StdioServerParameters(
                command=table.program or str(table.command),
                args=filled(table.args),
                env=filled(table.env),
                cwd=table.folder,
            )
            transport = stdio_client(program, stack.enter_context(_to_the_log(self._name)))
        # Checking a result's shape could only turn a call that was made into a failure.
        client = Client(transport, cache=None, validate_tool_results=False)
        return await stack.enter_async_context(client)

    async def _note(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.http_error = response if response.is_error else None


async def _close(http: httpx2.AsyncClient) -> None:
    # Once cancelled, it would leave its sockets open.
    with anyio.CancelScope(shield=True):
        await http.aclose()


@contextmanager
def _to_the_log(name: str) -> Iterator[TextIO]:
    """For a server's standard error, where it may print the secrets that it was given."""
    reading, writing = os.pipe()

    def copy() -> None:
        with os.fdopen(reading, errors="replace") as lines:
            for line in lines:
                log.info("%s: %s", name, hidden(line.rstrip()))

    threading.Thread(target=copy, daemon=True).start()
    with os.fdopen(writing, "w") as stream:
        yield stream
