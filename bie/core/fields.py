"""The inputs and settings that a node declares."""

import hashlib
import inspect
import json
import math
import os
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from bie.core.errors import BieError, unknown
from bie.core.files import content_hash
from bie.core.image import Grid, Image, require_size
from bie.core.model import Role
from bie.core.shape import Shape


@dataclass(frozen=True, eq=False)
class Handle:
    """One setting of one node in a script, such as `blur.sigma`."""

    node: Any
    setting: str


class Field:
    name: str

    def __init__(self, doc: str) -> None:
        self.doc = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, node: Any, owner: type) -> Any:
        return self if node is None else Handle(node, self.name)


class Input(Field):
    """A port that takes a wire.

    With `gradient=False` the input only guides the node, as a starting value or a grid does: a fit
    holds it fixed, and fitted values downstream lapse when it changes. While a setting named in
    `unless` is given, the input is neither needed nor evaluated.
    """

    def __init__(
        self,
        accepts: type,
        *,
        doc: str,
        optional: bool = False,
        many: bool = False,
        gradient: bool = True,
        unless: tuple[str, ...] = (),
    ) -> None:
        super().__init__(doc)
        self.accepts, self.optional, self.many = accepts, optional, many
        self.gradient, self.unless = gradient, unless


class Setting(Field):
    """A value kept in the graph. Until it is given, it is `default` or whatever `auto` returns.

    `auto` is called with those of the node's inputs and earlier settings that it names.
    """

    can_vary = False

    def __init__(
        self, default: Any = None, *, doc: str, auto: Callable[..., Any] | None = None
    ) -> None:
        super().__init__(doc)
        self.default, self.auto = default, auto
        self._auto_needs = tuple(inspect.signature(auto).parameters) if auto else ()

    def automatic(self, arguments: Mapping[str, Any]) -> Any:
        if self.auto is None:
            return self.default
        return self.auto(*(arguments[name] for name in self._auto_needs))

    def parse(self, raw: Any) -> Any:
        """The value for what was typed, passed from Python or read from a graph file."""
        raise NotImplementedError

    def encode(self, value: Any) -> Any:
        """The value as JSON that `parse` reads back exactly."""
        return value

    def fingerprint(self, value: Any) -> str:
        """Text that differs whenever the value does. Saved graphs depend on it staying as it is."""
        return json.dumps(self.encode(value), sort_keys=True)


class Number(Setting):
    """A number that is never fitted. `unit` is for the reader, such as "length"."""

    def __init__(
        self,
        default: float | None = None,
        *,
        doc: str,
        auto: Callable[..., float] | None = None,
        min: float = -math.inf,
        max: float = math.inf,
        positive: bool = False,
        unit: str = "",
    ) -> None:
        super().__init__(default, doc=doc, auto=auto)
        self.min, self.max, self.positive, self.unit = 0 if positive else min, max, positive, unit

    def parse(self, raw: Any) -> Any:
        try:
            value = math.nan if isinstance(raw, bool) else float(raw)
        except (TypeError, ValueError, OverflowError):
            value = math.nan
        if not math.isfinite(value):
            hint = " Write decimals with a point." if isinstance(raw, str) and "," in raw else ""
            raise BieError(f"Expected a number, not {raw!r:.60}.{hint}")
        if self.positive and value <= 0:
            raise BieError(f"It must be above 0, not {value:g}.")
        if value < self.min:
            raise BieError(f"It must be at least {self.min:g}, not {value:g}.")
        if value > self.max:
            raise BieError(f"It must be at most {self.max:g}, not {value:g}.")
        return value


class Count(Number):
    """A whole number."""

    def parse(self, raw: Any) -> int:
        value = super().parse(raw)
        if value != int(value):
            raise BieError(f"Expected a whole number, not {value:g}.")
        return int(value)


class Param(Number):
    """A number that can be typed, fed by a wire, or varied by a solver."""

    can_vary = True

    def __init__(
        self, default: float | None = None, *, role: Role = "plain", **limits: Any
    ) -> None:
        super().__init__(default, **limits)
        self.role = role

    def limits(self, settings: Mapping[str, Any]) -> tuple[float, float]:
        """The range that a fit keeps to, given the node's other settings."""
        return self.min, self.max


class Shared(Param):
    """A number that its node hands on unchanged, bounded by the settings `lower` and `upper`."""

    def limits(self, settings: Mapping[str, Any]) -> tuple[float, float]:
        lower, upper = settings.get("lower"), settings.get("upper")
        return self.min if lower is None else lower, self.max if upper is None else upper


class Text(Setting):
    def parse(self, raw: Any) -> str:
        if not isinstance(raw, str):
            raise BieError(f"Expected text, not {raw!r:.60}.")
        return raw


