"""`once`: a node's call that changes the world, made once however often the node runs."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, overload

from signoff.workflow import tracing
from signoff.workflow.active import active_run
from signoff.workflow.ask import park
from signoff.workflow.effect_calls import EffectCall, Replay, Wait

Result = TypeVar("Result")


class Once:
    """`await once(decision.id, function, *args)`, or `once.sync(...)` in a sync node.

    A node that runs again gets the stored result. If it stopped in mid-call, a person is asked
    whether the call happened, unless it is declared `idempotent`. Give each effect under one
    decision its own `name`. Outside Signoff, as in a graph's own tests, it just makes the call.
    """

    @overload
    async def __call__(
        self, decision_id: str, function: Callable[..., Awaitable[Result]], /, *args: Any, **kw: Any
    ) -> Result: ...

    @overload
    async def __call__(
        self, decision_id: str, function: Callable[..., Result], /, *args: Any, **kw: Any
    ) -> Result: ...

    async def __call__(
        self,
        decision_id: str,
        function: Callable[..., Any],
        /,
        *args: Any,
        name: str = "once",
        idempotent: bool = False,
        **kwargs: Any,
    ) -> Any:
        if (run := active_run.get()) is None:
            return await _call(function, args, kwargs)
        call = EffectCall(run, decision_id, name, _name_of(function), [args, kwargs], idempotent)
        if (known := await call.begin()) is not None:
            return _instead(known)
        try:
            with tracing.span("once", run=run.id, decision=decision_id):
                result = await _call(function, args, kwargs)
        except BaseException as error:
            await asyncio.shield(call.failed(error))
            raise
        await asyncio.shield(call.done(result))
        return result

    def sync(
        self,
        decision_id: str,
        function: Callable[..., Result],
        /,
        *args: Any,
        name: str = "once",
        idempotent: bool = False,
        **kwargs: Any,
    ) -> Result:
        if inspect.iscoroutinefunction(function):
            raise TypeError(
                "once.sync takes a plain function. For an async one, `await once(...)`."
            )
        if (run := active_run.get()) is None:
            return function(*args, **kwargs)
        call = EffectCall(run, decision_id, name, _name_of(function), [args, kwargs], idempotent)
        if (known := run.wait_for(call.begin)) is not None:
            replayed: Result = _instead(known)
            return replayed
        try:
            with tracing.span("once", run=run.id, decision=decision_id):
                result = function(*args, **kwargs)
        except BaseException as error:
            run.wait_for(call.failed, error)
            raise
        run.wait_for(call.done, result)
        return result


once = Once()


async def _call(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    result = await asyncio.to_thread(function, *args, **kwargs)
    return await result if inspect.isawaitable(result) else result


def _instead(known: Replay | Wait) -> Any:
    if isinstance(known, Wait):
        park(known.why, seconds=known.seconds)
    return known.result


def _name_of(function: Callable[..., Any]) -> str:
    return str(getattr(getattr(function, "func", function), "__name__", "the call"))
