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
def node_types() -> dict[str, type[Node]]:
    """The built-in nodes, and those in each module named by a `bie.plugins` entry point."""
    found = _declared_in(nodes)
    for plugin in entry_points(group="bie.plugins"):
        try:
            found = _declared_in(plugin.load()) | found
        except Exception as error:
            warnings.warn(f"The plug-in '{plugin.name}' failed to load: {error}", stacklevel=1)
    return dict(sorted(found.items()))


def _declared_in(module: ModuleType) -> dict[str, type[Node]]:
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    return {kind.id: kind for kind in classes if issubclass(kind, Node) and vars(kind).get("id")}


def examples() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(str(files("bie.examples"))).glob("*.bie"))}
