"""Polygons cut down to a box."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from bie.numerics import bezier, polygon
from bie.numerics.arrays import Array, Indices, Matrix

_MOST_PIECES = 10_000


class Clipped(NamedTuple):
    points: Array
    sizes: tuple[int, ...]
    sources: list[int]
    """The loop that each new loop comes from."""
    jacobian: Matrix


def clipped(points: Array, offsets: Indices, low: Array, high: Array, step: float) -> Clipped:
    """Edges are cut into pieces no longer than `step`, and what lies outside moves onto the box."""
    after = polygon.neighbours(offsets)[1]
    lengths = np.hypot(*(points[after] - points).T)
    pieces = np.clip(np.ceil(lengths / step), 1, _MOST_PIECES).astype(np.int64)
    firsts, cutting = np.r_[0, np.cumsum(pieces)], bezier.subdivision(after, pieces)
    fine = cutting @ points
    inside = np.clip(fine, low, high)
    kept, sources = [], []
    for loop, own in enumerate(np.split(np.arange(len(fine)), firsts[offsets[1:-1]])):
        sides = np.sign(fine[own] - inside[own]) @ (1, 3)
        is_midway = (sides != 0) & (sides == np.roll(sides, 1)) & (sides == np.roll(sides, -1))
        own = own[~is_midway]
        own = own[(inside[own] != np.roll(inside[own], 1, axis=0)).any(axis=1)]
        if len(own) >= 3 and abs(polygon.area(inside[own])) > 1e-9 * step**2:
            kept.append(own)
            sources.append(loop)
    rows = np.concatenate([np.zeros(0, np.int64), *kept])
    is_free = sparse.diags_array(1.0 * (inside == fine)[rows].ravel())
    jacobian = is_free @ bezier.on_both_coordinates(cutting[rows])
    return Clipped(inside[rows], tuple(map(len, kept)), sources, jacobian)
