"""The graph as an immutable document. Every edit returns a new graph, or refuses with a reason."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from bie.core.errors import BieError, unknown
from bie.core.fields import Input, Param, Setting
from bie.core.model import Ref
from bie.core.node import Analysis, Node, Solver
from bie.core.values import noun
from bie.graph.outcome import Outcome

MAX_NODES = 20_000
Position = tuple[float, float]


class Fitted(NamedTuple):
    value: Any
    origin: str
    """Stands for the data that it was fitted to. With other data, the value lapses."""


@dataclass(frozen=True, eq=False)
class Entry:
    """One node of a graph. A setting in neither `settings` nor `fitted` is automatic."""

    kind: type[Node]
    settings: Mapping[str, Any] = field(default_factory=dict)
    fitted: Mapping[str, Fitted] = field(default_factory=dict)
    inputs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    vary: tuple[Ref, ...] = ()
    position: Position | None = None
    identity: object = field(default_factory=object)
    """The same through every edit, renaming included."""
    bypassed: bool = False
    outcome: Outcome | None = None
    """What a solver found when it last ran."""

    def suits(self, port: Input) -> bool:
        """Whether the port takes this node's output. A placeholder's may be anything."""
        return self.kind.output is object or issubclass(self.kind.output, port.accepts)

    def uses(self, port: str) -> bool:
        """False while a setting takes the port's place, as a file does a fallback's."""
        return not any(setting in self.settings for setting in self.kind.ports[port].unless)

    @cached_property
    def live_inputs(self) -> dict[str, tuple[str, ...]]:
        return {port: sources for port, sources in self.inputs.items() if self.uses(port)}


class Wire(NamedTuple):
    source: str
    target: str
    port: str


class Label(NamedTuple):
    """A titled frame behind some nodes, or a note. Neither takes part in computing."""

    kind: Literal["frame", "note"]
    text: str
    x: float
    y: float
    width: float
    height: float


Follow = Callable[[Entry], Iterable[str]]


def every_source(entry: Entry) -> Iterable[str]:
    return (source for sources in entry.inputs.values() for source in sources)


def live_sources(entry: Entry) -> Iterable[str]:
    return (source for sources in entry.live_inputs.values() for source in sources)


def own_sources(entry: Entry) -> Iterable[str]:
    """All but fallbacks, which hold a template's simulation."""
    ports = entry.kind.ports
    return (s for port, own in entry.inputs.items() if not ports[port].unless for s in own)


