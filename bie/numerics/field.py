"""Smooth fields on a rectangle, as products of a basis down the rows and one across the columns."""

import numpy as np
from scipy import sparse

from bie.numerics import bezier, buffers
from bie.numerics.arrays import Array, Matrix

_B_SPLINE_AS_BEZIER = np.array([[1, 4, 1, 0], [0, 4, 2, 0], [0, 2, 4, 0], [0, 1, 4, 1]]) / 6


def basis(t: Array, count: int, polynomial: bool = False) -> Array:
    """`count` functions that sum to one, at each t from 0 to 1: a cubic spline, or a polynomial.

    A spline of four or fewer functions is a polynomial too.
    """
    if polynomial or count <= 4:
        return bezier.bernstein(count - 1, t)
    along = t * (count - 3)
    span = np.clip(along.astype(int), 0, count - 4)[:, None]
    values = np.zeros((len(t), count))
    weights = bezier.bernstein(3, along - span[:, 0]) @ _B_SPLINE_AS_BEZIER
    np.put_along_axis(values, span + np.arange(4), weights, axis=1)
    return values


def interpolation(places: Array, count: int) -> Matrix:
    """Linear interpolation of `count` samples at fractional indices, level beyond the ends."""
    places = np.clip(places, 0, count - 1)
    places = np.where(np.abs(places - places.round()) < 1e-11, places.round(), places)
    before, rows = places.astype(np.int64), np.arange(len(places))
    where = np.tile(rows, 2), np.r_[before, np.minimum(before + 1, count - 1)]
    weights = np.r_[1 + before - places, places - before]
    matrix = sparse.csr_array((weights, where), (len(places), count))
    matrix.eliminate_zeros()
    return matrix


def spread(coefficients: Array, down: Array, across: Array) -> Array:
    """The fields of a stack of coefficient arrays."""
    rows = down @ coefficients
    out = buffers.empty((*rows.shape[:-1], len(across)))
    # A product over one term is several times slower than broadcasting.
    product = np.multiply if across.shape[1] == 1 else np.matmul
    return np.asarray(product(rows, across.T, out=out))


def fit(terms: list[tuple[Array, Array, Array, Array]]) -> Array:
    """The coefficients C that minimise Σ weights · (down C acrossᵀ − values)² over the terms.

    Each term is (down, across, values, weights). What the data leave open stays level.
    """
    rows, columns = terms[0][0].shape[1], terms[0][1].shape[1]
    normal, right = np.zeros((rows * columns,) * 2), np.zeros((rows, columns))
    for down, across, values, weights in terms:
        pairs = [np.einsum("ia,ib->iab", b, b).reshape(len(b), -1) for b in (down, across)]
        products = (pairs[0].T @ weights @ pairs[1]).reshape(rows, rows, columns, columns)
        normal += products.transpose(0, 2, 1, 3).reshape(normal.shape)
        right += down.T @ (weights * values) @ across
    level = np.eye(len(normal)) - (1 - 1e-6) / len(normal)
    ridge = 1e-7 * (normal.diagonal().mean() or 1.0) * level
    return np.asarray(np.linalg.solve(normal + ridge, right.ravel())).reshape(rows, columns)
