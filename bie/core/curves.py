"""Sets of closed outlines. One inside an odd number of others is a hole, whichever way it runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from bie.core.errors import BieError
from bie.core.linear import Linear, identity, matrix
from bie.core.values import Value
from bie.numerics import bezier, polygon
from bie.numerics.arrays import Array, Indices, Mask

MAX_VERTICES = 5_000_000
_FINE = 256
"""Vertices on an outline, whose chords then cut 0.01% from the area of a circle."""


@dataclass(frozen=True)
class Layout:
    """How an array of points divides into outlines. Hashable, so maps built on it are reused."""

    patches: tuple[int, ...]
    """How many patches each outline has."""
    ids: tuple[int, ...]
    """A number for each outline that it keeps while others come and go."""
    degree: int = 1
    corners: tuple[int, ...] = ()
    """The patches, counted through all outlines, that begin at an intended corner."""
    is_spline: bool = False
    """Whether the joints alone determine the curve."""

    @cached_property
    def offsets(self) -> Indices:
        return np.concatenate([[0], np.cumsum(self.patches)]).astype(np.int64) * self.degree

    @cached_property
    def neighbours(self) -> tuple[Indices, Indices]:
        return polygon.neighbours(self.offsets)

    @cached_property
    def corner_mask(self) -> Mask:
        """Which points are corners."""
        mask = np.zeros(self.offsets[-1], np.bool_)
        mask[self.degree * np.array(self.corners, np.int64)] = True
        return mask

    def require_outline(self, place: int) -> None:
        if place >= len(self.ids):
            raise BieError(f"There is no outline {place}. They go from 0 to {len(self.ids) - 1}.")

    def per_point(self, per_outline: Any) -> Array:
        return np.asarray(per_outline).repeat(self._sizes)

    @cached_property
    def _sizes(self) -> Indices:
        return np.diff(self.offsets)

    def split(self, per_point: Any) -> list[Any]:
        return np.split(per_point, self.offsets[1:-1])


@dataclass(frozen=True, eq=False)
class Curves(Value):
    """Closed piecewise Bezier outlines. `data` holds (x, y) of every control point."""

    noun = "curves"
    layout: Layout
    unit: str = "px"

    def like(self, data: Array) -> Any:
        return type(self)(data.reshape(-1, 2), self.layout, self.unit)

    def sampled(self, samples: int | None = None) -> tuple["Polygons", Linear]:
        """Polygons with `samples` vertices on each patch, and the map that gives them."""
        layout, sampling = _sampling(self.layout, samples)
        points = sampling.push(self.data.reshape(1, -1)).reshape(-1, 2)
        return Polygons(points, layout, self.unit), sampling

    def finely_sampled(self) -> tuple["Polygons", Linear]:
        """The same with short edges, even where the outlines are straight."""
        each = -(-_FINE // max(self.layout.patches))
        return self.sampled(None if self.layout.degree > 1 else each)

    def picked(self, outline: int | None) -> tuple["Curves", Linear]:
        """One outline by its place among them, or else all; and the map that gives it."""
        if outline is None:
            return self, identity
        layout = self.layout
        layout.require_outline(outline)
        first, stop = layout.offsets[outline : outline + 2].tolist()
        own = Layout((layout.patches[outline],), (layout.ids[outline],), layout.degree)
        picking = matrix(
            lambda: sparse.eye_array(2 * (stop - first), self.data.size, k=2 * first).tocsr()
        )
        return Curves(self.data[first:stop], own, self.unit), picking

    @property
    def polygons(self) -> "Polygons":
        """Polygons fine enough to stand for the curves."""
        return self.sampled()[0]

    def __str__(self) -> str:
        count = len(self.layout.ids)
        pieces = "vertices" if self.layout.degree == 1 else "patches"
        return f"{count} outlines" if count > 1 else f"{self.layout.patches[0]} {pieces}"


@dataclass(frozen=True, eq=False)
class Polygons(Curves):
    """Outlines with straight edges. `data` holds (x, y) of every vertex."""

    noun = "polygons"

    @classmethod
    def of(cls, loops: Sequence[Array], unit: str = "px") -> "Polygons":
        layout = Layout(tuple(len(loop) for loop in loops), tuple(range(len(loops))))
        return cls(np.concatenate(loops, dtype=np.float64), layout, unit)

    @property
    def polygons(self) -> "Polygons":
        return self

    @cached_property
    def orientations(self) -> Array:
        """+1 for an outer outline running counter-clockwise or a hole clockwise, else -1."""
        return polygon.orientations(self.data, self.layout.offsets)

    @cached_property
    def edge_lengths(self) -> Array:
        return np.asarray(np.hypot(*(self.data[self.layout.neighbours[1]] - self.data).T))

    @cached_property
    def radii(self) -> Array:
        """For each outline, the radius of a circle of the same area."""
        return np.sqrt(np.abs(polygon.signed_areas(self.data, self.layout.offsets)) / np.pi)

    @cached_property
    def crossing(self) -> Mask:
        """The edges that cross another."""
        return polygon.crossing_edges(self.data, self.layout.offsets)

    def loops(self) -> list[Array]:
        """Each outline's vertices: outer ones counter-clockwise, holes clockwise."""
        loops = self.layout.split(self.data)
        return [loop[:: int(way)] for loop, way in zip(loops, self.orientations, strict=True)]


@dataclass(frozen=True, eq=False)
class Traced(Polygons):
    """Outlines found in data, with what first guesses from them need."""

    detail: float = 0.0
    """The spacing of control points that would follow them."""
    pixel: float = 0.0
    """The size of the data's pixels where the outlines are."""
    density: float = 1.0


@lru_cache(maxsize=16)
def _sampling(layout: Layout, samples: int | None) -> tuple[Layout, Linear]:
    patches = np.array(layout.patches)
    if samples is None and layout.degree > 1:
        each = np.maximum(4, -(-_FINE // patches))
    else:
        each = np.full(len(patches), samples or 1)
    if patches @ each > MAX_VERTICES:
        raise BieError(f"{patches @ each:,} vertices is over the limit of {MAX_VERTICES:,}.")
    per_patch = np.repeat(each, patches)
    corners = (np.cumsum(per_patch) - per_patch)[list(layout.corners)]
    sampling = bezier.on_both_coordinates(bezier.sampling_matrix(layout.degree, patches, each))
    sampled = Layout(tuple((patches * each).tolist()), layout.ids, 1, tuple(corners.tolist()))
    return sampled, matrix(lambda: sampling)
