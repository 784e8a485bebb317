"""What the window draws from the installed examples: their cards, and which wires are usual."""

from collections import Counter
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from bie import catalog
from bie.core.errors import BieError
from bie.core.node import Node
from bie.graph import file
from bie.graph.document import Graph

PICTURES = Path(str(files("bie.resources"))) / "pictures"


@cache
def graphs() -> dict[str, Graph]:
    found = {}
    for name, path in catalog.examples().items():
        with suppress(BieError):
            found[name] = file.load(path, catalog.node_types())
    return found


def title(name: str) -> str:
    return name.replace("_", " ").replace("figure", "figure ").capitalize()


def headline(name: str) -> str:
    return graphs().get(name, Graph()).notes.partition("\n")[0]


def picture(name: str) -> Path | None:
    """One that lies beside the example's graph, or else a shipped one."""
    places = catalog.examples()[name].with_suffix(".png"), PICTURES / f"{name}.png"
    return next((place for place in places if place.is_file()), None)


@cache
def wire_counts() -> Counter[tuple[type[Node], type[Node], str]]:
    """How often one kind of node feeds an input of another."""
    return Counter(
        (graph[source].kind, graph[target].kind, port)
        for graph in graphs().values()
        for source, target, port in graph.wires()
    )
