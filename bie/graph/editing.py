"""Edits that take several steps, as gestures on the canvas do."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from bie.core.errors import BieError
from bie.core.model import Ref
from bie.core.node import Node
from bie.graph import layout
from bie.graph.document import Graph, Position, Wire, every_source, free_name, numbered


def fragment(graph: Graph, names: Collection[str], labels: Collection[int] = ()) -> Graph:
    """Some nodes with the wires among them, and some frames and notes."""
    part = graph.remove(*(name for name in graph.nodes if name not in names))
    nodes = {name: replace(entry, outcome=None) for name, entry in part.nodes.items()}
    return Graph(nodes, labels=tuple(graph.labels[index] for index in sorted(labels)))


def pasted(graph: Graph, part: Graph, corner: Position) -> tuple[Graph, dict[str, str]]:
    """The graph with `part` added from `corner` on, and the names that its nodes were given."""
    part, taken, names = layout.laid_out(part), set(graph.nodes), {}
    for name in part.nodes:
        names[name] = numbered(re.sub(r"(?<=\S)_\d+$", "", name), taken) if name in taken else name
        taken.add(names[name])
    left, top, right, bottom = layout.extent(part)
    x, y = layout.free_area(graph, right - left, bottom - top, corner) if part.nodes else corner
    part = moved(part.mapped(names), x - left, y - top)
    nodes = {name: replace(entry, identity=object()) for name, entry in part.nodes.items()}
    whole = replace(graph, nodes={**graph.nodes, **nodes}, labels=graph.labels + part.labels)
    return whole.checked(), names


def fed_alike(graph: Graph, copies: Mapping[str, str]) -> Graph:
    """Gives each copy its original's inputs, or the copies of those."""
    for original, copy in copies.items():
        inputs = graph[original].inputs.items()
        graph = graph.changed(
            copy, inputs={port: tuple(copies.get(s, s) for s in own) for port, own in inputs}
        )
    return graph


def moved(graph: Graph, right: float, down: float, names: Collection[str] | None = None) -> Graph:
    """The graph with some nodes moved, or else all of it."""
    nodes = {
        name: replace(entry, position=(entry.position[0] + right, entry.position[1] + down))
        for name, entry in graph.nodes.items()
        if entry.position and (names is None or name in names)
    }
    labels = tuple(own._replace(x=own.x + right, y=own.y + down) for own in graph.labels)
    return replace(
        graph, nodes={**graph.nodes, **nodes}, labels=labels if names is None else graph.labels
    )


def port_between(graph: Graph, kind: type[Node], wire: Wire) -> str | None:
    """The input by which a node of this kind would sit on a wire, if it can."""
    if not issubclass(kind.output, graph.port(wire.target, wire.port).accepts):
        return None
    fitting = [key for key, port in kind.ports.items() if graph[wire.source].suits(port)]
    return min(fitting, key=lambda key: not kind.ports[key].gradient, default=None)


def inserted(graph: Graph, name: str, wire: Wire) -> Graph:
    """The graph with a node on a wire. What follows it moves right to make room."""
    if (port := port_between(graph, graph[name].kind, wire)) is None:
        raise BieError(f"'{name}' does not fit between '{wire.source}' and '{wire.target}'.")
    graph = graph.disconnect(wire).connect(Wire(wire.source, name, port))
    graph = graph.connect(wire._replace(source=name))
    source, own, target = (graph[n].position for n in (wire.source, name, wire.target))
    if source and own and target and source[0] < target[0]:
        x = max(own[0], source[0] + layout.COLUMN)
        later = [n for n, e in graph.nodes.items() if e.position and e.position[0] >= target[0]]
        graph = moved(graph, max(0.0, x + layout.COLUMN - target[0]), 0, later)
        graph = graph.changed(name, position=(x, own[1]))
    return graph


def freed(graph: Graph, ref: Ref) -> Graph:
    """The graph with a setting varied by the last optimizer that it can affect."""
    fed = graph.downstream([ref.node], every_source)
    if not (optimizers := graph.optimizers()):
        raise BieError("Add an Optimizer first: it is what varies a setting.")
    return graph.vary(([name for name in optimizers if name in fed] or optimizers)[-1], ref)


def held(graph: Graph, ref: Ref) -> Graph:
    for name in [name for name, entry in graph.nodes.items() if ref in entry.vary]:
        graph = graph.hold(name, ref)
    return graph


def fed_by(graph: Graph, ref: Ref, source: str) -> Graph:
    return held(graph, ref).set(ref, None).connect(Wire(source, *ref))


def through_parameter(
    graph: Graph, ref: Ref, parameter: type[Node], value: float | None
) -> tuple[Graph, str]:
    """The graph with a number moved to a node of its own, and that node's name.

    The solvers that varied the number vary that node instead.
    """
    name = numbered(ref.setting, graph.nodes) if ref.setting != "value" else None
    name = name or free_name(parameter, graph.nodes)
    x, y = graph[ref.node].position or (0.0, 0.0)
    solvers = [solver for solver, entry in graph.nodes.items() if ref in entry.vary]
    graph = graph.add(name, parameter, layout.free_place(graph, parameter, (x - layout.COLUMN, y)))
    graph = fed_by(graph.set(Ref(name, "value"), value), ref, name)
    for solver in solvers:
        graph = graph.vary(solver, Ref(name, "value"))
    return graph, name


def with_results(now: Graph, before: Graph, after: Graph) -> Graph:
    """`now` with what a run found between `before` and `after`. Edits made meanwhile stand."""
    old_names = {e.identity: name for name, e in after.nodes.items() if name in before.nodes}
    kept = {old_names[e.identity]: name for name, e in now.nodes.items() if e.identity in old_names}
    renames = {old: name for old, name in kept.items() if old != name}
    for old, name in kept.items():
        was, solved, entry = before[old], after[old], now[name]
        if solved.outcome and solved.outcome is not was.outcome:
            now = now.changed(name, outcome=solved.outcome.renamed(renames))
        if solved.fitted is not was.fitted:
            untouched = {
                key: fitted
                for key, fitted in solved.fitted.items()
                if entry.settings.get(key) is was.settings.get(key)
            }
            now = now.changed(name, fitted={**entry.fitted, **untouched})
    return now
