"""Signed requests from Slack to the app, with three seconds to answer."""

import asyncio
import hashlib
import hmac
import io
import itertools
import secrets
import time
from collections.abc import Mapping

import aiohttp

from signoff.demo.slack.records import Ack

ACK_SECONDS = 3
FORM = "application/x-www-form-urlencoded"


class Sender:
    def __init__(self) -> None:
        self.secret = secrets.token_hex(16)
        self.urls: list[str] = []
        self._turn = itertools.count()

    async def send(
        self,
        body: bytes,
        *,
        content_type: str = FORM,
        timestamp: float | str | None = None,
        secret: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Ack:
        if not self.urls:
            return Ack()
        url = self.urls[next(self._turn) % len(self.urls)]
        if not isinstance(timestamp, str):
            timestamp = str(int(time.time() if timestamp is None else timestamp))
        key = (self.secret if secret is None else secret).encode()
        signature = hmac.new(key, f"v0:{timestamp}:".encode() + body, hashlib.sha256).hexdigest()
        signed = {
            "Content-Type": content_type,
            "X-Slack-Request-Timestamp": timestamp,
            "X-Slack-Signature": f"v0={signature}",
            **(headers or {}),
        }
        clock = asyncio.get_running_loop().time
        started = clock()
        try:
            # A connection of its own each time: a kept one may lead to a process since killed.
            async with (
                asyncio.timeout(ACK_SECONDS),
                aiohttp.request("POST", url, data=_payload(body), headers=signed) as response,
            ):
                text = await response.text(errors="replace")
        except (TimeoutError, aiohttp.ClientError):
            return Ack(seconds=clock() - started)
        no_retry = response.headers.get("x-slack-no-retry") == "1"
        return Ack(response.status, text, clock() - started, no_retry)


def _payload(body: bytes) -> io.BytesIO:
    # aiohttp warns about large bodies given as bytes, and tests do send oversized ones.
    return io.BytesIO(body)
