"""Every node type and example that is installed."""

import warnings
from functools import cache
from importlib.metadata import entry_points
from importlib.resources import files
from pathlib import Path
from types import ModuleType

from bie import nodes
from bie.core.node import Node


@cache
def plugins() -> list[ModuleType]:
    """The modules that `bie.plugins` entry points name."""
    modules = []
    for plugin in entry_points(group="bie.plugins"):
        try:
            modules.append(plugin.load())
        except Exception as error:
            warnings.warn(f"The plug-in '{plugin.name}' failed to load: {error}", stacklevel=1)
    return modules


@cache
def node_types() -> dict[str, type[Node]]:
    found: dict[str, type[Node]] = {}
    for module in (nodes, *plugins()):
        found = declared_in(module) | found
    return dict(sorted(found.items()))


def declared_in(module: ModuleType) -> dict[str, type[Node]]:
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    return {kind.id: kind for kind in classes if issubclass(kind, Node) and vars(kind).get("id")}


def examples() -> dict[str, Path]:
    """The shipped graphs, and those in the `examples` folder of each plug-in package."""
    folders = [Path(root, "examples") for own in plugins() for root in getattr(own, "__path__", ())]
    folders.append(Path(str(files("bie.examples"))))
    return dict(sorted({p.stem: p for folder in folders for p in folder.glob("*.bie")}.items()))
