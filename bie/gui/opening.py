"""What opening a file means: a graph as it was saved, or a template around some data."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import bie
from bie import catalog, templates
from bie.core.display import Exhibit
from bie.core.errors import BieError
from bie.core.model import Ref
from bie.graph.bypass import in_effect
from bie.graph.document import Graph
from bie.results import findings

_HOW_TO_SET_THE_FILE = re.compile(r"Set data\.file.*?simulated\s+data\.\s*", re.DOTALL)


def opened(source: str | Path | None) -> tuple[Graph, Path | None]:
    """The graph, and the file that Save may write to."""
    if source is None:
        return Graph(), None
    path = Path(source).resolve()
    if path.suffix.lower() != ".bie" and (names := templates.suited(path)):
        require_file(path)
        return from_template(names[0], path), None
    graph = bie.load(source)
    return graph, path if path.is_file() and path not in catalog.examples().values() else None


def require_file(path: Path) -> None:
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        raise BieError(f"Cannot read {path}: there is no such file.")


def reading(graph: Graph, node: str, path: Path, settings: Mapping[str, str]) -> Graph:
    """The graph with a loader reading a file, and those of `settings` that it has."""
    for key, value in {templates.DATA.setting: path, **settings}.items():
        if value and key in graph[node].kind.settings:
            graph = graph.set(Ref(node, key), value)
    return graph


def from_template(name: str, path: Path, settings: Mapping[str, str] | None = None) -> Graph:
    """A template reading a file, without the simulation that it fits until it has one."""
    graph = reading(bie.load(catalog.examples()[name]), templates.DATA.node, path, settings or {})
    needed = set(findings.in_use(graph))
    graph = graph.remove(*(node for node in graph.nodes if node not in needed))
    return replace(graph, notes=_HOW_TO_SET_THE_FILE.sub("", graph.notes))


def main_node(graph: Graph, viewed: str | None = None) -> str | None:
    """What shows a graph best: an optimizer, the `viewed` one if it is one, or else a result."""
    graph = in_effect(graph)
    if optimizers := graph.optimizers():
        return viewed if viewed in graph.solvers() else optimizers[-1]
    ends = graph.ends()
    return next(reversed(findings.giving(graph, Exhibit, ends) or ends), None)
