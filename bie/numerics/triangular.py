"""Quick products with a matrix that is zero above a diagonal, and smooth well below it."""

from typing import NamedTuple

import numpy as np

from bie.numerics.arrays import Array
from bie.numerics.threads import in_bands

_WIDTH, _FEWEST_COLUMNS = 64, 256
_NEGLIGIBLE = 1e-10
"""A singular value, as a share of the greatest. A projection's entries are no more exact."""


class _Block(NamedTuple):
    """Some columns: `near` in the `rows` at the diagonal, and below them `mixes` of some shapes."""

    rows: slice
    columns: slice
    shapes: slice
    near: Array
    mixes: Array


class Triangular:
    """The smooth part of a few columns has a low rank, so a product grows little faster than x."""

    def __init__(self, matrix: Array) -> None:
        self._matrix, self._blocks, shapes = matrix, [], [np.zeros((len(matrix), 0))]
        for left in range(0, matrix.shape[1] * (matrix.shape[1] >= _FEWEST_COLUMNS), _WIDTH):
            columns = slice(left, left + _WIDTH)
            far = matrix[:, columns].copy()
            tops = (far != 0).argmax(axis=0)
            rows = slice(tops.min(), 2 * tops.max() - tops.min() + 1)
            near, far[rows] = far[rows].copy(), 0
            _, sizes, mixes = np.linalg.svd(np.linalg.qr(far, "r"), full_matrices=False)
            mixes = mixes[sizes > _NEGLIGIBLE * sizes[0]]
            first = sum(own.shape[1] for own in shapes)
            self._blocks.append(
                _Block(rows, columns, slice(first, first + len(mixes)), near, mixes)
            )
            shapes.append(far @ mixes.T)
        self._shapes = np.hstack(shapes)

    def times(self, x: Array) -> Array:
        """x @ matrix"""
        if not self._blocks:
            return x @ self._matrix
        out = np.empty((len(x), self._matrix.shape[1]))

        def band(top: int, stop: int) -> None:
            amounts = x[top:stop] @ self._shapes
            for rows, columns, shapes, near, mixes in self._blocks:
                out[top:stop, columns] = x[top:stop, rows] @ near + amounts[:, shapes] @ mixes

        in_bands(band, len(x), 10 * out.size)
        return out

    def transposed_times(self, y: Array) -> Array:
        """y @ matrix.T"""
        if not self._blocks:
            return y @ self._matrix.T
        out = np.empty((len(y), len(self._matrix)))

        def band(top: int, stop: int) -> None:
            amounts = np.hstack([y[top:stop, own.columns] @ own.mixes.T for own in self._blocks])
            np.matmul(amounts, self._shapes.T, out[top:stop])
            for rows, columns, _, near, _ in self._blocks:
                out[top:stop, rows] += y[top:stop, columns] @ near.T

        in_bands(band, len(y), 10 * out.size)
        return out
