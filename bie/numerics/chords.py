"""Polygons projected with no raster: the length of ray inside them, averaged over each bin.

In each view a vertex has a place u on the detector and a depth d, and a bin holds -∮ d du over its
width. Derivatives are integrals along the edges, so they hold with vertices on a bin's border.
"""

from functools import cached_property

import numpy as np

from bie.numerics import chord_kernels
from bie.numerics.arrays import Array, Indices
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

    def rows(self, directions: Array) -> Rows:
        """How the lengths change as each point moves in its direction: a row for each point."""
        before = np.argsort(self._after)
        edges = self._points, before, self._after, self._weights
        parts = chord_kernels.rows(*edges, self._rays, directions, self.scanner.obliquity)
        return Rows(*parts, self.scanner.bins * len(self.scanner.angles))
