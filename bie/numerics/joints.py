"""Continuity at the joints between Bezier patches."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from bie.numerics import bezier
from bie.numerics.arrays import Array, Indices, Matrix

# What must vanish, over the five control points around a joint.
_SLOPE, _BEND = (0, 1, -2, 1, 0), (1, -2, 0, 2, -1)
_CONDITIONS = {"C0": (), "G1": (), "C1": (_SLOPE,), "C2": (_SLOPE, _BEND)}
LEAST_DEGREE = {"C0": 1, "G1": 2, "C1": 2, "C2": 3}


def projector(degree: int, joints: Sequence[str]) -> Matrix:
    """The map to the nearest control points of one loop that make its C1 and C2 joints so."""
    size = degree * len(joints)
    conditions = [(degree * k, c) for k, joint in enumerate(joints) for c in _CONDITIONS[joint]]
    rows = np.zeros((len(conditions), size))
    for row, (at, condition) in zip(rows, conditions, strict=True):
        np.add.at(row, np.arange(at - 2, at + 3) % size, condition)
    nearest = np.eye(size) - np.linalg.pinv(rows) @ rows
    return sparse.csr_array(np.where(np.abs(nearest) > 1e-15, nearest, 0))


def aligned(
    points: Array, joints: Indices, before: Indices, after: Indices
) -> tuple[Array, Matrix]:
    """Make `joints` G1: move each onto the line between its handles, keeping their lengths' ratio.

    Returns the points and their derivative.
    """
    a, joint, b = points[before[joints]], points[joints], points[after[joints]]
    p, q = (np.maximum(np.hypot(*arm.T), 1e-100)[:, None] for arm in (joint - a, b - joint))
    share = p / (p + q)
    moved = points.copy()
    moved[joints] = a + share * (b - a)
    by_first, by_second = (joint - a) * q / p / (p + q) ** 2, (joint - b) * p / q / (p + q) ** 2
    first, second = ((b - a)[:, :, None] * by[:, None, :] for by in (by_first, by_second))
    part, others = share[:, :, None] * np.eye(2), np.setdiff1d(np.arange(len(points)), joints)
    blocks = [
        np.tile(np.eye(2), (len(others), 1, 1)),
        np.eye(2) - part - first,
        first - second,
        part + second,
    ]
    rows = np.concatenate([others, joints, joints, joints])
    columns = np.concatenate([others, before[joints], joints, after[joints]])
    return moved, bezier.blocks_matrix(np.concatenate(blocks), rows, columns, (len(points),) * 2)
