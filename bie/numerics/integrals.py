"""Integrals of an axially symmetric density along rays.

The density is linear in the square of the radius between its samples, and in the height between
their rows, so it integrates in closed form.
"""

from functools import cached_property
from math import copysign, sqrt

import numpy as np
from scipy import sparse

from bie.numerics.arrays import Array, Indices, Mask, Matrix
from bie.numerics.field import interpolation
from bie.numerics.jit import kernel
from bie.numerics.rays import Mesh, Rays, Stretches, through
from bie.numerics.threads import in_bands


class Integrals:
    """The linear map from a density to the rays' pixels."""

    def __init__(self, rays: Rays, mesh: Mesh, stretches: Stretches) -> None:
        self._stretches, self._shape = (
            stretches,
            (rays.rows * rays.columns, mesh.rows * mesh.columns),
        )
        self._geometry = (rays, mesh, *rays.centres(), *mesh.knots())
        self._count, self._work = len(stretches.pixels), 5 * len(stretches.pixels) * mesh.columns

    def each(self, density: Array) -> tuple[Array, Array]:
        """For each stretch, its integral and the density at its end."""
        out = np.empty((2, self._count))
        flat = np.ascontiguousarray(density).ravel()
        arguments = (self._geometry, self._stretches, flat, out)
        in_bands(lambda *band: _gather(*arguments, *band), self._count, self._work)
        return out[0], out[1]

    def push(self, batch: Matrix) -> Matrix:
        if sparse.issparse(batch):
            return batch @ self.columns(
                np.bincount(batch.tocsr().indices, None, self._shape[1]) > 0
            )
        return np.array(
            [self._stretches.summed(self.each(own)[0], self._shape[0]) for own in batch]
        )

    def pull(self, batch: Array) -> Array:
        def one(image: Array) -> Array:
            arguments = (self._geometry, self._stretches, image)
            bands = in_bands(lambda *band: _scatter(*arguments, *band), self._count, self._work)
            return np.asarray(np.sum(bands, axis=0))

        return np.array([one(image) for image in np.ascontiguousarray(batch)])

    def columns(self, wanted: Mask) -> Matrix:
        """A row for each sample of the density, holding the projection of those `wanted`."""
        values, samples, pixels = _entries(self._geometry, self._stretches, wanted)
        return sparse.csr_array((values, (samples, pixels)), self._shape[::-1])


class ParallelIntegrals:
    """The same for a whole density in a parallel beam, where one matrix serves every row."""

    def __init__(self, rays: Rays, mesh: Mesh) -> None:
        row, profile = rays._replace(rows=1), mesh._replace(rows=1)
        integrals = Integrals(row, profile, through(row, mesh.edge))
        self.across: Array = integrals.columns(np.ones(mesh.columns, np.bool_)).toarray()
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
        return np.array([(self._down @ rows).ravel() for rows in projected])

    def pull(self, batch: Array) -> Array:
        images = batch.reshape(len(batch), self._down.shape[0], -1)
        return np.array([(self._down.T @ image @ self.across.T).ravel() for image in images])


Geometry = tuple[Rays, Mesh, Array, Array, Array, Indices]


@kernel
def _trace(
    geometry: Geometry, pixel: int, depth: float, at: Indices, of: Array
) -> tuple[int, float]:
    """The knots that a stretch meets: how many, and how far it ends between the last two.

    For each, `at` gets the samples above and below it, and `of` its weight and the lower's share.
    """
    rays, mesh, passing, cosines, squares, columns = geometry
    row, column = divmod(pixel, rays.columns)
    height = (rays.top - rays.dy * (row + 0.5)) * cosines[column]
    closest = (mesh.top - height * cosines[column]) / mesh.dy
    descent = -height * rays.vergence * copysign(1.0, depth) / mesh.dy
    square, depth = passing[column] ** 2, abs(depth)
    first = np.searchsorted(squares, square, side="right") - 1
    t, carried, share = 0.0, 0.0, 0.0
    for knot in range(first, len(squares)):
        n, is_last = knot - first, knot > first and (t >= depth or knot == len(squares) - 1)
        place = min(max(closest + descent * t, 0.0), mesh.rows - 1.0)
        at[n, 0] = int(place) * mesh.columns + columns[knot]
        at[n, 1] = min(int(place) + 1, mesh.rows - 1) * mesh.columns + columns[knot]
        of[n, 0], of[n, 1] = carried, place - int(place)
        if is_last:
            return n + 1, share
        inner, per_gap = squares[knot] - square, 1 / (squares[knot + 1] - squares[knot])
        ahead = sqrt(squares[knot + 1] - square)
        end = min(ahead, depth)
        carried = (end - t) * ((end * end + end * t + t * t) * (1 / 3) - inner) * per_gap
        of[n, 0] += end - t - carried
        t, share = ahead, (end * end - inner) * per_gap
    return 0, 0.0


@kernel
def _scratch(geometry: Geometry) -> tuple[Indices, Array]:
    return np.empty((len(geometry[4]), 2), np.int64), np.empty((len(geometry[4]), 2))


@kernel
def _gather(
    geometry: Geometry, stretches: Stretches, density: Array, out: Array, first: int, stop: int
) -> None:
    at, of = _scratch(geometry)
    for i in range(first, stop):
        count, share = _trace(geometry, stretches.pixels[i], stretches.depths[i], at, of)
        total, before, value = 0.0, 0.0, 0.0
        for n in range(count):
            above = density[at[n, 0]]
            before, value = value, above + of[n, 1] * (density[at[n, 1]] - above)
            total += of[n, 0] * value
        out[0, i], out[1, i] = total, before + share * (value - before)


@kernel
def _scatter(
    geometry: Geometry, stretches: Stretches, image: Array, first: int, stop: int
) -> Array:
    at, of = _scratch(geometry)
    density = np.zeros(geometry[1].rows * geometry[1].columns)
    for i in range(first, stop):
        value = stretches.weights[i] * image[stretches.pixels[i]]
        for n in range(_trace(geometry, stretches.pixels[i], stretches.depths[i], at, of)[0]):
            below = value * of[n, 0] * of[n, 1]
            density[at[n, 0]] += value * of[n, 0] - below
            density[at[n, 1]] += below
    return density


@kernel
def _entries(
    geometry: Geometry, stretches: Stretches, wanted: Mask
) -> tuple[Array, Indices, Indices]:
    at, of = _scratch(geometry)
    values, samples, pixels = np.empty(0), np.empty(0, np.int64), np.empty(0, np.int64)
    for is_counted in (False, True):
        k = 0
        for i in range(len(stretches.pixels)):
            for n in range(_trace(geometry, stretches.pixels[i], stretches.depths[i], at, of)[0]):
                for side in range(2):
                    value = stretches.weights[i] * of[n, 0] * (of[n, 1] if side else 1 - of[n, 1])
                    if value and wanted[at[n, side]]:
                        if is_counted:
                            values[k], samples[k], pixels[k] = (
                                value,
                                at[n, side],
                                stretches.pixels[i],
                            )
                        k += 1
        if not is_counted:
            values, samples, pixels = np.empty(k), np.empty(k, np.int64), np.empty(k, np.int64)
    return values, samples, pixels
