"""Imports what the config names as `./file.py:name` or `package.module:name`."""

import importlib
import importlib.util
import os
import re
import sys
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from signoff.workflow.errors import ConfigError
from signoff.workflow.redaction import describe


def load_object(reference: str, *folders: Path) -> Any:
    """Paths are relative to the first folder. All of them are searched for modules."""
    source, _, name = reference.rpartition(":")
    if not source or not name:
        raise ConfigError(f"{reference!r} should read './file.py:name' or 'package.module:name'.")
    try:
        for each in reversed(folders):
            _search(each.resolve())
        if source.endswith(".py"):
            folder = folders[0].resolve()
            module = _import_file((folder / source.replace("\\", "/")).resolve(), folder)
        else:
            module = importlib.import_module(source)
        return reduce(getattr, name.split("."), module)
    except ConfigError as error:
        raise ConfigError(f"{reference!r} could not be imported. {error}") from None
    except (Exception, SystemExit) as error:
        raise ConfigError(f"{reference!r} could not be imported. {describe(error)}") from error


def _import_file(path: Path, folder: Path) -> ModuleType:
    if not path.is_file():
        raise ConfigError(f"There is no file {path}.")
    root = path.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root = root.parent
    if (
        root != path.parent
        and path.parent.is_relative_to(folder)
        and not root.is_relative_to(folder)
    ):
        root = folder  # the config's own folder is where imports start, package or not
    _search(root)
    _refuse_twins(root, path)
    # Checkpoints name the module of any class they hold, so a file's name never depends on what
    # else is loaded. Loose files elsewhere get their path as a name, as many are called graph.py.
    name = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    if root == path.parent and (root != folder or name in sys.stdlib_module_names):
        return _import_as("hosted_" + re.sub(r"\W", "_", os.path.relpath(path, folder)), path)
    module = importlib.import_module(name)
    if Path(module.__file__ or "").resolve() != path:
        raise ConfigError(f"The module name {name!r} is taken by {module.__file__}. Rename one.")
    return module


def _import_as(name: str, path: Path) -> ModuleType:
    if name in sys.modules and sys.modules[name].__file__ == str(path):
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


_searched: set[Path] = set()


def _search(folder: Path) -> None:
    if folder not in _searched:
        _searched.add(folder)
        sys.path.insert(0, str(folder))


def _refuse_twins(root: Path, graph: Path) -> None:
    """Python has one module of a name, so the second graph would silently get the first one's."""
    for sibling in root.glob("*.py"):
        loaded = getattr(sys.modules.get(sibling.stem), "__file__", None)
        if sibling != graph and loaded and Path(loaded).parent in _searched - {root}:
            raise ConfigError(
                f"{sibling} and {loaded} would both be the module {sibling.stem!r}. "
                "Rename one, or make each folder a package."
            )
