"""Settings that hold arrays: pixels, control points and coefficients."""

import hashlib
import math
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from bie.core.controls import ControlPoints
from bie.core.errors import BieError
from bie.core.fields import Setting
from bie.core.image import Grid, Image, require_size
from bie.core.model import Role
from bie.core.values import Value
from bie.numerics.arrays import Array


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
        except (ValueError, TypeError, OverflowError, zlib.error) as error:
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


class FreePixels(Pixels):
    """Pixels that a solver may vary, between the node's settings `lower` and `upper`."""

    can_vary = bounded = True


class _StoredOutline(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    id: int = -1
    corners: list[int] = []
    locked: list[int] = []
    points: list[tuple[float, float]]


class Points(Setting):
    """Control points, which the window lets the user drag and a solver may vary."""

    can_vary = True

    def __init__(
        self, kind: type[ControlPoints], *, doc: str, auto: Callable[..., ControlPoints]
    ) -> None:
        super().__init__(doc=doc, auto=auto)
        self.kind = kind

    def parse(self, raw: Any) -> ControlPoints:
        try:
            points = (
                raw if isinstance(raw, ControlPoints) else self.kind.joined(self._outlines(raw))
            )
        except (ValueError, TypeError, LookupError, OverflowError) as error:
            raise BieError(f"Expected (x, y) points, or a list of outlines: {error}.") from error
        if min(points.layout.patches) < 3 or not np.isfinite(points.data).all():
            raise BieError("Each outline needs at least 3 points, all finite.")
        if len(set(points.layout.ids)) < len(points.layout.ids):
            raise BieError("Two outlines have the same id.")
        return self.kind(points.data, points.layout, points.locked)

    def _outlines(self, raw: Any) -> list[Any]:
        outlines = []
        for index, given in enumerate([raw] if np.shape(raw[0]) == (2,) else raw):
            own = dict(given) if isinstance(given, Mapping) else {"points": given}
            points = np.array(own.pop("points"), np.float64)
            if points.ndim != 2 or points.shape[1] != 2:
                raise ValueError("an outline is an n × 2 array")
            if not isinstance(given, Mapping) and (points[0] == points[-1]).all():
                points = points[:-1]
            marks = msgspec.convert({**own, "points": []}, _StoredOutline)
            id = index if marks.id < 0 else marks.id
            outlines.append(self.kind.single(points, id, marks.corners, marks.locked))
        return outlines

    def encode(self, value: ControlPoints) -> Any:
        return [
            msgspec.to_builtins(
                _StoredOutline(
                    id=outline.layout.ids[0],
                    corners=list(outline.layout.corners),
                    locked=list(outline.locked),
                    points=outline.data.tolist(),
                )
            )
            for outline in value.outlines()
        ]


class Numbers(Value):
    noun = "numbers"

    def __str__(self) -> str:
        if self.data.size > 4:
            return f"{self.data.size} numbers"
        return ", ".join(f"{number:.6g}" for number in self.data.flat)


def finite_numbers(raw: Any) -> Array:
    try:
        numbers = np.array(re.split(r"\s*,\s*", raw) if isinstance(raw, str) else raw, np.float64)
    except (ValueError, TypeError, OverflowError) as error:
        raise BieError(f"Expected numbers, not {raw!r:.60}.") from error
    if not numbers.size or not np.isfinite(numbers).all():
        raise BieError(f"Expected finite numbers, not {raw!r:.60}.")
    return numbers


class Coefficients(Setting):
    """An array of numbers that a solver may vary."""

    can_vary = True

    def __init__(
        self,
        *,
        doc: str,
        auto: Callable[..., Numbers],
        role: Role = "plain",
        min: float = -math.inf,
    ) -> None:
        super().__init__(doc=doc, auto=auto)
        self.role, self.min = role, min

    def parse(self, raw: Any) -> Numbers:
        numbers = finite_numbers(raw)
        if numbers.min() < self.min:
            raise BieError(f"Each must be at least {self.min:g}, not {numbers.min():g}.")
        return Numbers(numbers)

    def encode(self, value: Numbers) -> Any:
        return value.data.tolist()


@dataclass(frozen=True, eq=False)
class OutlineNumbers(Numbers):
    """A number for each outline, by its id."""

    ids: tuple[int, ...]

    def as_dict(self) -> dict[int, float]:
        return dict(zip(self.ids, self.data.tolist(), strict=True))


class PerOutline(Coefficients):
    """A list of numbers for outlines 0, 1, 2 and so on, or a mapping from their ids."""

    def parse(self, raw: Any) -> OutlineNumbers:
        raw = raw.as_dict() if isinstance(raw, OutlineNumbers) else raw
        numbers = finite_numbers(list(raw.values()) if isinstance(raw, Mapping) else raw).ravel()
        ids = [str(id) for id in (raw if isinstance(raw, Mapping) else range(len(numbers)))]
        if len(ids) != len(numbers) or not all(id.isdecimal() for id in ids):
            raise BieError("Expected one number for each outline's id.")
        return OutlineNumbers(numbers, tuple(map(int, ids)))

    def encode(self, value: Any) -> Any:
        return {str(id): number for id, number in value.as_dict().items()}

    def completed(self, value: OutlineNumbers, arguments: Mapping[str, Any]) -> OutlineNumbers:
        """Outlines that have no number yet get their automatic one."""
        if set(arguments["polygons"].layout.ids) <= set(value.ids):
            return value
        return self.parse(self.automatic(arguments).as_dict() | value.as_dict())
