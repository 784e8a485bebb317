"""Polygons projected with no raster: the length of ray inside them, averaged over each bin.

In each view a vertex has a place u on the detector and a depth d, and a bin holds -∮ d du over its
width. Derivatives are integrals along the edges, so they hold with vertices on a bin's border.
"""

from functools import cached_property

import numpy as np

from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.bezier import rows_matrix
from bie.numerics.compressed import Rows
from bie.numerics.jit import kernel
from bie.numerics.scanner import Scanner

_SAG = 0.02
"""In bins: how far a fan beam may bend an edge that is taken to be straight in u and d."""


def parts_needed(points: Array, after: Indices, scanner: Scanner) -> Indices:
    """Into how many each edge must be divided for a fan beam."""
    lengths = np.hypot(*(points[after] - points).T)
    return np.asarray(
        1 + (lengths * np.sqrt(scanner.vergence / (4 * _SAG * scanner.pitch))).astype(np.int64)
    )


def subdivision(after: Indices, parts: Indices) -> Matrix:
    """The map to the vertices of the divided edges."""
    edges = np.repeat(np.arange(len(after)), parts)
    along = (np.arange(len(edges)) - (np.cumsum(parts) - parts)[edges]) / parts[edges]
    ends = np.column_stack([edges, after[edges]])
    return rows_matrix(np.column_stack([1 - along, along]), ends, len(after))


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
        _project(self._points, self._after, self._weights, self._rays, sums)
        sums *= self.scanner.obliquity
        return sums

    def pulled(self, sinogram: Array) -> Array:
        """The gradient of Σ sinogram · lengths by the points."""
        weighted = sinogram.reshape(self.scanner.shape) * self.scanner.obliquity
        return _pull(self._points, self._after, self._weights, self._rays, weighted).T

    def rows(self, directions: Array) -> Rows:
        """How the lengths change as each point moves in its direction: a row for each point."""
        before = np.argsort(self._after)
        edges = self._points, before, self._after, self._weights
        parts = _rows(*edges, self._rays, directions, self.scanner.obliquity)
        return Rows(*parts, self.scanner.bins * len(self.scanner.angles))


_Rays = tuple[Array, Array, float, float, float]


@kernel
def _seen(x: float, y: float, view: int, rays: _Rays) -> tuple[float, float, float, float]:
    """u, d, and the derivatives of u by x and y."""
    cosines, sines, scale, vergence, axis = rays
    cos, sin = cosines[view], sines[view]
    depth = y * cos - x * sin
    nearness = 1 / (1 + vergence * depth)
    across, scale = (x * cos + y * sin) * nearness, scale * nearness
    lean = vergence * across
    return axis + across * rays[2], depth, scale * (cos + lean * sin), scale * (sin - lean * cos)


@kernel
def _view(points: Array, view: int, rays: _Rays, out: Array) -> None:
    for i in range(points.shape[1]):
        out[0, i], out[1, i], out[2, i], out[3, i] = _seen(points[0, i], points[1, i], view, rays)


@kernel
def _project(points: Array, after: Indices, weights: Array, rays: _Rays, sums: Array) -> None:
    seen, bins = np.empty((4, len(after))), sums.shape[1]
    for view in range(len(sums)):
        _view(points, view, rays, seen)
        row = sums[view]
        for i in range(len(after)):
            u0, d0, u1, d1 = seen[0, i], seen[1, i], seen[0, after[i]], seen[1, after[i]]
            low, high = max(min(u0, u1), 0.0), min(max(u0, u1), bins - 1e-10)
            if low < high:
                slope, weight = (d1 - d0) / (u1 - u0), weights[i] * np.sign(u0 - u1)
                for j in range(int(low), int(high) + 1):
                    a, b = max(low, j), min(high, j + 1.0)
                    row[np.uint64(j)] += weight * (b - a) * (d0 + slope * (0.5 * (a + b) - u0))