def gradient_sources(entry: Entry) -> Iterable[str]:
    ports = entry.kind.ports
    return (s for port, own in entry.live_inputs.items() if ports[port].gradient for s in own)


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: Mapping[str, Entry] = field(default_factory=dict)
    notes: str = ""
    labels: tuple[Label, ...] = ()
    document: "Graph | None" = None
    """If bypassed nodes have been spliced out of this graph, the one that has them."""

    def __getitem__(self, name: str) -> Entry:
        if name not in self.nodes:
            raise unknown("node", name, self.nodes)
        return self.nodes[name]

    def wires(self) -> Iterator[Wire]:
        for target, entry in self.nodes.items():
            for port, sources in entry.inputs.items():
                yield from (Wire(source, target, port) for source in sources)

    def upstream(
        self, names: Iterable[str], follow: Follow = live_sources, skip: Container[str] = ()
    ) -> list[str]:
        """`names` and all that feeds them, each after its sources."""
        order: dict[str, None] = {}
        trail: dict[str | None, Iterator[str]] = {None: iter(names)}
        while trail:
            current = next(reversed(trail))
            source = next(trail[current], None)
            if source is None:
                del trail[current]
                if current is not None:
                    order[current] = None
            elif source in trail:
                raise BieError(f"The wires through '{source}' form a loop.")
            elif source not in order and source not in skip:
                trail[source] = iter(follow(self[source]))
        return list(order)

    def downstream(self, names: Iterable[str], follow: Follow = live_sources) -> list[str]:
        """`names` and all that they feed, each after its sources."""
        users, waiting = self._users(follow), [name for name in names if name in self.nodes]
        reached = set(waiting)
        while waiting:
            new = users[waiting.pop()] - reached
            reached |= new
            waiting += new
        return sorted(reached, key=self._ranks.__getitem__)

    def _users(self, follow: Follow) -> dict[str, frozenset[str]]:
        if follow not in self._known_users:
            users: dict[str, list[str]] = {name: [] for name in self.nodes}
            for name, entry in self.nodes.items():
                for source in follow(entry):
                    users[source].append(name)
            self._known_users[follow] = {name: frozenset(own) for name, own in users.items()}
        return self._known_users[follow]

    @cached_property
    def _known_users(self) -> dict[Follow, dict[str, frozenset[str]]]:
        return {}

    @cached_property
    def _ranks(self) -> dict[str, int]:
        """In order, each node after its sources."""
        return {name: rank for rank, name in enumerate(self.upstream(self.nodes, every_source))}

    def ends(self) -> list[str]:
        """The nodes that feed no other."""
        return [name for name, users in self._users(every_source).items() if not users]

    @cached_property
    def _solvers(self) -> list[str]:
        return [name for name in self._ranks if issubclass(self.nodes[name].kind, Solver)]

    def solvers(self) -> list[str]:
        return list(self._solvers)

    def optimizers(self) -> list[str]:
        """The solvers that fit, as against those that study a fit."""
        return [name for name in self._solvers if not issubclass(self.nodes[name].kind, Analysis)]

    @cached_property
    def outcomes(self) -> frozenset[Outcome]:
        return frozenset(entry.outcome for entry in self.nodes.values() if entry.outcome)

    def ref(self, dotted: str) -> Ref:
        """The setting that text such as "data.file" names."""
        node, dot, setting = dotted.rpartition(".")
        if not dot:
            raise BieError(f"Expected NODE.SETTING, not '{dotted}'.")
        self.setting(Ref(node, setting))
        return Ref(node, setting)

    def setting(self, ref: Ref) -> Setting:
        settings = self[ref.node].kind.settings
        if ref.setting not in settings:
            raise unknown("setting", str(ref), (f"{ref.node}.{name}" for name in settings))
        return settings[ref.setting]

    def port(self, node: str, port: str) -> Input:
        ports = self[node].kind.ports
        if port not in ports:
            raise unknown("input", f"{node}.{port}", (f"{node}.{name}" for name in ports))
        return ports[port]

    def changed(self, name: str, **changes: Any) -> "Graph":
        return replace(self, nodes={**self.nodes, name: replace(self[name], **changes)})

    def add(self, name: str, kind: type[Node], position: Position | None = None) -> "Graph":
        self._require_free(name)
        require_count(len(self.nodes) + 1)
        return replace(self, nodes={**self.nodes, name: Entry(kind, position=position)})

    def remove(self, *names: str) -> "Graph":
        gone = set(names)
        return self.mapped({name: name for name in self.nodes if name not in gone})

    def rename(self, old: str, new: str) -> "Graph":
        self._require_free(new)
        graph = self.mapped({name: new if name == old else name for name in self.nodes})
        for name, entry in graph.nodes.items():
            if entry.outcome:
                graph = graph.changed(name, outcome=entry.outcome.renamed({old: new}))
        return graph

    def _require_free(self, name: str) -> None:
        require_name(name)
        if name in self.nodes:
            raise BieError(f"There is already a node called '{name}'.")

    def mapped(self, names: Mapping[str, str]) -> "Graph":
        """The nodes in `names` under their new names, with the wires among them."""

        def moved(entry: Entry) -> Entry:
            inputs = {
                port: kept
                for port, sources in entry.inputs.items()
                if (kept := tuple(names[source] for source in sources if source in names))
            }
            vary = tuple(Ref(names[node], key) for node, key in entry.vary if node in names)
            return replace(entry, inputs=inputs, vary=vary)

        return replace(self, nodes={new: moved(self.nodes[old]) for old, new in names.items()})

    def set(self, ref: Ref, raw: Any) -> "Graph":
        """Give a setting the user's value, or with None make it automatic again."""
        setting, entry = self.setting(ref), self[ref.node]
        settings = _without(entry.settings, ref.setting)
        if raw is not None:
            if ref.setting in entry.inputs:
                source = entry.inputs[ref.setting][0]
                raise BieError(f"{ref} takes its value from '{source}'. Set it there.")
            settings[ref.setting] = parse(ref, setting, raw)
        return self.changed(ref.node, settings=settings, fitted=_without(entry.fitted, ref.setting))

    def connect(self, wire: Wire) -> "Graph":
        """Add a wire. It replaces the old one on a port that takes only one."""
        self.check_wire(wire)
        source, target, port = wire
        if target in self.upstream([source], every_source):
            raise BieError(f"'{source}' already depends on '{target}', so this would make a loop.")
        inputs = self[target].inputs
        kept = inputs.get(port, ()) if self.port(target, port).many else ()
        if source in kept:
            raise BieError(f"'{source}' is already wired to {target}.{port}.")
        return self.changed(target, inputs={**inputs, port: (*kept, source)})

    def disconnect(self, wire: Wire) -> "Graph":
        inputs = dict(self[wire.target].inputs)
        inputs[wire.port] = tuple(s for s in inputs.get(wire.port, ()) if s != wire.source)
        return self.changed(wire.target, inputs={p: own for p, own in inputs.items() if own})

    def check_wire(self, wire: Wire) -> None:
        source, target, port = wire
        if port in self[target].kind.settings and port not in self[target].kind.ports:
            raise BieError(f"{target}.{port} takes only the wire from the right of an Optimizer.")
        gives, takes = self[source].kind.output, self.port(target, port).accepts
        if not self[source].suits(self.port(target, port)):
            raise BieError(
                f"{target}.{port} takes {noun(takes)}, but '{source}' gives {noun(gives)}."
            )
        if Ref(target, port) in self.varied:
            raise BieError(f"{target}.{port} is varied by a solver, so it cannot take a wire too.")

    @cached_property
    def varied(self) -> frozenset[Ref]:
        return frozenset(ref for entry in self.nodes.values() for ref in entry.vary)

    def variables(self, name: str) -> list[Ref]:
        """All of a node's settings that can be varied, of which there must be one."""
        entry = self[name]
        keys = [
            k for k, own in entry.kind.settings.items() if own.can_vary and k not in entry.inputs
        ]
        if not keys:
            raise BieError(f"'{name}' has nothing that can be varied.")
        return [Ref(name, key) for key in keys]

    def vary(self, solver: str, *refs: Ref) -> "Graph":
        for ref in refs:
            self.check_varied(ref)
        vary = tuple(dict.fromkeys([*self[solver].vary, *refs]))
        return self if vary == self[solver].vary else self.changed(solver, vary=vary)

    def hold(self, solver: str, ref: Ref) -> "Graph":
        return self.changed(solver, vary=tuple(r for r in self[solver].vary if r != ref))

    def check_varied(self, ref: Ref) -> None:
        entry = self[ref.node]
        if ref.setting in entry.kind.ports and ref.setting not in entry.kind.settings:
            raise BieError(f"{ref} is an input. Only numbers and control points can be varied.")
        setting = self.setting(ref)
        if not setting.can_vary:
            raise BieError(f"{ref} cannot be varied: it is not a continuous setting.")
        if isinstance(setting, Param) and ref.setting in entry.inputs:
            raise BieError(f"{ref} comes from '{entry.inputs[ref.setting][0]}'. Vary that instead.")

    def checked(self) -> "Graph":
        """The graph, if it keeps every rule that the edits above enforce."""
        require_count(len(self.nodes))
        for name, entry in self.nodes.items():
            require_name(name)
            for port, sources in entry.inputs.items():
                if len(sources) > 1 and not self.port(name, port).many:
                    raise BieError(f"{name}.{port} takes one wire, not {len(sources)}.")
            for ref in entry.vary:
                self.check_varied(ref)
        for wire in self.wires():
            self.check_wire(wire)
        self.upstream(self.nodes, every_source)
        return self


def parse(ref: Ref, setting: Setting, raw: Any) -> Any:
    try:
        return setting.parse(raw)
    except BieError as error:
        raise BieError(f"{ref}: {error}") from error


def require_count(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise BieError(f"{nodes:,} nodes is over the limit of {MAX_NODES:,}.")


def require_name(name: str) -> None:
    if not name or name != name.strip() or not name.isprintable() or set(name) & set(".="):
        raise BieError(f"{name!r} cannot name a node. Use text without '.', '=' or outer spaces.")


def free_name(kind: type[Node], taken: Container[str]) -> str:
    group, _, own = kind.id.rpartition(".")
    return numbered(group if group in ("likelihood", "prior") else own, taken)


def numbered(stem: str, taken: Container[str]) -> str:
    """`stem`, or else with a number. It bisects, since a script may take thousands."""
    if stem not in taken:
        return stem
    used, free = 1, 2
    while f"{stem}_{free}" in taken:
        used, free = free, 2 * free
    while free - used > 1:
        middle = (used + free) // 2
        used, free = (middle, free) if f"{stem}_{middle}" in taken else (used, middle)
    return f"{stem}_{free}"


def _without(mapping: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in mapping.items() if name != key}
