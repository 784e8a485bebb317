"""Evaluates a graph, recomputing only what changed.

Results are cached under a key made of a node's type, its settings, the content of its files and
the keys of its inputs. Names and positions play no part. A result is stale exactly when its key
differs.
"""

import hashlib
import json
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from cachetools import LRUCache

from bie.core.errors import BieError, NodeError
from bie.core.linear import Linearized
from bie.core.model import Fit
from bie.core.node import Solver
from bie.core.values import Value
from bie.graph.bypass import in_effect
from bie.graph.document import Graph
from bie.graph.outcome import Outcome

_HUGE = 1 << 26
"""Bytes."""


class Computed(NamedTuple):
    value: Any
    settings: Mapping[str, Any]
    """The settings that were used, the automatic ones included."""


class Cache(LRUCache[str, Computed]):
    def __init__(self, size: int = 1 << 30) -> None:
        super().__init__(size)

    def trim(self, count: int) -> None:
        """Keep only the values that were used last."""
        while len(self) > count:
            self.popitem()

    @staticmethod
    def getsizeof(computed: Computed) -> int:
        value = computed.value
        arrays = [value] if isinstance(value, Value) else []
        arrays += [comparison.prediction for comparison in getattr(value, "comparisons", ())]
        return 100_000 + sum(array.data.nbytes for array in arrays)


class NotReady(NodeError):
    """A node lacks a wire, or is a solver that has not been run."""


class _Identity(NamedTuple):
    key: str
    guides: frozenset[str]
    """The keys of everything that guides this node or those it is differentiated through."""
    given: Mapping[str, Any]
    fitted: frozenset[str]


@contextmanager
def blaming(node: str) -> Iterator[None]:
    """Turn any failure into one that names the node."""
    try:
        yield
    except Exception as error:
        raise blame(node, error) from error


def blame(node: str, error: Exception) -> NodeError:
    if isinstance(error, NodeError):
        return type(error)(error.node, error.reason)
    if isinstance(error, BieError):
        return NodeError(node, str(error))
    return NodeError(node, f"It failed with {type(error).__name__}: {error}")


