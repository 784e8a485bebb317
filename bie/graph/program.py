"""The part of a graph between some settings and one node, with all else evaluated once."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from bie.core.errors import BieError, NodeError
from bie.core.fields import Param
from bie.core.linear import Linear, Linearized, column
from bie.core.model import FULL_SCALE, Ref, Scale, Values
from bie.core.stopping import checkpoint
from bie.core.values import Value, flatten
from bie.graph.document import gradient_sources
from bie.graph.scheduler import Scheduler, blame
from bie.graph.tape import Maps, Record, Slot, Tape
from bie.numerics.arrays import Array


class _Link(NamedTuple):
    port: str
    position: int | None  # among the wires of a port that takes many
    slot: Slot


@dataclass(frozen=True)
class _Call:
    name: str
    evaluate: Callable[..., Any]
    constants: Mapping[str, Any]
    links: Sequence[_Link]
    smoothing: Sequence[str]


class Program:
    def __init__(self, scheduler: Scheduler, output: str, refs: Iterable[Ref]) -> None:
        self.output = output
        self.calls: list[_Call] = []
        self._constants: dict[int, list[dict[str, Any]]] = {}
        graph, refs = scheduler.graph, set(refs)
        moving: set[str] = set()
        for name in graph.upstream([output], gradient_sources):
            entry = graph[name]
            links = [_Link(k, None, Ref(name, k)) for k in entry.kind.settings if (name, k) in refs]
            links += [
                _Link(port, index if entry.kind.ports[port].many else None, source)
                for port, sources in entry.live_inputs.items()
                for index, source in enumerate(sources)
                if source in moving and entry.kind.ports[port].gradient
            ]
            if links:
                moving.add(name)
                smoothing = [
                    key
                    for key, setting in entry.kind.settings.items()
                    if isinstance(setting, Param) and setting.role == "smoothing"
                ]
                arguments = scheduler.arguments(name)
                for link in links:
                    if link.position is None:
                        del arguments[link.port]
                    else:
                        arguments[link.port][link.position] = None
                self.calls.append(_Call(name, entry.kind.evaluate, arguments, links, smoothing))
        if stranded := sorted(str(ref) for ref in refs if ref.node not in moving):
            raise BieError(f"{', '.join(stranded)} has no differentiable path to '{output}'.")

    def constants(self, binning: int) -> list[dict[str, Any]]:
        if binning not in self._constants:
            self._constants[binning] = [
                {key: _binned(value, binning) for key, value in call.constants.items()}
                for call in self.calls
            ]
        return self._constants[binning]

    def run(self, values: Values, scale: Scale = FULL_SCALE) -> Tape:
        slots: dict[Any, Any] = dict(values)
        records = []
        for call, constants in zip(self.calls, self.constants(scale.binning), strict=True):
            checkpoint()
            arguments = dict(constants)
            for port, position, slot in call.links:
                if position is None:
                    arguments[port] = slots[slot]
                else:
                    arguments[port] = list(arguments[port])
                    arguments[port][position] = slots[slot]
            if scale.smoothing:
                for key in call.smoothing:
                    arguments[key] = math.hypot(arguments[key], scale.smoothing)
            try:
                result = call.evaluate(**arguments)
            except Exception as error:
                raise blame(call.name, error) from error
            if not isinstance(result, Linearized):
                result = Linearized(result)
            slots[call.name] = result.value
            maps = [(link.slot, _partial(call, link, arguments, result)) for link in call.links]
            roots = [_by_slot(call, root) for root in result.roots] if result.roots else ()
            records.append(Record(call.name, maps, roots))
        return Tape(self.output, records, slots)


def _by_slot(call: _Call, root: Mapping[str, Linear]) -> Maps:
    return [(link.slot, root[link.port]) for link in call.links if link.port in root]


def _binned(value: Any, factor: int) -> Any:
    if isinstance(value, list):
        return [_binned(item, factor) for item in value]
    return value.binned(factor) if isinstance(value, Value) else value


def _partial(
    call: _Call, link: _Link, arguments: Mapping[str, Any], result: Linearized[Any]
) -> Linear:
    partial = result.partials.get(link.port)
    if partial is not None:
        return partial if isinstance(partial, Linear) else partial[link.position or 0]
    return _differenced(call, link, arguments)


def _differenced(call: _Call, link: _Link, arguments: Mapping[str, Any]) -> Linear:
    at = arguments[link.port]
    if not isinstance(at, float):
        raise NodeError(call.name, f"It has no derivative by '{link.port}', so no fit can pass it.")

    def difference() -> Array:
        step = 1e-6 * (abs(at) or 1.0)
        ends = [call.evaluate(**{**arguments, link.port: at + way * step}) for way in (1, -1)]
        above, below = (flatten(e.value if isinstance(e, Linearized) else e) for e in ends)
        return (above - below) / (2 * step)

    return column(difference)
