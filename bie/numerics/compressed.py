"""Sparse rows without SciPy's checks, which on a small fit take longer than the arithmetic."""

from functools import cached_property

import numpy as np
from scipy import sparse

from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.jit import kernel


class Rows:
    """Row i holds `values[starts[i]:starts[i + 1]]` at those `indices`, which may repeat."""

    def __init__(self, values: Array, indices: Indices, starts: Indices, width: int) -> None:
        self.values, self.indices, self.starts = values, indices, starts
        self.shape = (len(starts) - 1, width)

    @classmethod
    def of(cls, matrix: Matrix) -> "Rows":
        own = matrix.tocsr()
        indices, starts = (a.astype(np.int64, copy=False) for a in (own.indices, own.indptr))
        return cls(own.data.astype(np.float64, copy=False), indices, starts, own.shape[1])

    @property
    def parts(self) -> tuple[Array, Indices, Indices]:
        return self.values, self.indices, self.starts

    def dots(self, batch: Array) -> Array:
        """batch @ self.T"""
        if len(batch) > 3 and len(self.values) > 100_000:  # SciPy reads the rows only once
            return np.asarray(self.scipy @ batch.T).T
        return _dots(*self.parts, np.ascontiguousarray(batch, np.float64))

    def mix(self, batch: Array) -> Array:
        """batch @ self"""
        out = np.zeros((len(batch), self.shape[1]))
        _mix(*self.parts, np.ascontiguousarray(batch, np.float64), out)
        return out

    @cached_property
    def scipy(self) -> Matrix:
        return sparse.csr_array(self.parts, self.shape)


@kernel
def _dots(values: Array, indices: Indices, starts: Indices, batch: Array) -> Array:
    out = np.empty((len(batch), len(starts) - 1))
    for k in range(len(batch)):
        vector = batch[k]
        for i in range(len(starts) - 1):
            total = 0.0
            for p in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
                total += values[p] * vector[np.uint64(indices[p])]
            out[k, i] = total
    return out


@kernel
def _mix(values: Array, indices: Indices, starts: Indices, batch: Array, out: Array) -> None:
    for k in range(len(batch)):
        vector = out[k]
        for i in range(len(starts) - 1):
            for p in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
                vector[np.uint64(indices[p])] += values[p] * batch[k, i]
