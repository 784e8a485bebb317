"""Integrals of a whole density along parallel rays, where one matrix serves every row."""

from functools import cached_property

import numpy as np
from scipy import sparse

from bie.numerics.arrays import Array, Matrix, as_batch
from bie.numerics.field import interpolation
from bie.numerics.rays import Mesh, Rays
from bie.numerics.revolution import Solid


class ParallelIntegrals:
    def __init__(self, rays: Rays, mesh: Mesh) -> None:
        row, profile = rays._replace(rows=1), mesh._replace(rows=1)
        everything = np.ones(mesh.columns, np.bool_)
        self.across: Array = Solid.filling(row, profile).projections(everything).toarray()
        heights = rays.top - rays.dy * (np.arange(rays.rows) + 0.5)
        self._down = interpolation((mesh.top - heights) / mesh.dy, mesh.rows)

    @cached_property
    def _sparse(self) -> tuple[Matrix, Matrix]:
        down = sparse.kron(self._down.T, sparse.eye_array(self.across.shape[1]), format="csr")
        return sparse.csr_array(self.across), down

    def push(self, batch: Matrix) -> Matrix:
        samples, count = len(self.across), batch.shape[0]
        if sparse.issparse(batch):
            across, down = self._sparse
            return (batch.reshape(-1, samples) @ across).reshape(count, -1).tocsr() @ down
        projected = batch.reshape(count, -1, samples) @ self.across
        return as_batch([self._down @ rows for rows in projected])

    def pull(self, batch: Array) -> Array:
        images = batch.reshape(len(batch), self._down.shape[0], -1)
        return as_batch([self._down.T @ image @ self.across.T for image in images])
