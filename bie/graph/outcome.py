"""What a solver found, kept in the graph as plain data.

A record is stored under its class's name. That name is only ever looked up among the dataclasses
and named tuples that a `Fit` can hold, so a file cannot make anything be imported or called.
"""

import dataclasses
import math
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, get_args, get_type_hints

import msgspec
import numpy as np

from bie.core.display import Exhibit
from bie.core.errors import BieError
from bie.core.model import Fit, Ref, Step
from bie.core.values import Quantity, Value, flatten

_HISTORY_BYTES = 1 << 20
_MAX_BYTES = 1 << 30


class Outcome:
    """A solver's result, which stands while the solver's key is `key`."""

    def __init__(self, key: str, source: Fit | bytes) -> None:
        self.key, self._source = key, source

    @cached_property
    def fit(self) -> Fit | None:
        """None if it cannot be read back, so that the solver must run again."""
        if isinstance(self._source, Fit):
            return self._source
        try:
            content = zlib.decompressobj().decompress(self._source, _MAX_BYTES)
            fit = _built(msgspec.msgpack.decode(content), records([Fit, Value, Exhibit, Ref]))
        except (ValueError, TypeError, LookupError, RecursionError, zlib.error, BieError):
            return None
        return fit if isinstance(fit, Fit) and _is_whole(fit) else None

    @cached_property
    def packed(self) -> bytes | None:
        """None for a result that holds more than data."""
        if isinstance(self._source, bytes):
            return self._source
        try:
            return zlib.compress(msgspec.msgpack.encode(_plain(_thinned(self._source))), 1)
        except TypeError:
            return None

    def renamed(self, names: Mapping[str, str]) -> "Outcome":
        """Keys ignore the names of nodes, but a result's steps mention them."""
        if not names or (fit := self.fit) is None:
            return self
        last, *history = (_renamed(step, names) for step in (fit.last, *fit.history))
        return Outcome(self.key, dataclasses.replace(fit, last=last, history=tuple(history)))


def _is_whole(fit: Fit) -> bool:
    steps = (fit.last, *fit.history) if isinstance(fit.history, tuple) else (None,)
    return isinstance(fit.stop_reason, str) and all(isinstance(own, Step) for own in steps)


def _thinned(fit: Fit) -> Fit:
    """A long history of large values keeps evenly spaced steps, its last among them."""
    size = sum(flatten(own).nbytes for step in fit.history for own in step.values.values())
    stride = math.ceil(size / _HISTORY_BYTES) or 1
    return dataclasses.replace(fit, history=fit.history[::-stride][::-1])


def field_names(kind: type) -> tuple[str, ...]:
    if dataclasses.is_dataclass(kind):
        fields = dataclasses.fields(kind)
        return tuple(own.name for own in fields if own.init and own.metadata.get("stored", True))
    return getattr(kind, "_fields", ()) if issubclass(kind, tuple) else ()


def _fields(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in field_names(type(record))}


def _renamed(step: Step, names: Mapping[str, str]) -> Step:
    values = {Ref(names.get(node, node), key): own for (node, key), own in step.values.items()}
    terms = {names.get(node, node): own for node, own in step.terms.items()}
    return dataclasses.replace(step, values=values, terms=terms)


def _plain(value: Any) -> Any:
    """Anything but a scalar becomes a list that starts with a word for what it is."""
    if isinstance(value, Quantity):
        return ["quantity", *map(_plain, (float(value), value.unit, value.sd, value.interval))]
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return ["array", value.dtype.str, value.shape, value.tobytes()]
    if isinstance(value, Mapping):
        return ["map", *([_plain(key), _plain(own)] for key, own in value.items())]
    if fields := _fields(value):
        return ["record", type(value).__name__, {k: _plain(own) for k, own in fields.items()}]
    if isinstance(value, tuple | list):
        return ["tuple" if isinstance(value, tuple) else "list", *map(_plain, value)]
    raise TypeError(f"{type(value).__name__} is not data.")


def _built(plain: Any, known: Mapping[str, list[type]]) -> Any:
    match plain:
        case ["quantity", *parts]:
            return Quantity(*(_built(own, known) for own in parts))
        case ["array", str(dtype), shape, bytes(content)] if np.dtype(dtype).kind in "biuf":
            return np.frombuffer(content, dtype).reshape(shape).copy()
        case ["map", *pairs]:
            return {_built(key, known): _built(own, known) for key, own in pairs}
        case ["record", name, dict(fields)]:
            kind = [own for own in known[name] if fields.keys() <= set(field_names(own))].pop()
            return kind(**{key: _built(own, known) for key, own in fields.items()})
        case ["tuple", *items]:
            return tuple(_built(own, known) for own in items)
        case ["list", *items]:
            return [_built(own, known) for own in items]
        case list() | dict():
            raise ValueError("It is not a stored value.")
    return plain


def records(roots: Iterable[type]) -> dict[str, list[type]]:
    """By name: some classes, their subclasses, and the records that any of them declare."""
    found: dict[str, list[type]] = {}
    seen: set[type] = set()
    waiting = list(roots)
    while waiting:
        if (kind := waiting.pop()) not in seen:
            seen.add(kind)
            waiting += kind.__subclasses__()
            if field_names(kind):
                found.setdefault(kind.__name__, []).append(kind)
                waiting += _declared(kind)
    return found


def _declared(kind: type) -> Iterator[type]:
    try:
        hints = list(get_type_hints(kind).values())
    except NameError:  # a type that is imported only for the type checker
        hints = []
    while hints:
        hint = hints.pop()
        hints += get_args(hint)
        if isinstance(hint, type) and field_names(hint):
            yield hint
