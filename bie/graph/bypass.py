"""A bypassed node stays in the document, and is left out of what is computed."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from bie.core.node import Solver
from bie.graph.document import Entry, Graph, every_source

_in_effect: WeakKeyDictionary[Graph, Graph] = WeakKeyDictionary()


def passed_port(graph: Graph, name: str) -> str | None:
    """The input that a bypassed node hands on: the first that is wired and of its output's kind.

    A guide counts only as the main input of a node with nothing to fit, such as a mask.
    """
    entry = graph[name]
    kind = entry.kind
    is_filter = not any(setting.can_vary for setting in kind.settings.values())
    for index, (key, port) in enumerate(kind.ports.items()):
        counts = port.gradient or issubclass(kind, Solver) or (index == 0 and is_filter)
        if counts and key in entry.live_inputs and key not in kind.settings:
            gives = graph[entry.inputs[key][0]].kind.output
            if issubclass(gives, kind.output) or issubclass(kind.output, gives):
                return key
    return None


def stand_in(graph: Graph, name: str) -> str | None:
    """The node whose value a wire from `name` carries."""
    while graph[name].bypassed:
        if (port := passed_port(graph, name)) is None:
            return None
        name = graph[name].inputs[port][0]
    return name


def in_effect(graph: Graph) -> Graph:
    """The graph with its bypassed nodes spliced out. `whole` puts them back."""
    bypassed = [name for name, entry in graph.nodes.items() if entry.bypassed]
    if not bypassed:
        return graph
    if graph not in _in_effect:
        nodes = {name: _rewired(graph, entry) for name, entry in graph.nodes.items()}
        spliced = Graph(nodes).remove(*bypassed)
        for solver in spliced.solvers():
            cut_off = set(graph.upstream([solver], every_source))
            cut_off -= set(spliced.upstream([solver], every_source))
            vary = tuple(ref for ref in spliced[solver].vary if ref.node not in cut_off)
            spliced = spliced.changed(solver, vary=vary)
        # A copy of the document, since the cache's value must not keep its key alive.
        _in_effect[graph] = replace(graph, nodes=spliced.nodes, document=replace(graph))
    return _in_effect[graph]


def _rewired(graph: Graph, entry: Entry) -> Entry:
    def carried(port: str) -> tuple[str, ...]:
        sources = (stand_in(graph, source) for source in entry.inputs[port])
        return tuple(own for own in sources if own and graph[own].suits(entry.kind.ports[port]))

    return replace(entry, inputs={port: carried(port) for port in entry.inputs})


def whole(graph: Graph) -> Graph:
    """The document that a graph in effect came from, with what has been set or fitted since."""
    if (document := graph.document) is None:
        return graph
    nodes = {
        name: replace(graph[name], inputs=own.inputs, vary=own.vary) if name in graph.nodes else own
        for name, own in document.nodes.items()
    }
    return replace(document, nodes=nodes)
