"""Square roots F of a positive matrix A = F Fᵀ. Each method takes a vector, or one in each row.

`coloured` applies F⁻ᵀ, which gives white noise the covariance A⁻¹, and `uncoloured` undoes that.
`whitened` applies F⁻¹. A matrix that is not positive raises LinAlgError.
"""

from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import splu

from bie.numerics.arrays import Array, Indices, Matrix

_RIGID = 1e12


def symmetric_lu(matrix: Matrix) -> Any:
    """Without pivoting, which a positive matrix does not need, and which would fill it in."""
    return splu(matrix.tocsc(), "COLAMD", diag_pivot_thresh=0, options={"SymmetricMode": True})


def units(indices: Indices, size: int) -> Array:
    return np.asarray(1.0 * (indices[:, None] == np.arange(size)))


class DenseFactor:
    def __init__(self, matrix: Array) -> None:
        self._lower = linalg.cholesky(matrix, lower=True, check_finite=False)

    def coloured(self, white: Array) -> Array:
        return self._divided(white, True)

    def uncoloured(self, step: Array) -> Array:
        return np.asarray(step @ self._lower)

    def whitened(self, gradient: Array) -> Array:
        return self._divided(gradient, False)

    def _divided(self, rows: Array, transposed: bool) -> Array:
        return lapack.dtrtrs(self._lower, rows.T, True, transposed)[0].T if rows.size else rows

    def coloured_holding(self, held: Indices, white: Array) -> Array:
        """As `coloured`, given that some coordinates stay at zero."""
        fixed = np.linalg.qr(self.whitened(units(held, len(self._lower))).T)[0]
        return self.coloured(white - white @ fixed @ fixed.T)


class SparseFactor:
    def __init__(self, matrix: Matrix) -> None:
        self._matrix, self._lu = matrix, symmetric_lu(matrix)
        pivots, order = self._lu.U.diagonal(), self._lu.perm_c
        if pivots.min() <= 0 or not np.array_equal(order, self._lu.perm_r):
            raise linalg.LinAlgError("The matrix is not positive.")
        self._root = (self._lu.L @ sparse.diags_array(np.sqrt(pivots)))[:, order].tocsr()[order]

    def coloured(self, white: Array) -> Array:
        return np.asarray(self._lu.solve(self._root @ white.T).T)

    def uncoloured(self, step: Array) -> Array:
        return np.asarray(step @ self._root)

    def whitened(self, gradient: Array) -> Array:
        return self.uncoloured(self._lu.solve(gradient.T).T)

    def coloured_holding(self, held: Indices, white: Array) -> Array:
        diagonal = self._matrix.diagonal()
        stiffening = _RIGID * diagonal * np.bincount(held, minlength=len(diagonal))
        return SparseFactor(self._matrix + sparse.diags_array(stiffening)).coloured(white)