class Choice(Setting):
    """One of a few words. The first is the default."""

    def __init__(self, *choices: str, doc: str) -> None:
        super().__init__(choices[0], doc=doc)
        self.choices = choices

    def parse(self, raw: Any) -> str:
        word = str(raw).strip().lower()
        if word not in self.choices:
            raise unknown("choice", f"{raw!s:.60}", self.choices)
        return word


class File(Setting):
    """A file to read. `patterns` is for the file dialog, such as "*.csv *.txt"."""

    def __init__(self, patterns: str, *, doc: str) -> None:
        super().__init__(doc=doc)
        self.patterns = patterns

    def parse(self, raw: Any) -> Path:
        if not isinstance(raw, str | os.PathLike) or "\0" in str(raw):
            raise BieError(f"Expected a file name, not {raw!r:.60}.")
        return Path(os.path.realpath(os.path.expanduser(raw)))  # noqa: PTH111 (never raises)

    def fingerprint(self, value: Path) -> str:
        return content_hash(value)


class _PackedPixels(msgspec.Struct, forbid_unknown_fields=True):
    shape: tuple[int, int]
    zlib_float64: bytes


class Pixels(Setting):
    """A two-dimensional array, kept inside the graph."""

    _fingerprints: "WeakKeyDictionary[Image, str]" = WeakKeyDictionary()

    def parse(self, raw: Any) -> Image:
        if isinstance(raw, Image):
            raw = raw.data
        try:
            if isinstance(raw, Mapping):
                packed = msgspec.convert(raw, _PackedPixels)
                require_size(*packed.shape)
                size = 8 * math.prod(packed.shape)
                content = zlib.decompressobj().decompress(packed.zlib_float64, size)
                raw = np.frombuffer(content, "<f8").reshape(packed.shape)
            if np.ndim(raw) != 2 or np.iscomplexobj(raw):
                raise ValueError(f"got shape {np.shape(raw)} of {np.asarray(raw).dtype}")
            require_size(*np.shape(raw))
            copy = np.ma.array(raw, dtype=np.float64, copy=True, order="C")
        except (ValueError, TypeError, zlib.error) as error:
            raise BieError(f"Expected a two-dimensional array of real numbers: {error}.") from error
        return Image(np.asarray(copy.filled(np.nan)), Grid(copy.shape))

    def encode(self, value: Image) -> Any:
        packed = zlib.compress(value.data.astype("<f8").tobytes(), 1)
        return msgspec.to_builtins(_PackedPixels(value.grid.shape, packed))

    def fingerprint(self, value: Image) -> str:
        if value not in self._fingerprints:
            digest = hashlib.sha256(value.data.astype("<f8").tobytes()).hexdigest()
            self._fingerprints[value] = f"{digest} {value.grid.shape[1]}"
        return self._fingerprints[value]


class _StoredOutline(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    id: int
    corners: list[int] = []
    points: list[tuple[float, float]]


class Points(Setting):
    """Control points, which the window lets the user drag and a solver may vary.

    While the setting named by `count` is not given, a fit adds and removes points.
    """

    can_vary = True

    def __init__(self, *, doc: str, auto: Callable[..., Shape], count: str) -> None:
        super().__init__(doc=doc, auto=auto)
        self.count = count

    def parse(self, raw: Any) -> Shape:
        try:
            shape = raw if isinstance(raw, Shape) else Shape.joined(self._outlines(raw))
        except (ValueError, TypeError, IndexError, KeyError) as error:
            raise BieError(f"Expected (x, y) points, or a list of outlines: {error}.") from error
        if min(shape.layout.patches) < 3 or not np.isfinite(shape.data).all():
            raise BieError("Each outline needs at least 3 points, all finite.")
        if len(set(shape.layout.ids)) < len(shape.layout.ids):
            raise BieError("Two outlines have the same id.")
        return shape

    @staticmethod
    def _outlines(raw: Any) -> list[Shape]:
        if isinstance(raw[0], Mapping):
            stored = msgspec.convert(raw, list[_StoredOutline])
            return [Shape.single(np.array(s.points), s.corners, s.id) for s in stored]
        loops = [np.array(loop, np.float64) for loop in ([raw] if np.ndim(raw[0]) < 2 else raw)]
        if any(loop.ndim != 2 or loop.shape[1] != 2 for loop in loops):
            raise ValueError("an outline is an n × 2 array")
        opened = [loop[:-1] if (loop[0] == loop[-1]).all() else loop for loop in loops]
        return [Shape.single(loop, id=id) for id, loop in enumerate(opened)]

    def encode(self, value: Shape) -> Any:
        return msgspec.to_builtins(
            [
                _StoredOutline(
                    id=outline.layout.ids[0],
                    corners=list(outline.layout.corners),
                    points=outline.data.tolist(),
                )
                for outline in value.outlines()
            ]
        )
