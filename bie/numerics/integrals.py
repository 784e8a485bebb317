"""Integrals of a whole density along parallel rays, where one matrix serves every row."""

from functools import cached_property

import numpy as np
from scipy import sparse

from bie.numerics.arrays import Array, Matrix, as_batch
from bie.numerics.field import interpolation
from bie.numerics.rays import Mesh, Rays
from bie.numerics.revolution import Solid
from bie.numerics.triangular import Triangular


class ParallelIntegrals:
    def __init__(self, rays: Rays, mesh: Mesh) -> None:
        row, profile = rays._replace(rows=1), mesh._replace(rows=1)
        self._sparse = Solid.filling(row, profile).projections(np.ones(mesh.columns, np.bool_))
        self.across: Array = self._sparse.toarray()
        """A row for each radius of the density, holding its projection."""
        heights = rays.top - rays.dy * (np.arange(rays.rows) + 0.5)
        self._down = interpolation((mesh.top - heights) / mesh.dy, mesh.rows)
        self._up = self._down.T.tocsr()

    @cached_property
    def _dense(self) -> Triangular:
        return Triangular(self.across)

    @cached_property
    def _each_down(self) -> Matrix:
        return sparse.kron(self._up, sparse.eye_array(self.across.shape[1]), format="csr")

    def push(self, batch: Matrix) -> Matrix:
        samples, count = len(self.across), batch.shape[0]
        if sparse.issparse(batch):
            projected = batch.reshape(-1, samples) @ self._sparse
            return projected.reshape(count, -1).tocsr() @ self._each_down
        densities = batch.reshape(count, -1, samples)
        return as_batch([self._down @ self._dense.times(own) for own in densities])

    def pull(self, batch: Array) -> Array:
        images = batch.reshape(len(batch), self._down.shape[0], -1)
        return as_batch([self._dense.transposed_times(self._up @ own) for own in images])
