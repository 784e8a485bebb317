"""Places nodes on the canvas so that wires run left to right."""

from collections import Counter
from dataclasses import replace

from bie.core.node import Node, Solver
from bie.graph.document import Graph, Position, every_source, own_sources

NODE_WIDTH = 128.0
_COLUMN = NODE_WIDTH + 40
_GAP = 36.0


def left_ports(kind: type[Node]) -> list[str]:
    """The inputs, and the settings that a solver's wire may end on."""
    settings = [name for name, setting in kind.settings.items() if setting.can_vary]
    return list(dict.fromkeys([*kind.ports, *settings]))


def height(kind: type[Node]) -> float:
    return 66.0 + 23 * max(len(left_ports(kind)), 1 + issubclass(kind, Solver))


def laid_out(graph: Graph, everything: bool = False) -> Graph:
    """The graph with a position for each node that has none, or for `everything`."""
    placed = {} if everything else {n: e.position for n, e in graph.nodes.items() if e.position}
    used = {wire.source for wire in graph.wires()}
    main = graph.upstream((n for n in graph.nodes if n not in used), own_sources)
    model = set(graph.upstream(graph.solvers() or main, own_sources))
    # Measures and a template's simulation get a band of their own, clear of the model's wires.
    for band in ([n for n in main if n in model], graph.upstream(graph.nodes, every_source)):
        top = max((y + height(graph[n].kind) + _GAP for n, (_, y) in placed.items()), default=0.0)
        placed |= _arranged(graph, [name for name in band if name not in placed], top, placed)
    return replace(graph, nodes={n: replace(e, position=placed[n]) for n, e in graph.nodes.items()})


def _arranged(
    graph: Graph, names: list[str], top: float, placed: dict[str, Position]
) -> dict[str, Position]:
    members = set(names)
    sources = {n: [s for s in own_sources(graph[n]) if s in members] for n in names}
    columns: dict[str, int] = {}
    for name in names:
        beside = [round(placed[s][0] / _COLUMN) for s in own_sources(graph[name]) if s in placed]
        columns[name] = 1 + max(
            [*beside, *(columns[source] for source in sources[name])], default=-1
        )
    latest: dict[str, int] = {}
    for name in reversed(names):  # side branches move up to what they feed
        columns[name] = latest.get(name, columns[name])
        for source in sources[name]:
            latest[source] = min(latest.get(source, columns[name]), columns[name] - 1)
    fan_out = Counter(source for own in sources.values() for source in own)
    row = max((height(graph[name].kind) for name in names), default=0.0) + _GAP
    filled: Counter[int] = Counter()
    positions = {}
    for name in names:
        while not sources[name] and not fan_out[name] and filled[columns[name]] >= 2:
            columns[name] += 1  # unwired nodes spread sideways
        # A node that feeds many sits low, so that its wires pass under the others.
        index = max(filled[columns[name]], fan_out[name] > 3)
        filled[columns[name]] = index + 1
        positions[name] = (columns[name] * _COLUMN, top + index * row)
    return positions
