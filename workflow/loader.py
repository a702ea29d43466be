"""Imports what the config names as `./file.py:name` or `package.module:name`."""

import importlib
import sys
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

from signoff.workflow.errors import ConfigError
from signoff.workflow.redaction import describe

if TYPE_CHECKING:
    from langgraph.pregel import Pregel


def load_object(reference: str, folder: Path) -> Any:
    """Paths are relative to `folder`, which is also searched for modules."""
    source, _, name = reference.rpartition(":")
    if not source or not name:
        raise ConfigError(f"{reference!r} should read './file.py:name' or 'package.module:name'.")
    if source.endswith(".py"):
        path = (folder / source).resolve()
        if not path.is_file():
            raise ConfigError(f"{reference!r} names a file that does not exist: {path}.")
        folder, source = path.parent, path.stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        return reduce(getattr, name.split("."), importlib.import_module(source))
    except Exception as error:
        raise ConfigError(f"{reference!r} could not be imported. {describe(error)}") from error


def load_graph(reference: str, folder: Path) -> "Pregel[Any, Any, Any, Any]":
    from langgraph.graph import StateGraph
    from langgraph.pregel import Pregel

    found = load_object(reference, folder)
    graph = found.compile() if isinstance(found, StateGraph) else found
    if not isinstance(graph, Pregel):
        raise ConfigError(f"{reference!r} is a {type(graph).__name__}, not a LangGraph graph.")
    return graph
