"""Which classes a run's stored values come back as, when LANGGRAPH_STRICT_MSGPACK is set."""

from collections.abc import Iterable
from typing import Any, Self

from langgraph._internal import _serde
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.pregel import Pregel


class RunSerializer(JsonPlusSerializer):
    """One serves a turn's checkpoints and its `once` results, so both give back the same types."""

    def allow_classes_of(self, graph: Pregel[Any, Any, Any, Any]) -> None:
        """A graph's `copy` forgets them. After `with_config`, only its channels still know."""
        if _serde.STRICT_MSGPACK_ENABLED:  # type: ignore[attr-defined]
            self.with_msgpack_allowlist(
                graph._serde_allowlist or _serde.build_serde_allowlist(channels=graph.channels)
            )

    def with_msgpack_allowlist(self, extra_allowlist: Iterable[tuple[str, ...] | type]) -> Self:
        """In place. Given a new one for a subgraph, LangGraph would clone the turn's saver too."""
        vars(self).update(vars(super().with_msgpack_allowlist(extra_allowlist)))
        return self
