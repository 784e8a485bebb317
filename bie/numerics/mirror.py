"""Polygons made symmetric by reflecting what lies on one side of a line through the origin."""

from typing import NamedTuple

import numpy as np

from bie.numerics import bezier, polygon
from bie.numerics.arrays import Array, Indices, Matrix


class Mirrored(NamedTuple):
    points: Array
    sizes: list[int]
    sources: list[int]
    """The loop that each new loop comes from."""
    jacobian: Matrix


def mirrored(points: Array, offsets: Indices, normal: Array) -> Mirrored | None:
    """Keep the side that `normal` points to. None if nothing lies there."""
    before, after = polygon.neighbours(offsets)
    side = points @ normal
    # Each new vertex is: a kept vertex; the vertex beyond the line if it is a crossing; reflected.
    loops: list[list[tuple[int, int, bool]]] = []
    sources = []
    for loop, indices in enumerate(np.split(np.arange(len(points)), offsets[1:-1])):
        kept = side[indices] > 0
        if kept.all():
            new = [[(i, i, flip) for i in indices[:: -1 if flip else 1]] for flip in (False, True)]
        else:
            indices = np.roll(indices, -kept.argmin())
            runs = [run[1:] for run in np.split(indices, np.flatnonzero(side[indices] <= 0))]
            new = [
                [
                    (run[0], before[run[0]], False),
                    *((i, i, False) for i in run),
                    (run[-1], after[run[-1]], False),
                    *((i, i, True) for i in run[::-1]),
                ]
                for run in runs
                if len(run)
            ]
        loops += new
        sources += [loop] * len(new)
    if not loops:
        return None
    near, far, flipped = np.concatenate(loops).T
    edges, crosses = points[far] - points[near], near != far
    drop = np.where(crosses, side[near] - side[far], 1.0)
    t = (crosses * side[near] / drop)[:, None, None]
    blocks = (
        np.eye(2) + (edges / drop[:, None] - 2 * flipped[:, None] * normal)[:, :, None] * normal
    )
    rows = np.tile(np.arange(len(near)), 2)
    jacobian = bezier.blocks_matrix(
        np.concatenate([(1 - t) * blocks, t * blocks]),
        rows,
        np.r_[near, far],
        (len(near), len(points)),
    )
    new_points = points[near] + t[:, 0] * edges - 2 * (flipped * side[near])[:, None] * normal
    return Mirrored(new_points, [len(loop) for loop in loops], sources, jacobian)