class Scheduler:
    """The values of one graph. Share a `Cache` between the schedulers of successive graphs."""

    def __init__(self, graph: Graph, cache: Cache | None = None) -> None:
        self.graph = in_effect(graph)
        self.cache = Cache() if cache is None else cache
        self._identities: dict[str, _Identity] = {}
        self._outcomes: dict[str, Computed | NodeError] = {}

    def key(self, name: str) -> str:
        return self._identity(name).key

    def origin(self, name: str) -> str:
        """What a value fitted for this node now would remember of its data."""
        return _digest(sorted(self._identity(name).guides))

    def given(self, name: str) -> Mapping[str, Any]:
        """The settings fitted to the present data, over those that the user gave."""
        return self._identity(name).given

    def fitted(self, name: str) -> frozenset[str]:
        """The settings whose fitted values stand."""
        return self._identity(name).fitted

    def value(self, name: str) -> Any:
        return self.computed(name).value

    def computed(self, name: str) -> Computed:
        for needed in self.graph.upstream([name], skip=self._outcomes):
            try:
                self._outcomes[needed] = self._compute(needed)
            except Exception as error:
                self._outcomes[needed] = failure = blame(needed, error)
                # A traceback makes a cycle with this scheduler, which keeps all its images alive.
                failure.__cause__ = None if isinstance(error, NotReady) else error
        outcome = self._outcomes[name]
        if isinstance(outcome, NodeError):
            raise blame(name, outcome) from outcome.__cause__
        return outcome

    def arguments(self, name: str) -> dict[str, Any]:
        """Everything that the node's `evaluate` is called with."""
        return {**self.computed(name).settings, **self._inputs(name)}

    def settings(self, name: str, inputs: Mapping[str, Any]) -> dict[str, Any]:
        known = {**self.given(name), **inputs}
        declared = self.graph[name].kind.settings
        for key, setting in declared.items():
            known[key] = (
                setting.completed(known[key], known) if key in known else setting.automatic(known)
            )
        return {key: known[key] for key in declared}

    def require_wires(self, name: str) -> None:
        entry = self.graph[name]
        for key, port in entry.kind.ports.items():
            if not port.optional and entry.uses(key) and key not in entry.inputs:
                either = f"Set its {port.unless[0]}, or wire" if port.unless else "Wire"
                raise NotReady(name, f"{either} '{key}'.")

    def store(self, name: str, computed: Computed) -> None:
        self._outcomes[name] = computed
        if self.cache.getsizeof(computed) <= self.cache.maxsize:
            self.cache[self.key(name)] = computed

    def release(self, names: Iterable[str]) -> None:
        """Let go of the huge values among these. They are computed again if they are asked for."""
        for name in names:
            own = self._outcomes.get(name)
            if isinstance(own, Computed) and self.cache.getsizeof(own) > _HUGE:
                del self._outcomes[name]
                self.cache.pop(self.key(name), None)

    def keeping(self, fits: Mapping[str, Fit]) -> "Scheduler":
        """A scheduler for the same graph with solvers' results in it, to be saved with it."""
        graph = self.graph
        for name, fit in fits.items():
            if isinstance(fit, graph[name].kind.output):  # an analysis that failed is not
                graph = graph.changed(name, outcome=Outcome(self.key(name), fit))
        return self.successor(graph, set(self.graph.downstream(self.graph.solvers())))

    def successor(self, graph: Graph, stale: Container[str]) -> "Scheduler":
        """For an edit that affects only `stale`. Other values stay, even if the cache is full."""
        new = Scheduler(graph, self.cache)
        # Copied first, since the window asks while its worker may be adding to them.
        identities, outcomes = self._identities.copy().items(), self._outcomes.copy().items()
        new._identities = {n: own for n, own in identities if n not in stale}
        new._outcomes = {n: o for n, o in outcomes if n not in stale and isinstance(o, Computed)}
        return new

    def _compute(self, name: str) -> Computed:
        self.require_wires(name)
        inputs, kind = self._inputs(name), self.graph[name].kind
        if (kept := self.graph[name].outcome) and kept.key == self.key(name) and kept.fit:
            return Computed(kept.fit, self.settings(name, {}))
        if (cached := self.cache.get(self.key(name))) is not None:
            return cached
        if issubclass(kind, Solver):
            raise NotReady(name, "Not run yet.")
        settings = self.settings(name, inputs)
        result = kind.evaluate(**{**settings, **inputs})
        computed = Computed(result.value if isinstance(result, Linearized) else result, settings)
        self.store(name, computed)
        return computed

    def _inputs(self, name: str) -> dict[str, Any]:
        entry, inputs = self.graph[name], {}
        for key, port in entry.kind.ports.items():
            values = [self.value(source) for source in entry.live_inputs.get(key, ())]
            if key not in entry.kind.settings:
                inputs[key] = values if port.many else next(iter(values), None)
            elif values:
                try:
                    inputs[key] = entry.kind.settings[key].parse(values[0])
                except BieError as error:
                    raise NodeError(name, f"The wire to '{key}': {error}") from error
        return inputs

    def _identity(self, name: str) -> _Identity:
        for needed in self.graph.upstream([name], skip=self._identities):
            with blaming(needed):
                self._identities[needed] = self._identify(needed)
        return self._identities[name]

    def _identify(self, name: str) -> _Identity:
        entry = self.graph[name]
        guides: set[str] = set()
        inputs = {}
        for port, sources in entry.live_inputs.items():
            identities = [self._identities[source] for source in sources]
            inputs[port] = [identity.key for identity in identities]
            for identity in identities:
                guides |= identity.guides if entry.kind.ports[port].gradient else {identity.key}
        for key, own in entry.settings.items():
            if entry.kind.settings[key].restarts:
                guides.add(_digest([key, entry.kind.settings[key].fingerprint(own)]))
        origin = _digest(sorted(guides))
        fitted = {key: own.value for key, own in entry.fitted.items() if own.origin == origin}
        given = {**entry.settings, **fitted}
        settings = {key: entry.kind.settings[key].fingerprint(own) for key, own in given.items()}
        vary = sorted(
            (self._identities[node].key if node in self._identities else "", setting)
            for node, setting in entry.vary
        )
        key = _digest([entry.kind.id, settings, inputs, vary])
        return _Identity(key, frozenset(guides), given, frozenset(fitted))


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]
