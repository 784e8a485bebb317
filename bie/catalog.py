"""Every node type and example that is installed: built in, by entry point, or dropped in."""

import inspect
import os
import sys
import warnings
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module
from importlib.metadata import entry_points
from importlib.resources import files
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from bie import nodes
from bie.core.node import Node, Solver

_FOLDER_PACKAGE = "bie_plugins"
"""Holds the modules in the user's folder, so that none of them hides a library of its name."""


class PluginWarning(UserWarning):
    """A plug-in, or one of its nodes, was left out."""


class _Installed(NamedTuple):
    modules: list[ModuleType]
    kinds: dict[str, type[Node]]
    problems: list[str]


def plugin_folder() -> Path:
    """Where a user drops a Python file of nodes, or a graph to serve as a template."""
    return Path(os.environ.get("BIE_PLUGINS") or "~/.bie/plugins").expanduser().absolute()


def _sources() -> dict[str, Callable[[], object]]:
    sys.modules[_FOLDER_PACKAGE] = package = ModuleType(_FOLDER_PACKAGE)
    package.__path__ = [str(folder := plugin_folder())]
    dropped = [path for path in sorted(folder.glob("*.py")) if path.name[0] not in "._"]
    return {
        **{f"'{own.name}' ({own.value})": own.load for own in entry_points(group="bie.plugins")},
        **{str(own): partial(import_module, f"{_FOLDER_PACKAGE}.{own.stem}") for own in dropped},
    }


@cache
def _installed() -> _Installed:
    found = _Installed([], declared_in(nodes), [])
    for name, load in _sources().items():
        try:
            if not isinstance(module := load(), ModuleType):
                raise TypeError("its entry point must name a module")
        except (Exception, SystemExit) as error:
            reason = f"{type(error).__name__}: {error}"
            found.problems.append(f"The plug-in {name} failed to load. {reason}")
            continue
        found.modules.append(module)
        for id, kind in declared_in(module).items():
            if fault := _fault(kind, found.kinds.get(id, kind)):
                found.problems.append(f"The plug-in {name} has a faulty node, '{id}': {fault}.")
            else:
                found.kinds[id] = kind
    for problem in found.problems:
        warnings.warn(problem, PluginWarning, stacklevel=1)
    return found


def _fault(kind: type[Node], holder: type[Node]) -> str | None:
    if holder is not kind:
        return f"{holder.__module__} has that id already"
    if not isinstance(kind.id, str) or "." not in kind.id.strip("."):
        return "its id must be a group and a name, such as lab.vignette"
    if not isinstance(getattr(kind, "output", None), type):
        return "it needs an output type"
    if issubclass(kind, Solver):
        return None if hasattr(kind, "solve") else "it needs a static method solve"
    try:
        inspect.signature(kind.evaluate).bind(**kind.fields)
    except (AttributeError, TypeError):
        return f"it needs a static method evaluate({', '.join(kind.fields)})"
    return None


def plugins() -> list[ModuleType]:
    return _installed().modules


def problems() -> list[str]:
    """Why any plug-ins or nodes were left out. Graphs that use them open with placeholders."""
    return _installed().problems


@cache
def node_types() -> dict[str, type[Node]]:
    return dict(sorted(_installed().kinds.items()))


def versions(kinds: Iterable[type[Node]]) -> dict[str, str]:
    """Of the installed packages that these node types come from."""
    packages = {kind.__module__.partition(".")[0] for kind in kinds} - {"bie"}
    points = entry_points(group="bie.plugins") if packages else ()
    used = [own.dist for own in points if own.module.partition(".")[0] in packages]
    return {dist.name: dist.version for dist in used if dist}


def declared_in(module: ModuleType) -> dict[str, type[Node]]:
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    return {kind.id: kind for kind in classes if issubclass(kind, Node) and vars(kind).get("id")}


def examples() -> dict[str, Path]:
    """The graphs in the user's folder, in plug-in packages' `examples` folders, and shipped."""
    folders = [Path(root, "examples") for own in plugins() for root in getattr(own, "__path__", ())]
    folders = [plugin_folder(), *folders, Path(str(files("bie.examples")))]
    return dict(sorted({p.stem: p for folder in folders for p in folder.glob("*.bie")}.items()))
