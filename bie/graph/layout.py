"""Places nodes on the canvas so that wires run left to right."""

from dataclasses import replace

from bie.graph.document import Entry, Graph, every_source

COLUMN = 190.0
_GAP = 28.0


def height(entry: Entry) -> float:
    """About how tall the canvas draws a node."""
    rows = len(entry.kind.ports.keys() | {k for k, s in entry.kind.settings.items() if s.can_vary})
    return 50.0 + 23 * max(rows, 1 + bool(entry.vary))


def laid_out(graph: Graph, everything: bool = False) -> Graph:
    """The graph with a position for each node that has none, or for `everything`."""
    order = graph.upstream(graph.nodes, every_source)
    columns: dict[str, int] = {}
    for name in order:
        columns[name] = 1 + max((columns[s] for s in every_source(graph[name])), default=-1)
    kept = {} if everything else {n: e for n, e in graph.nodes.items() if e.position}
    top = max((e.position[1] + height(e) + _GAP for e in kept.values() if e.position), default=0.0)
    bottoms: dict[int, float] = {}
    nodes = dict(graph.nodes)
    for name in order:
        if name not in kept:
            y = bottoms.get(columns[name], top)
            bottoms[columns[name]] = y + height(graph[name]) + _GAP
            nodes[name] = replace(graph[name], position=(columns[name] * COLUMN, y))
    return replace(graph, nodes=nodes)
