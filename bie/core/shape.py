"""The control points of closed cubic splines, which a fit may respace."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from bie.core.controls import ControlPoints
from bie.core.curves import Curves, Layout, Polygons, Traced
from bie.core.linear import Linear, matrix
from bie.numerics import bezier, bspline, polygon
from bie.numerics.arrays import Array, Indices, Mask

FEWEST_POINTS = 10
TRACE_SAMPLES = 12


class Trace(NamedTuple):
    """One outline as a fine polygon, from which to make a spline."""

    id: int
    vertices: Array
    corners: Indices
    density: Array
    """Control points wanted per unit length, at each vertex."""


class Shape(ControlPoints):
    """A spline passes through its corners, and near its other points."""

    @classmethod
    def following(cls, curves: Curves, count: int | None = None) -> "Shape":
        """Splines along `curves`, with `count` points each or as few as follow them closely."""
        outlines = curves.polygons
        layout, loops = outlines.layout, outlines.layout.split(outlines.data)
        corners = [np.flatnonzero(own) for own in layout.split(layout.corner_mask)]
        densities = [_points_needed(loop) / polygon.edge_lengths(loop).sum() for loop in loops]
        if isinstance(curves, Traced):
            densities = [max(own, 1 / curves.detail) for own in densities]
        for _ in range(4):
            even = map(np.full, map(len, loops), densities)
            shape = cls.along(list(map(Trace, layout.ids, loops, corners, even)), count)
            if count or not shape.crossing.any():
                break
            densities = (densities * (1.0 + shape.tangled_outlines)).tolist()
        return shape

    @classmethod
    def along(cls, traces: Sequence[Trace], count: int | None = None) -> "Shape":
        """With `count`, each outline gets that many points, in proportion to its density."""
        joints, pinned = [], []
        for _, vertices, corners, density in traces:
            mass = polygon.edge_lengths(vertices) * density
            places, own = bspline.spread(
                mass, corners, count or max(round(mass.sum()), FEWEST_POINTS)
            )
            joints.append(polygon.along(vertices, places))
            pinned.append(own)
        marked = tuple(np.flatnonzero(np.concatenate(pinned)).tolist())
        layout = Layout(tuple(map(len, joints)), tuple(t.id for t in traces), corners=marked)
        return cls(bspline.through(np.vstack(joints), layout.offsets, layout.corner_mask), layout)

    def traces(self, density: Array) -> list[Trace]:
        """The outlines, with `TRACE_SAMPLES` vertices for each point and its `density`."""
        layout, ramp = self.layout, np.arange(0.5, TRACE_SAMPLES) / TRACE_SAMPLES
        fine = bspline.trace(self.data, layout.offsets, layout.corner_mask, TRACE_SAMPLES)
        density = np.outer(density, 1 - ramp) + np.outer(density[layout.neighbours[1]], ramp)
        parts = (
            layout.split(p) for p in (fine.reshape(len(density), -1), layout.corner_mask, density)
        )
        return [
            Trace(id, vertices.reshape(-1, 2), TRACE_SAMPLES * np.flatnonzero(corners), own.ravel())
            for id, vertices, corners, own in zip(layout.ids, *parts, strict=True)
        ]

    def retraced(self, new: "Shape") -> "Shape":
        """The new splines, but an outline stays as it is if it has locks, or would cross."""
        locked = self.layout.per_point(self.layout.ids)[self.lock_mask]
        keep = np.isin(new.layout.ids, locked) | new.tangled_outlines
        if not keep.any():
            return new
        old = dict(zip(self.layout.ids, self.outlines(), strict=True))
        while True:
            pairs = zip(new.outlines(), keep, strict=True)
            mixed = self.joined([old[own.layout.ids[0]] if held else own for own, held in pairs])
            if not (mixed.tangled_outlines & ~keep).any():
                return mixed
            keep |= mixed.tangled_outlines

    def curves(self, unit: str) -> tuple[Curves, Linear]:
        """The splines as Bezier patches, and the map that gives them."""
        layout, conversion = _conversion(self.layout)
        points = conversion.push(self.data.reshape(1, -1)).reshape(-1, 2)
        return Curves(points, layout, unit), conversion

    @cached_property
    def polygons(self) -> Polygons:
        return self.curves("")[0].polygons

    @cached_property
    def _first_vertices(self) -> Indices:
        """Where each point's patch begins among the vertices of `polygons`."""
        each = self.layout.per_point(np.divide(self.polygons.layout.patches, self.layout.patches))
        return (np.cumsum(each) - each).astype(np.int64)

    @cached_property
    def spacings(self) -> Array:
        """The length of curve from each point's joint to the next."""
        return np.add.reduceat(self.polygons.edge_lengths, self._first_vertices)

    @property
    def density(self) -> Array:
        """Points per unit length, at each point."""
        return 2 / (self.spacings + self.spacings[self.layout.neighbours[0]])

    @cached_property
    def crossing(self) -> Mask:
        patches: Mask = np.logical_or.reduceat(self.polygons.crossing, self._first_vertices)
        before, after = self.layout.neighbours
        return patches | patches[before] | patches[after] | patches[before[before]]

    @property
    def tangled_outlines(self) -> Mask:
        return np.logical_or.reduceat(self.crossing, self.layout.offsets[:-1])

    def may_slide(self) -> Mask:
        return self.layout.corner_mask


@lru_cache(maxsize=16)
def _conversion(layout: Layout) -> tuple[Layout, Linear]:
    to_bezier = bezier.on_both_coordinates(
        bspline.bezier_matrix(layout.offsets, layout.corner_mask)
    )
    return replace(layout, degree=3, is_spline=True), matrix(lambda: to_bezier)


def _points_needed(loop: Array) -> int:
    """How many evenly spaced points follow a polygon to within a twentieth of its thickness."""
    lengths = polygon.edge_lengths(loop)
    thickness = 2 * abs(polygon.area(loop)) / lengths.sum()
    for count in (12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384):
        offsets, smooth = np.array([0, count]), np.zeros(count, np.bool_)
        wanted = polygon.resampled(loop, 2 * count)
        trace = bspline.trace(bspline.through(wanted[::2], offsets, smooth), offsets, smooth, 2)
        if np.hypot(*(trace - wanted).T).max() < 0.05 * thickness or count > max(len(loop) / 6, 30):
            break
    return count