@kernel
def _span(u0: float, u1: float, bins: int) -> tuple[float, float, float, float]:
    """An edge's start, extent on the detector and inverse width. One seen end-on is widened."""
    if abs(u1 - u0) < 1e-7:
        u0, u1 = u0 - 1e-7, u0 + 1e-7
    return u0, max(min(u0, u1), 0.0), min(max(u0, u1), bins - 1e-10), 1 / (u1 - u0)


@kernel
def _pull(points: Array, after: Indices, weights: Array, rays: _Rays, sinogram: Array) -> Array:
    seen, bins = np.empty((4, len(after))), sinogram.shape[1]
    gradient, by = np.zeros((2, len(after))), np.empty((2, len(after)))
    for view in range(len(sinogram)):
        _view(points, view, rays, seen)
        row, cos, sin = sinogram[view], rays[0][view], rays[1][view]
        by[:] = 0.0
        for i in range(len(after)):
            k = np.uint64(after[i])
            u0, low, high, inverse = _span(seen[0, i], seen[0, k], bins)
            whole = end = 0.0
            if low < high:
                for j in range(int(low), int(high) + 1):
                    a, b = max(low, j), min(high, j + 1.0)
                    part = row[np.uint64(j)] * (b - a)
                    whole += part
                    end += part * (0.5 * (a + b) - u0)
            scale, end = weights[i] * abs(inverse), end * inverse
            du, dd = scale * (seen[0, k] - seen[0, i]), scale * (seen[1, k] - seen[1, i])
            by[0, i] += (whole - end) * dd
            by[1, i] -= (whole - end) * du
            by[0, k] += end * dd
            by[1, k] -= end * du
        for i in range(len(after)):
            gradient[0, i] += by[0, i] * seen[2, i] - by[1, i] * sin
            gradient[1, i] += by[0, i] * seen[3, i] + by[1, i] * cos
    return gradient


@kernel
def _rows(
    points: Array,
    before: Indices,
    after: Indices,
    weights: Array,
    rays: _Rays,
    directions: Array,
    obliquity: Array,
) -> tuple[Array, Indices, Indices]:
    views, bins, count = len(rays[0]), len(obliquity), len(after)
    seen, starts = np.empty((views, 4, count)), np.zeros(count + 1, np.int64)
    firsts, sizes = np.empty((views, count), np.int64), np.empty((views, count), np.int64)
    for view in range(views):
        _view(points, view, rays, seen[view])
        for i in range(count):
            u, p, q = seen[view, 0, i], seen[view, 0, before[i]], seen[view, 0, after[i]]
            firsts[view, i] = int(min(max(min(u, p, q) - 2e-7, 0.0), bins))
            stop = int(max(min(max(u, p, q) + 2e-7 + 1, bins), 0.0))
            sizes[view, i] = stop - firsts[view, i]
            starts[i + 1] += sizes[view, i]
    starts = np.cumsum(starts)
    values, indices, places = np.zeros(starts[-1]), np.empty(starts[-1], np.int64), starts.copy()
    for view in range(views):
        own, cos, sin = seen[view], rays[0][view], rays[1][view]
        for i in range(count):
            x, y, shift = directions[i, 0], directions[i, 1], places[i] - firsts[view, i]
            move_u, move_d = own[2, i] * x + own[3, i] * y, cos * y - sin * x
            for k, weight in ((after[i], weights[i]), (before[i], -weights[before[i]])):
                u0, low, high, inverse = _span(own[0, i], own[0, k], bins)
                swept = move_u * (own[1, k] - own[1, i]) - move_d * (own[0, k] - own[0, i])
                swept *= weight * abs(inverse)
                for j in range(int(low), int(high) + 1 if low < high else 0):
                    a, b = max(low, j), min(high, j + 1.0)
                    share = (b - a) * (1 - (0.5 * (a + b) - u0) * inverse)
                    values[np.uint64(shift + j)] += swept * share * obliquity[np.uint64(j)]
            for j in range(firsts[view, i], firsts[view, i] + sizes[view, i]):
                indices[np.uint64(shift + j)] = view * bins + j
            places[i] += sizes[view, i]
    return values, indices, starts
