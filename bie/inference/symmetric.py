"""Keeps the outline of a solid of revolution symmetric about its axis, x = 0.

The data see only the right half. Left to the prior, the other would drift, bend the outline where
it meets the axis, and even cross to the right.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from bie.core.controls import ControlPoints
from bie.core.shape import FEWEST_POINTS, Shape, Trace
from bie.numerics import bezier, bspline, polygon
from bie.numerics.arrays import Array, Indices, Mask, Matrix

_FLIP = np.array([-1.0, 1.0])


def made(shape: Shape, count: int | None) -> Shape:
    """The same splines, as nearly as they can be symmetric."""
    return along(shape, shape.traces(shape.density), count)


def along(shape: Shape, traces: Sequence[Trace], count: int | None) -> Shape:
    return shape.retraced(Shape.joined([_reflected(own, count) for own in traces]))


def _reflected(trace: Trace, count: int | None) -> Shape:
    """A spline along the right of a trace and its reflection, from a point on the axis."""
    is_right = trace.vertices[:, 0] > 0
    entries = np.flatnonzero(is_right & ~np.roll(is_right, 1))
    if len(entries) != 1 or (count or 0) % 2:
        return Shape.along([trace], count)
    run = (entries[0] + np.arange(-1, is_right.sum() + 1)) % len(is_right)
    half = trace.vertices[run]
    for end, inner in ((0, 1), (-1, -2)):
        half[end] += (half[inner] - half[end]) * half[end, 0] / (half[end, 0] - half[inner, 0])
        half[end, 0] = 0.0
    mass = polygon.edge_lengths(half) * trace.density[run]
    mass[-1] = 0.0  # back along the axis
    corners = np.flatnonzero(np.isin(run, trace.corners))
    before = np.r_[0, np.cumsum(mass)][corners]
    tips = [(before < 0.5).any(), (before > mass.sum() - 0.5).any()]
    corners = corners[(before >= 0.5) & (before <= mass.sum() - 0.5)]
    wanted = count // 2 if count else max(round(mass.sum()), FEWEST_POINTS // 2)
    places, pinned = bspline.spread(mass, np.r_[0, corners], wanted)
    joints, pinned = np.vstack([half[:1], polygon.along(half, places[1:]), half[-1:]]), pinned[1:]
    joints = np.vstack([joints, joints[-2:0:-1] * _FLIP])
    marks = np.r_[tips[0], pinned, tips[1], pinned[::-1]]
    points = bspline.through(joints, np.array([0, len(joints)]), marks)
    points = (points + points[-np.arange(len(points))] * _FLIP) / 2
    return Shape.single(points, trace.id, np.flatnonzero(marks).tolist())


def tied(
    points: ControlPoints, rows: Matrix, moved: Indices, is_slide: Mask
) -> tuple[Indices, Matrix]:
    """Of some directions, those that stay, and the same with each point's reflection following."""
    index = np.arange(len(points.data))
    partners = index.copy()
    for own in points.layout.split(index):
        reflected: Array = points.data[own[-np.arange(len(own))]] * _FLIP
        if np.abs(points.data[own] - reflected).max() < 1e-9 * np.ptp(reflected):
            partners[own] = own[-np.arange(len(own))]
    has_twin = partners != index
    is_pole = np.zeros(len(index), np.bool_)
    is_pole[points.layout.neighbours[1]] = has_twin
    is_pole &= ~has_twin
    kept = np.flatnonzero((partners >= index)[moved] & ~(is_pole[moved] & is_slide))
    twins = bezier.rows_matrix(1.0 * has_twin[:, None], partners[:, None], len(index))
    following = sparse.kron(twins, np.diag(_FLIP), format="csr")
    return kept, rows[kept] + rows[kept] @ following
