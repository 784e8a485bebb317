"""Freeing, bounding and sharing a number. Each is one undo step."""

from collections.abc import Callable
from functools import partial

from bie.core.errors import BieError
from bie.core.fields import Param, Shared
from bie.core.model import Ref
from bie.graph import editing
from bie.graph.document import Graph, Wire
from bie.gui.session import Session
from bie.nodes import Parameter

_FOUND = "level", "blur"


def holder(graph: Graph, ref: Ref) -> Ref:
    """The value of the Parameter that feeds a setting, or else the setting itself."""
    for source in graph[ref.node].inputs.get(ref.setting, ()):
        if graph[source].kind is Parameter:
            return holder(graph, Ref(source, "value"))
    return ref


def free(session: Session, ref: Ref, is_free: bool) -> None:
    edit = editing.freed if is_free else editing.held
    session.edit(f"{'Free' if is_free else 'Hold'} {ref}", lambda g: edit(g, holder(g, ref)))


def reset(session: Session, ref: Ref) -> None:
    def edit(graph: Graph) -> Graph:
        for source in graph[ref.node].inputs.get(ref.setting, ()):
            graph = graph.disconnect(Wire(source, *ref))
        return graph.set(ref, None)

    session.edit(f"Reset {ref}", edit)


def _on_a_parameter(graph: Graph, ref: Ref, value: float | None) -> tuple[Graph, Ref]:
    """What a fit would have found unasked stays free."""
    if graph[(own := holder(graph, ref)).node].kind is Parameter:
        return graph, own
    if sources := graph[ref.node].inputs.get(ref.setting):
        raise BieError(f"{ref} comes from '{sources[0]}', which is not a Parameter.")
    is_found = ref.setting not in graph[ref.node].settings and graph.setting(ref).role in _FOUND
    graph, name = editing.through_parameter(graph, ref, Parameter, value)
    own = Ref(name, "value")
    return _freed_if_possible(graph, own) if is_found else graph, own


def _freed_if_possible(graph: Graph, ref: Ref) -> Graph:
    return editing.freed(graph, ref) if graph.solvers() and ref not in graph.varied else graph


def bound(session: Session, ref: Ref, value: float | None) -> None:
    """Frees a number, and selects the node that has its bounds."""

    def edit(graph: Graph) -> Graph:
        own = holder(graph, ref)
        if graph.setting(own).bounded and "lower" in graph[own.node].kind.settings:
            return _freed_if_possible(graph, own)
        return _freed_if_possible(*_on_a_parameter(graph, ref, value))

    if session.edit(f"Bound {ref}", edit):
        session.select(holder(session.graph, ref).node)


def ways_to_share(session: Session, ref: Ref, value: float | None) -> dict[str, Callable[[], bool]]:
    """By their wording: taking a Parameter's value, or giving this one to a like setting."""
    graph, own = session.graph, holder(session.graph, ref)
    setting = graph.setting(ref)
    assert isinstance(setting, Param)

    def give(other: Ref, graph: Graph) -> Graph:
        graph, source = _on_a_parameter(graph, ref, value)
        return editing.fed_by(graph, other, source.node)

    edits: dict[str, Callable[[Graph], Graph]] = {}
    if graph[own.node].kind is not Parameter:
        edits["Move it to a new Parameter"] = lambda now: _on_a_parameter(now, ref, value)[0]
    for name, entry in graph.nodes.items():
        if entry.kind is Parameter and name != own.node:
            edits[f"Take it from {name}"] = partial(editing.fed_by, ref=ref, source=name)
    for name, entry in graph.nodes.items():
        for key, other in entry.kind.settings.items():
            if isinstance(other, Param) and not isinstance(other, Shared):
                has_unit = bool(setting.unit) and other.unit == setting.unit
                is_alike = key == ref.setting or (has_unit and other.role == setting.role)
                if (is_alike or isinstance(setting, Shared)) and holder(
                    graph, Ref(name, key)
                ) != own:
                    edits[f"Share it with {name}.{key}"] = partial(give, Ref(name, key))
    return {text: partial(session.edit, f"Share {ref}", edit) for text, edit in edits.items()}
