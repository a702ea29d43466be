import asyncio
import inspect


async def eventually(look, holds=bool, within=30):
    """What `look` returns, once `holds` of it. For conditions that announce no change."""
    deadline = asyncio.get_running_loop().time() + within
    while True:
        seen = look()
        seen = await seen if inspect.isawaitable(seen) else seen
        if holds(seen):
            return seen
        assert asyncio.get_running_loop().time() < deadline, f"after {within} s, still: {seen!r}"
        await asyncio.sleep(0.02)
