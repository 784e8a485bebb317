"""Closed piecewise Bezier curves.

A loop of n patches of degree d has n·d control points: each patch's first d, its last being the
next patch's first. Matrices here act on an n × 2 array of points.
"""

from functools import cache
from math import comb

import numpy as np
from scipy import sparse

from bie.numerics.arrays import Array, Indices, Matrix


def bernstein(degree: int, t: Array) -> Array:
    """The Bernstein polynomials at each t, one column per control point."""
    k = np.arange(degree + 1)
    t = t[:, None]
    return np.asarray([comb(degree, i) for i in k] * t**k * (1 - t) ** (degree - k))


def bernstein_slope(degree: int, t: Array) -> Array:
    lower = bernstein(degree - 1, t)
    return np.asarray(degree * (np.pad(lower, ((0, 0), (1, 0))) - np.pad(lower, ((0, 0), (0, 1)))))


def patch_indices(degree: int, patches: Indices) -> Indices:
    """The control points of every patch, one row each. `patches` counts them per loop."""
    indices: Indices = degree * np.arange(patches.sum())[:, None] + np.arange(degree + 1)
    indices[np.cumsum(patches) - 1, -1] -= degree * patches
    return indices


def sampling_matrix(degree: int, patches: Indices, samples: Indices) -> Matrix:
    """The map to points evenly spaced in t, with `samples[k]` on each patch of loop k."""
    per_patch = np.repeat(samples, patches)
    patch = np.repeat(np.arange(len(per_patch)), per_patch)
    t = (np.arange(len(patch)) - (np.cumsum(per_patch) - per_patch)[patch]) / per_patch[patch]
    return rows_matrix(
        bernstein(degree, t), patch_indices(degree, patches)[patch], degree * len(per_patch)
    )


def recut_matrix(degree: int, patches: Indices, new_degree: int, pieces: int = 1) -> Matrix:
    """The map to the same curves with each patch cut into `pieces` of `new_degree`.

    It is exact unless the degree falls, when it interpolates.
    """
    t = np.linspace(0, 1, new_degree + 1)
    to_control = np.linalg.inv(bernstein(new_degree, t))[:-1]
    weights = np.vstack([to_control @ bernstein(degree, (k + t) / pieces) for k in range(pieces)])
    columns = patch_indices(degree, patches).repeat(len(weights), axis=0)
    return rows_matrix(np.tile(weights, (patches.sum(), 1)), columns, degree * patches.sum())


def rows_matrix(weights: Array, columns: Matrix, width: int) -> Matrix:
    """A sparse matrix whose row i holds `weights[i]` at `columns[i]`."""
    starts = weights.shape[1] * np.arange(len(weights) + 1)
    return sparse.csr_array((weights.ravel(), columns.ravel(), starts), (len(weights), width))


def point_rows_matrix(weights: Array, points: Indices, count: int) -> Matrix:
    """Rows over `count` flattened points: row i holds an (x, y) pair for each of `points[i]`."""
    return rows_matrix(weights, 2 * points[..., None] + (0, 1), 2 * count)


def subdivision(after: Indices, parts: Indices) -> Matrix:
    """The map to the vertices of the divided edges."""
    edges = np.repeat(np.arange(len(after)), parts)
    along = (np.arange(len(edges)) - (np.cumsum(parts) - parts)[edges]) / parts[edges]
    ends = np.column_stack([edges, after[edges]])
    return rows_matrix(np.column_stack([1 - along, along]), ends, len(after))


def on_both_coordinates(matrix: Matrix) -> Matrix:
    """The same map between flattened points (x0, y0, x1, y1, ...)."""
    matrix = matrix.tocsr()
    row = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
    order = np.argsort(np.concatenate([2 * row, 2 * row + 1]), kind="stable")
    columns = np.concatenate([2 * matrix.indices, 2 * matrix.indices + 1])[order]
    starts = np.concatenate([[0], np.cumsum(np.diff(matrix.indptr).repeat(2))])
    shape = (2 * matrix.shape[0], 2 * matrix.shape[1])
    return sparse.csr_array((np.tile(matrix.data, 2)[order], columns, starts), shape)


def blocks_matrix(blocks: Array, rows: Indices, columns: Indices, shape: tuple[int, int]) -> Matrix:
    """A map between flattened points in which point `columns[i]` adds `blocks[i]` to `rows[i]`."""
    down = np.broadcast_to(2 * rows[:, None, None] + [[0], [1]], blocks.shape).ravel()
    across = np.broadcast_to(2 * columns[:, None, None] + [[0, 1]], blocks.shape).ravel()
    return sparse.csr_array((blocks.ravel(), (down, across)), (2 * shape[0], 2 * shape[1]))


@cache
def _moments(degree: int) -> Array:
    """The integral of each Bernstein polynomial times the slope of each."""
    t, weights = np.polynomial.legendre.leggauss(degree)
    t = (t + 1) / 2
    return np.asarray((bernstein(degree, t).T * weights / 2) @ bernstein_slope(degree, t))


def area_gradient(points: Array, degree: int, patches: Indices) -> Array:
    """The exact gradient of the signed area. The area, being quadratic, is ½ gradient · points."""
    # Moving the curve by δ adds ∮ δ × tangent.
    indices = patch_indices(degree, patches)
    tangents = _moments(degree) @ points[indices]
    gradient = np.zeros_like(points)
    np.add.at(gradient, indices, tangents[..., ::-1] * (1, -1))
    return gradient
