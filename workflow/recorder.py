"""The SQL that LangGraph's saver would run, kept so that it can travel with ours."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from langgraph.checkpoint.base import CheckpointTuple, copy_checkpoint
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.serde.base import SerializerProtocol
from psycopg.rows import DictRow

from signoff.store.pipeline import Params, Statement


class Recorder(PostgresSaver):
    """For `put` and `put_writes`, which read nothing back. It is its own cursor."""

    def __init__(self, serializer: SerializerProtocol) -> None:
        super().__init__(None, serde=serializer)  # type: ignore[arg-type]
        self._recorded: list[Statement] = []

    def take(self) -> list[Statement]:
        taken, self._recorded = self._recorded, []
        return taken

    def read(self, row: DictRow) -> CheckpointTuple:
        """LangGraph changes the checkpoint that it is given, and the row may be read again."""
        saved = self._load_checkpoint_tuple(row)
        return saved._replace(checkpoint=copy_checkpoint(saved.checkpoint))

    def execute(self, query: str, params: Params) -> None:
        self._recorded.append((query, params))

    def executemany(self, query: str, rows: Iterable[Params]) -> None:
        self._recorded += [(query, params) for params in rows]

    @contextmanager
    def _cursor(self, *, pipeline: bool = False) -> Iterator[Any]:
        yield self
