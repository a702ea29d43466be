"""Spans, if a process has set up a tracer. Without one this costs nothing, not even an import."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol


class Tracer(Protocol):
    def span(
        self, name: str, parent: str | None, ids: dict[str, str]
    ) -> AbstractContextManager[None]: ...

    def traceparent(self) -> str | None: ...


class _NoTracer:
    @contextmanager
    def span(self, name: str, parent: str | None, ids: dict[str, str]) -> Iterator[None]:
        yield

    def traceparent(self) -> None:
        return None


_tracer: Tracer = _NoTracer()


def use(tracer: Tracer) -> None:
    global _tracer
    _tracer = tracer


def span(name: str, parent: str | None = None, **ids: str | None) -> AbstractContextManager[None]:
    """`parent` is a stored `traceparent()`, which is how a trace crosses from web to worker."""
    return _tracer.span(name, parent, {kind: id for kind, id in ids.items() if id})


def traceparent() -> str | None:
    return _tracer.traceparent()
