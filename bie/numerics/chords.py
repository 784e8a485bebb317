"""Polygons projected with no raster: the length of ray inside them, averaged over each bin.

In each view a vertex has a place u on the detector and a depth d, and a bin holds -∮ d du over its
width. Derivatives are integrals along the edges, so they hold with vertices on a bin's border.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from bie.numerics import chord_kernels
from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.compressed import Rows
from bie.numerics.scanner import Scanner

_SAG = 0.02
"""In bins: how far a fan beam may bend an edge that is taken to be straight in u and d."""


def parts_needed(points: Array, after: Indices, scanner: Scanner) -> Indices:
    """Into how many each edge must be divided for a fan beam."""
    lengths = np.hypot(*(points[after] - points).T)
    return np.asarray(
        1 + (lengths * np.sqrt(scanner.vergence / (4 * _SAG * scanner.pitch))).astype(np.int64)
    )


class Chords:
    """Each edge counts with its weight, which is positive for matter on its left."""

    def __init__(self, points: Array, after: Indices, weights: Array, scanner: Scanner) -> None:
        self.scanner, self._after, self._weights = scanner, after, weights
        rays = np.cos(scanner.angles), np.sin(scanner.angles), 1 / scanner.pitch, scanner.vergence
        self._rays = (*rays, float(scanner.axis))
        self._points = np.ascontiguousarray(points.T)

    @cached_property
    def lengths(self) -> Array:
        sums = np.zeros(self.scanner.shape)
        chord_kernels.project(self._points, self._after, self._weights, self._rays, sums)
        sums *= self.scanner.obliquity
        return sums

    def pulled(self, sinogram: Array) -> Array:
        """The gradient of Σ sinogram · lengths by the points."""
        weighted = sinogram.reshape(self.scanner.shape) * self.scanner.obliquity
        return chord_kernels.pull(self._points, self._after, self._weights, self._rays, weighted).T

    def rows(self, directions: Array, moved: Indices | None = None) -> Rows:
        """How the lengths change as each of the `moved` points, or of all, goes its direction."""
        moved = np.arange(len(directions)) if moved is None else moved
        edges = self._points, np.argsort(self._after), self._after, self._weights
        parts = chord_kernels.rows(*edges, self._rays, moved, directions, self.scanner.obliquity)
        return Rows(*parts, self.scanner.bins * len(self.scanner.angles))

    def pushed(self, moves: Matrix) -> Matrix:
        """How the lengths change under each row of `moves`, which holds x, y for every point."""
        if not sparse.issparse(moves):
            return self._jacobian.mix(moves)
        shifts = moves.tobsr((1, 2))
        if (np.diff(shifts.indptr) == 1).all():  # each moves one point, as along its normal
            return self.rows(shifts.data[:, 0].astype(float), shifts.indices.astype(np.int64)).scipy
        return moves @ self._jacobian.scipy

    @cached_property
    def _jacobian(self) -> Rows:
        count = len(self._after)
        return self.rows(np.tile(np.eye(2), (count, 1)), np.arange(count).repeat(2))
