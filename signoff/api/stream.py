"""A run's news as server-sent events."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator

from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from signoff.api.feed import News, event_document

# The second tells nginx to pass each event on at once.
_HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


class EventStream(StreamingResponse):
    """Ends with the run, when the client leaves, or when `stopping` is set."""

    def __init__(self, news: AsyncGenerator[News], stopping: asyncio.Event) -> None:
        super().__init__(_frames(news), headers=_HEADERS, media_type="text/event-stream")
        self._news = news
        self._stopping = stopping

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        sending = asyncio.create_task(self._send_frames(send))
        ends = [
            sending,
            asyncio.create_task(self.listen_for_disconnect(receive)),
            asyncio.create_task(self._stopping.wait()),
        ]
        try:
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        finally:
            # Again until it takes: a cancellation can be lost in a database fault.
            while pending := [task for task in ends if task.cancel()]:
                await asyncio.wait(pending, timeout=1)
            await self._news.aclose()
        if not sending.cancelled():
            sending.result()
        await send({"type": "http.response.body", "body": b""})

    async def _send_frames(self, send: Send) -> None:
        async for frame in self.body_iterator:
            await send({"type": "http.response.body", "body": frame, "more_body": True})


async def _frames(all_news: AsyncIterator[News]) -> AsyncIterator[bytes]:
    async for news in all_news:
        frames = [
            f"id: {event.id}\nevent: {event.event}\ndata: {json.dumps(event_document(event))}\n\n"
            for event in news.events
        ]
        if news.end:
            frames.append(f"event: end\ndata: {json.dumps(news.end)}\n\n")
        yield ("".join(frames) or ": keep-alive\n\n").encode()
