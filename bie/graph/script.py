"""Turns the nodes of a Python script into a graph."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from bie.core.errors import BieError
from bie.core.fields import Handle
from bie.core.model import Ref
from bie.core.node import Node, Solver
from bie.graph.document import Entry, Graph, free_name, parse


def build(
    outputs: Sequence[Node], as_node: Callable[[Any, type], Node]
) -> tuple[Graph, dict[Node, str]]:
    """The graph of `outputs` and all that feeds them, and the name that each node was given.

    `as_node` makes a source for a plain value, such as an array, that was passed for an input.
    """
    wrapped: dict[int, Node] = {}

    def sources(node: Node) -> Iterator[tuple[str, Node]]:
        for key, given in node.arguments.items():
            if given is None or (key in node.settings and not isinstance(given, Node)):
                continue
            if key not in node.ports:
                raise BieError(f"{node.title}'s '{key}' takes a value, not a node.")
            for item in given if node.ports[key].many else [given]:
                if not isinstance(item, Node) and id(item) not in wrapped:
                    wrapped[id(item)] = as_node(item, node.ports[key].accepts)
                yield key, item if isinstance(item, Node) else wrapped[id(item)]

    found, seen = list(dict.fromkeys(outputs)), set(outputs)
    for node in found:
        varied = [_owner(item) for item in node.vary] if isinstance(node, Solver) else []
        for other in [*(source for _, source in sources(node)), *varied]:
            if other not in seen:
                seen.add(other)
                found.append(other)
    found.sort(key=lambda node: node.serial)
    names = _names(found)
    entries = {}
    for node, name in names.items():
        inputs: dict[str, tuple[str, ...]] = {}
        for key, source in sources(node):
            inputs[key] = (*inputs.get(key, ()), names[source])
        settings = {
            key: parse(Ref(name, key), node.settings[key], given)
            for key, given in node.arguments.items()
            if given is not None and key in node.settings and key not in inputs
        }
        entries[name] = Entry(type(node), settings, inputs=inputs)
    graph = Graph(entries).checked()
    for node, name in names.items():
        if isinstance(node, Solver):
            graph = graph.vary(name, *(r for item in node.vary for r in refs(graph, item, names)))
    return graph, names


def name_of(node: Node, names: dict[Node, str]) -> str:
    if node not in names:
        raise BieError(f"That {node.title} is not part of the graph. Pass it to `run` too.")
    return names[node]


def refs(graph: Graph, item: Node | Handle, names: dict[Node, str]) -> list[Ref]:
    """The setting that a handle names, or all of a node's that can be varied."""
    name = name_of(_owner(item), names)
    return [Ref(name, item.setting)] if isinstance(item, Handle) else graph.variables(name)


def _owner(item: Node | Handle) -> Node:
    if not isinstance(item, Node | Handle):
        raise BieError(f"Expected a node or one of its settings, not {item!r:.60}.")
    return item.node if isinstance(item, Handle) else item


def _names(nodes: Sequence[Node]) -> dict[Node, str]:
    chosen = [node.name for node in nodes if node.name]
    taken = set(chosen)
    if len(taken) < len(chosen):
        twice = next(name for name in chosen if chosen.count(name) > 1)
        raise BieError(f"Two nodes are called '{twice}'.")
    names = {}
    for node in nodes:
        names[node] = node.name or free_name(type(node), taken)
        taken.add(names[node])
    return names
