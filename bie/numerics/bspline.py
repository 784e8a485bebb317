"""Closed uniform cubic B-splines, which pass through any control point marked as a corner."""

import numpy as np

from bie.numerics import bezier, polygon
from bie.numerics.arrays import Array, Indices, Mask, Matrix
from bie.numerics.jit import kernel

_JOINT = (1 / 6, 4 / 6, 1 / 6)


def bezier_matrix(offsets: Indices, corners: Mask) -> Matrix:
    """The map from control points to the same curve as cubic Bezier patches, one per point."""
    before, after = polygon.neighbours(offsets)
    weights = np.tile([_JOINT, (0, 2 / 3, 1 / 3), (0, 1 / 3, 2 / 3)], (len(corners), 1, 1))
    weights[corners, 0] = (0, 1, 0)
    columns = np.column_stack([before, np.arange(len(corners)), after]).repeat(3, axis=0)
    return bezier.rows_matrix(weights.reshape(-1, 3), columns, len(corners))


def trace(points: Array, offsets: Indices, corners: Mask, samples: int) -> Array:
    """Points on the curves, `samples` for each control point, starting at its joint."""
    before, after = polygon.neighbours(offsets)
    ahead = points[after]
    joints = np.where(corners[:, None], points, (points[before] + 4 * points + ahead) / 6)
    patches = np.stack([joints, (2 * points + ahead) / 3, (points + 2 * ahead) / 3, joints[after]])
    basis = bezier.bernstein(3, np.arange(samples) / samples)
    return np.asarray(basis @ patches.transpose(1, 0, 2)).reshape(-1, 2)


def through(joints: Array, offsets: Indices, corners: Mask) -> Array:
    """Control points of the splines that pass through `joints`."""
    before, after = polygon.neighbours(offsets)
    return _interpolated(np.ascontiguousarray(joints), before, after, corners)


@kernel
def _interpolated(joints: Array, before: Indices, after: Indices, corners: Mask) -> Array:
    points = joints.copy()
    for _ in range(30):  # each sweep at least halves the error
        for i in range(len(points)):
            for axis in range(0 if corners[i] else 2):
                others = points[before[i], axis] + points[after[i], axis]
                points[i, axis] = (6 * joints[i, axis] - others) / 4
    return points


def spread(mass: Array, pinned: Indices, count: int) -> tuple[Array, Mask]:
    """Place about `count` points on a loop so that equal `mass` lies between neighbours.

    `mass[i]` belongs to the edge after vertex i. Each `pinned` vertex gets a point. Returns the
    places as fractional vertex indices, and which of them are pinned.
    """
    total = np.concatenate([[0.0], np.cumsum(mass)])
    stops = total[pinned] if len(pinned) else np.zeros(1)
    stops = np.append(stops, stops[0] + total[-1])
    shares = np.maximum(np.diff(np.round((stops - stops[0]) / total[-1] * count)), 1).astype(int)
    firsts = np.concatenate([[0], np.cumsum(shares)])
    levels = np.interp(np.arange(firsts[-1]), firsts, stops) % total[-1]
    is_pinned = np.zeros(len(levels), np.bool_)
    is_pinned[firsts[: len(pinned)]] = True
    return np.interp(levels, total, np.arange(len(total))), is_pinned
