"""Puts a newly drawn outline into a graph, and takes one out again."""

from collections.abc import Sequence
from dataclasses import replace

from bie import nodes
from bie.core.curves import Polygons
from bie.core.errors import BieError
from bie.core.model import Ref
from bie.core.node import Node
from bie.core.scan import Sinogram
from bie.graph.document import Graph, Wire, free_name
from bie.graph.layout import free_place
from bie.gui.editor.figure import Figure
from bie.gui.editor.free_form import PolygonFigure


def as_node(graph: Graph, sketch: Figure, beside: str | None) -> tuple[Graph, str]:
    """The graph with a new node for the sketch, and its name."""
    graph, name = _added(graph, sketch.kind, beside)
    return replace(sketch, name=name).applied(graph), name


def as_start(graph: Graph, sketch: Figure, old: str) -> Graph:
    """With the sketch in the place of a node."""
    graph, name = as_node(graph, sketch, old)
    return _rewired(graph, old, name).changed(name, position=graph[old].position).remove(old)


def as_outline(graph: Graph, sketch: Figure, figure: Figure) -> Graph:
    """One more outline for a figure. Inside another, it is a hole."""
    sketch = sketch.moved(~sketch.nothing, figure.from_picture)
    if isinstance(figure, PolygonFigure):
        return figure.joined_by(sketch).applied(graph)
    graph, name = as_node(graph, sketch, figure.name)
    for solver in graph.solvers():
        if any(ref.node == figure.name for ref in graph[solver].vary):
            for ref in graph.variables(name):
                graph = graph.vary(solver, ref)
    users = [wire.target for wire in graph.wires() if wire.source == figure.name]
    both = next((user for user in users if graph[user].kind is nodes.Combine), None)
    if both is None:
        kinds = [nodes.Combine, *[nodes.ToPolygon] * issubclass(figure.kind.output, Polygons)]
        graph, both = _spliced(graph, figure.name, kinds)
    return graph.connect(Wire(name, both, "curves"))


def as_mask(
    graph: Graph, sketch: Figure, selected: str, data: Sequence[str], figures: Sequence[Figure]
) -> Graph:
    """Drop or keep the data inside the sketch. `data` are the nodes that they come through."""
    if not data:
        raise BieError("Masks are drawn on measured images. Click the node that loads yours.")
    if issubclass(graph[data[0]].kind.output, Sinogram):
        raise BieError("A sinogram cannot take a drawn mask. Make its bad bins NaN in the file.")
    for name in data:
        entry = graph[name]
        # Two Masks that keep would leave only what both keep, so a second region joins the first.
        if entry.kind is nodes.Mask and entry.settings.get("selected", "keep") == selected:
            sources = graph.upstream(entry.inputs.get("region", ()))
            for figure in figures:
                if figure.name in sources and figure.is_guide:
                    return as_outline(graph, sketch, figure)
    graph, mask = _spliced(graph, data[0], [nodes.Mask])
    graph, region = as_node(graph, sketch, mask)
    return graph.set(Ref(mask, "selected"), selected).connect(Wire(region, mask, "region"))


def without(graph: Graph, name: str) -> Graph:
    """The graph without a figure's node, nor the Combine or Mask that only it needed."""
    for wire in [wire for wire in graph.wires() if wire.source == name]:
        user = graph[wire.target]
        if len(user.inputs[wire.port]) > 1 or (user.kind is nodes.Mask and "mask" in user.inputs):
            continue
        if user.kind is nodes.Mask:
            for source in user.inputs.get("image", ()):
                graph = _rewired(graph, wire.target, source)
            graph = graph.remove(wire.target)
        elif user.kind in (nodes.Combine, nodes.ToPolygon):
            graph = without(graph, wire.target)
        else:
            raise BieError(f"It is the last outline that {wire.target} has. Draw another first.")
    return graph.remove(name)


def _rewired(graph: Graph, old: str, new: str, apart: Sequence[str] = ()) -> Graph:
    for wire in [own for own in graph.wires() if own.source == old and own.target not in apart]:
        graph = graph.disconnect(wire).connect(wire._replace(source=new))
    return graph


def _spliced(graph: Graph, source: str, kinds: Sequence[type[Node]]) -> tuple[Graph, str]:
    """With a chain of new nodes between `source` and all that it feeds; and the first of them."""
    chain = [source]
    for kind in kinds:
        graph, name = _added(graph, kind, chain[-1])
        graph = graph.connect(Wire(chain[-1], name, next(iter(kind.ports))))
        chain.append(name)
    return _rewired(graph, source, chain[-1], chain), chain[1]


def _added(graph: Graph, kind: type[Node], beside: str | None) -> tuple[Graph, str]:
    """The new node goes in the first gap below `beside`."""
    place = free_place(graph, kind, (beside and graph[beside].position) or (0.0, 0.0))
    name = free_name(kind, graph.nodes)
    return graph.add(name, kind, place), name
