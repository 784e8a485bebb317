"""What a wire drawn between two items on the canvas means for the document."""

from typing import Any

from bie import catalog
from bie.core.errors import BieError
from bie.core.model import Ref
from bie.core.node import Node
from bie.graph.document import Graph, Wire
from bie.gui import examples
from bie.gui.canvas.boxes import NodeBox
from bie.gui.canvas.toolkit import PortItem, PortTypeEnum


def _ends(a: Any, b: Any) -> tuple[Any, Any]:
    """The output and the input among two ports."""
    if a.port_type == b.port_type:
        raise BieError("A wire runs from an output, on a node's right, to an input on the left.")
    return (a, b) if a.port_type == PortTypeEnum.OUT.value else (b, a)


def wired(graph: Graph, start: Any, end: Any) -> Graph:
    if start is start.node.vary and isinstance(end, PortItem) and end.port_type == start.port_type:
        end = end.node
    if isinstance(end, NodeBox):
        return _wired_to_node(graph, start, end)
    source, target = _ends(start, end)
    if source is source.node.vary:
        return graph.vary(source.node.id, Ref(target.node.id, target.name))
    try:
        return graph.connect(Wire(source.node.id, target.node.id, target.name))
    except BieError as error:
        raise BieError(
            f"{error}{_advice(source.node.kind, target.node.kind, target.name)}"
        ) from error


def _advice(source: type[Node], target: type[Node], port: str) -> str:
    """Names the node types that bridge two others, if only a few do."""
    if port not in target.ports or issubclass(source.output, target.ports[port].accepts):
        return ""
    bridges = [
        kind.title
        for kind in catalog.node_types().values()
        if issubclass(kind.output, target.ports[port].accepts)
        and any(p.gradient and issubclass(source.output, p.accepts) for p in kind.ports.values())
    ]
    return f" Put {' or '.join(bridges)} between them." if 0 < len(bridges) < 3 else ""


def _wired_to_node(graph: Graph, start: Any, box: NodeBox) -> Graph:
    """A wire let go on a node goes to the port that it can only have been meant for."""
    if start.port_type == PortTypeEnum.IN.value:
        takes_only_vary = start.name not in start.node.kind.ports
        return wired(graph, start, box.vary if box.vary and takes_only_vary else box.result)
    if start is start.node.vary:
        for ref in graph.variables(box.id):
            graph = graph.vary(start.node.id, ref)
        return graph
    gives, entry = start.node.kind.output, graph[box.id]
    fitting = [key for key, port in box.kind.ports.items() if issubclass(gives, port.accepts)]
    free = [key for key in fitting if key not in entry.inputs or box.kind.ports[key].many]
    free = [key for key in free if not box.kind.ports[key].optional] or free
    if len(free or fitting) > 1:
        raise BieError(f"Drop the wire on a port of '{box.id}': {' or '.join(free or fitting)}.")
    if not box.kind.ports:
        raise BieError(f"'{box.id}' has no inputs.")
    return wired(graph, start, box.left[next(iter(free or fitting or box.kind.ports))])


def port_for(source: type[Node], target: type[Node]) -> str | None:
    """The input of a new node for a wire: the most usual that takes it, or else the first."""
    keys = [key for key, port in target.ports.items() if issubclass(source.output, port.accepts)]
    return max(keys, key=lambda key: examples.wire_counts()[source, target, key], default=None)


def fitting(kind: type[Node], port: str) -> list[type[Node]]:
    """The nodes for the other end of a wire at an input, or at the output "", likeliest first."""
    counts, kinds = examples.wire_counts(), catalog.node_types().values()
    if port:
        takes = kind.ports[port].accepts
        scores = {k: counts[k, kind, port] for k in kinds if issubclass(k.output, takes)}
    else:
        scores = {k: counts[kind, k, key] for k in kinds if (key := port_for(kind, k))}
    return sorted(scores, key=lambda own: (-scores[own], own.title))


def unwired(graph: Graph, a: Any, b: Any) -> Graph:
    source, target = _ends(a, b)
    if (ref := Ref(target.node.id, target.name)) in graph[source.node.id].vary:
        return graph.hold(source.node.id, ref)
    return graph.disconnect(Wire(source.node.id, target.node.id, target.name))
