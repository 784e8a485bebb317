"""Places nodes on the canvas so that wires run left to right."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from bie.core.node import Node, Solver
from bie.graph.document import Graph, Label, Position, every_source, own_sources

NODE_WIDTH = 128.0
COLUMN = NODE_WIDTH + 40
_GAP = 36.0
FRAME_TITLE = 34.0
_FRAME_MARGIN = 16.0
Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


def left_ports(kind: type[Node]) -> list[str]:
    """The inputs, and the settings that a solver's wire may end on."""
    settings = [name for name, setting in kind.settings.items() if setting.can_vary]
    return list(dict.fromkeys([*kind.ports, *settings]))


def height(kind: type[Node]) -> float:
    return 66.0 + 23 * max(len(left_ports(kind)), 1 + issubclass(kind, Solver))


def _box(graph: Graph, name: str) -> Box:
    x, y = graph[name].position or (0.0, 0.0)
    return x, y, x + NODE_WIDTH, y + height(graph[name].kind)


def extent(graph: Graph, names: Iterable[str] | None = None) -> Box:
    """The box around some nodes, or else around all that is on the canvas."""
    boxes = [_box(graph, name) for name in (graph.nodes if names is None else names)]
    if names is None:
        boxes += [(x, y, x + width, y + tall) for _, _, x, y, width, tall in graph.labels]
    lefts, tops, rights, bottoms = zip(*boxes or [(0.0, 0.0, 0.0, 0.0)], strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def frame_around(graph: Graph, names: Iterable[str], title: str) -> Label:
    left, top, right, bottom = extent(graph, names)
    x, y = left - _FRAME_MARGIN, top - FRAME_TITLE
    return Label("frame", title, x, y, right + _FRAME_MARGIN - x, bottom + _FRAME_MARGIN - y)


def framed(graph: Graph, frame: Label) -> list[str]:
    """The nodes whose middles lie in a frame."""
    boxes = {name: _box(graph, name) for name in graph.nodes}
    return [
        name
        for name, (left, top, right, bottom) in boxes.items()
        if 0 <= (left + right) / 2 - frame.x <= frame.width
        and 0 <= (top + bottom) / 2 - frame.y <= frame.height
    ]


def free_area(graph: Graph, width: float, tall: float, wanted: Position) -> Position:
    """The first place at or below `wanted` where a box of this size covers no node."""
    (x, y), boxes = wanted, [_box(graph, name) for name in graph.nodes]
    for left, top, right, bottom in sorted(boxes, key=lambda box: box[1]):
        if left - width - 12 < x < right + 12 and top - tall - 12 < y < bottom + 12:
            y = bottom + 20
    return x, y


def free_place(graph: Graph, kind: type[Node], wanted: Position) -> Position:
    return free_area(graph, NODE_WIDTH, height(kind), wanted)


def arranged(graph: Graph) -> Graph:
    """The graph laid out afresh. Frames follow their nodes, and notes line up above."""
    tidy, x, labels = laid_out(graph, everything=True), 0.0, []
    for label in graph.labels:
        if label.kind == "frame" and (names := framed(graph, label)):
            labels.append(frame_around(tidy, names, label.text))
        else:
            labels.append(label._replace(x=x, y=-label.height - FRAME_TITLE - 12))
            x += label.width + 20
    return replace(tidy, labels=tuple(labels))


def laid_out(graph: Graph, everything: bool = False) -> Graph:
    """The graph with a position for each node that has none, or for `everything`."""
    placed = {} if everything else {n: e.position for n, e in graph.nodes.items() if e.position}
    main = graph.upstream(graph.ends(), own_sources)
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
        beside = [round(placed[s][0] / COLUMN) for s in own_sources(graph[name]) if s in placed]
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
        positions[name] = (columns[name] * COLUMN, top + index * row)
    return positions
