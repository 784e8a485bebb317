"""The control points of a set of closed splines: what a user drags and a fit moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from bie.core.curves import Curves, Layout, Polygons
from bie.core.linear import Linear, matrix
from bie.core.values import Value
from bie.numerics import bezier, bspline, polygon
from bie.numerics.arrays import Array, Indices, Mask, Matrix

FEWEST_POINTS = 8
_SAMPLES = 4


@dataclass(frozen=True, eq=False)
class Shape(Value):
    """`data` holds (x, y) of every control point. The curve passes through corners only."""

    noun = "control points"
    layout: Layout

    @classmethod
    def following(cls, outlines: Polygons, count: int | None = None) -> "Shape":
        """Splines along `outlines`, with `count` points each or as few as follow them closely."""
        loops = outlines.loops()
        counts = np.array([count or _points_needed(loop) for loop in loops])
        for _ in range(4):
            masses = [polygon.edge_lengths(loop) for loop in loops]
            no_corners = [np.zeros(0, np.int64)] * len(loops)
            shape = cls._along(loops, masses, no_corners, counts.tolist(), outlines.layout.ids)
            if count or not shape.crossing.any():
                break
            counts *= 1 + shape._any_per_outline(shape.crossing)
        return shape

    @classmethod
    def _along(
        cls,
        loops: Sequence[Array],
        masses: Sequence[Array],
        corners: Sequence[Indices],
        counts: Sequence[int],
        ids: tuple[int, ...],
    ) -> "Shape":
        places, pinned = zip(*map(bspline.spread, masses, corners, counts), strict=True)
        marked = tuple(np.flatnonzero(np.concatenate(pinned)).tolist())
        layout = Layout(tuple(map(len, places)), ids, corners=marked)
        joints = np.concatenate(list(map(polygon.along, loops, places)))
        return cls(bspline.through(joints, layout.offsets, layout.corner_mask), layout)

    def curves(self, unit: str) -> tuple[Curves, Linear]:
        """The splines as Bezier patches, and the map that gives them."""
        layout, conversion = _conversion(self.layout)
        points = conversion.push(self.data.reshape(1, -1)).reshape(-1, 2)
        return Curves(points, layout, unit), conversion

    @cached_property
    def _trace(self) -> Array:
        return bspline.trace(self.data, self.layout.offsets, self.layout.corner_mask, _SAMPLES)

    @cached_property
    def radii(self) -> Array:
        """For each outline, the radius of a circle of the same area."""
        areas = polygon.signed_areas(self._trace, _SAMPLES * self.layout.offsets)
        return np.sqrt(np.abs(areas) / np.pi)

    @cached_property
    def spacings(self) -> Array:
        """The length of curve from each point's joint to the next."""
        after = polygon.neighbours(_SAMPLES * self.layout.offsets)[1]
        lengths = np.hypot(*(self._trace[after] - self._trace).T)
        return np.asarray(lengths.reshape(-1, _SAMPLES).sum(axis=1))

    @cached_property
    def crossing(self) -> Mask:
        """The points that shape a stretch of curve which crosses another."""
        edges = polygon.crossing_edges(self._trace, _SAMPLES * self.layout.offsets)
        patches = np.asarray(edges.reshape(-1, _SAMPLES).any(axis=1))
        before, after = self.layout.neighbours
        return np.asarray(patches | patches[before] | patches[after] | patches[before[before]])

    def _any_per_outline(self, per_point: Mask) -> Mask:
        return np.logical_or.reduceat(per_point, self.layout.offsets[:-1])

    def directions(self) -> tuple[Matrix, Indices]:
        """The ways a fit may move the points, one a row, and the point that each moves.

        Sliding along the curve changes almost nothing, so only corners may do it.
        """
        before, after = self.layout.neighbours
        chords = self.data[after] - self.data[before]
        tangents = chords / np.maximum(np.hypot(*chords.T), 1e-100)[:, None]
        corners = np.flatnonzero(self.layout.corner_mask)
        points = np.concatenate([np.arange(len(chords)), corners])
        vectors = np.vstack([tangents[:, ::-1] * (1, -1), tangents[corners]])
        return bezier.rows_matrix(vectors, 2 * points[:, None] + (0, 1), self.data.size), points

    def stepped(self, step: Array) -> "Shape":
        """Move the points, holding back those that would make the curves cross."""
        step = step.reshape(-1, 2).copy()
        for attempt in range(12):
            moved = self.like(self.data + step)
            if not moved.crossing.any():
                return moved
            step[moved.crossing] *= 0.5 if attempt < 2 else 0.0
        return self

    def respaced(self, density: Array, count: int | None = None) -> "Shape":
        """Nearly the same curves, with `density` points per unit length near each old point.

        With `count`, each outline gets that many, spread in the same proportions.
        """
        fine, layout = 4 * _SAMPLES, self.layout
        trace = bspline.trace(self.data, layout.offsets, layout.corner_mask, fine)
        loops = np.split(trace, fine * layout.offsets[1:-1])
        ramp = np.arange(0.5, fine) / fine
        density = np.outer(density, 1 - ramp) + np.outer(density[layout.neighbours[1]], ramp)
        masses = [
            polygon.edge_lengths(loop) * own.ravel()
            for loop, own in zip(loops, layout.split(density), strict=True)
        ]
        counts = [count or max(round(mass.sum()), FEWEST_POINTS) for mass in masses]
        corners = [fine * np.flatnonzero(own) for own in layout.split(layout.corner_mask)]
        new = self._along(loops, masses, corners, counts, layout.ids)
        while new.crossing.any():
            # Outlines that no longer fit between their neighbours keep their old points.
            tangled = new._any_per_outline(new.crossing)
            pairs = zip(self.outlines(), new.outlines(), tangled, strict=True)
            mixed = Shape.joined([old if keep_old else own for old, own, keep_old in pairs])
            if np.array_equal(mixed.data, new.data):
                return self
            new = mixed
        return new

    def outlines(self) -> list["Shape"]:
        """Each outline as a shape of its own."""
        layout = self.layout
        parts = zip(layout.split(self.data), layout.split(layout.corner_mask), strict=True)
        return [
            Shape.single(points, np.flatnonzero(corners).tolist(), id)
            for (points, corners), id in zip(parts, layout.ids, strict=True)
        ]

    @staticmethod
    def single(points: Array, corners: Sequence[int] = (), id: int = 0) -> "Shape":
        return Shape(points, Layout((len(points),), (id,), corners=tuple(corners)))

    @staticmethod
    def joined(shapes: Sequence["Shape"]) -> "Shape":
        corners = np.flatnonzero(np.concatenate([shape.layout.corner_mask for shape in shapes]))
        layout = Layout(
            tuple(count for shape in shapes for count in shape.layout.patches),
            tuple(id for shape in shapes for id in shape.layout.ids),
            corners=tuple(corners.tolist()),
        )
        return Shape(np.vstack([shape.data for shape in shapes]), layout)

    def __str__(self) -> str:
        count = len(self.layout.ids)
        return f"{len(self.data)} points" + (f" in {count} outlines" if count > 1 else "")


@lru_cache(maxsize=16)
def _conversion(layout: Layout) -> tuple[Layout, Linear]:
    to_bezier = bezier.on_both_coordinates(
        bspline.bezier_matrix(layout.offsets, layout.corner_mask)
    )
    return replace(layout, degree=3), matrix(lambda: to_bezier)


def _points_needed(loop: Array) -> int:
    """How many evenly spaced points follow a polygon to within a twentieth of its thickness."""
    lengths = polygon.edge_lengths(loop)
    thickness = 2 * abs(polygon.signed_areas(loop, np.array([0, len(loop)]))[0]) / lengths.sum()
    for count in (12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384):
        offsets, smooth = np.array([0, count]), np.zeros(count, np.bool_)
        places = bspline.spread(lengths, np.zeros(0, np.int64), 2 * count)[0]
        wanted = polygon.along(loop, places)
        trace = bspline.trace(bspline.through(wanted[::2], offsets, smooth), offsets, smooth, 2)
        if np.hypot(*(trace - wanted).T).max() < 0.05 * thickness or count > max(len(loop) / 4, 32):
            break
    return count
