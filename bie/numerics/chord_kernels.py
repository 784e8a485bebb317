"""The loops behind `chords`."""

import numpy as np

from bie.numerics.arrays import Array, Indices
from bie.numerics.jit import kernel

_NARROW = 0.2
"""In bins. Across a narrower edge, a difference of integrals would lose too many digits."""
_Rays = tuple[Array, Array, float, float, float]
"""Each view's cosine and sine, bins per length, the vergence, and the axis."""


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
def project(points: Array, after: Indices, weights: Array, rays: _Rays, sums: Array) -> None:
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
def _integrals(row: Array, places: Array, out: Array) -> None:
    """A view's first and second integrals, from the detector's edge to each place."""
    first, second = np.zeros(len(row)), np.zeros(len(row))
    for j in range(1, len(row)):
        first[j] = first[j - 1] + row[j - 1]
        second[j] = second[j - 1] + first[j - 1] + row[j - 1] / 2
    for i in range(len(places)):
        place = min(max(places[i], 0.0), len(row) - 1e-13 * len(row))
        cell, part = np.uint64(place), place - int(place)
        out[0, i] = first[cell] + part * row[cell]
        out[1, i] = second[cell] + part * (first[cell] + out[0, i]) / 2
        out[1, i] += (places[i] - place) * out[0, i]


@kernel
def pull(points: Array, after: Indices, weights: Array, rays: _Rays, sinogram: Array) -> Array:
    seen, sums, bins = np.empty((4, len(after))), np.empty((2, len(after))), sinogram.shape[1]
    gradient, by = np.zeros((2, len(after))), np.empty((2, len(after)))
    for view in range(len(sinogram)):
        _view(points, view, rays, seen)
        row, cos, sin = sinogram[view], rays[0][view], rays[1][view]
        _integrals(row, seen[0], sums)
        by[:] = 0.0
        for i in range(len(after)):
            k = np.uint64(after[i])
            du, dd = seen[0, k] - seen[0, i], seen[1, k] - seen[1, i]
            # The view's mean along the edge, and its mean weighted toward the end.
            if abs(du) > _NARROW:
                inverse = 1 / du
                whole = (sums[0, k] - sums[0, i]) * inverse
                end = (sums[0, k] - (sums[1, k] - sums[1, i]) * inverse) * inverse
            else:
                u0, low, high, inverse = _span(seen[0, i], seen[0, k], bins)
                whole = end = 0.0
                for j in range(int(low), int(high) + 1 if low < high else 0):
                    a, b = max(low, j), min(high, j + 1.0)
                    whole += row[j] * (b - a) * abs(inverse)
                    end += row[j] * (b - a) * abs(inverse) * (0.5 * (a + b) - u0) * inverse
            by[0, i] += weights[i] * (whole - end) * dd
            by[1, i] -= weights[i] * (whole - end) * du
            by[0, k] += weights[i] * end * dd
            by[1, k] -= weights[i] * end * du
        for i in range(len(after)):
            gradient[0, i] += by[0, i] * seen[2, i] - by[1, i] * sin
            gradient[1, i] += by[0, i] * seen[3, i] + by[1, i] * cos
    return gradient


@kernel
def rows(
    points: Array,
    before: Indices,
    after: Indices,
    weights: Array,
    rays: _Rays,
    moved: Indices,
    directions: Array,
    obliquity: Array,
) -> tuple[Array, Indices, Indices]:
    views, bins, count = len(rays[0]), len(obliquity), len(moved)
    seen, starts = np.empty((views, 4, len(after))), np.zeros(count + 1, np.int64)
    firsts, sizes = np.empty((views, count), np.int64), np.empty((views, count), np.int64)
    for view in range(views):
        _view(points, view, rays, seen[view])
        for n, i in enumerate(moved):
            u, p, q = seen[view, 0, i], seen[view, 0, before[i]], seen[view, 0, after[i]]
            firsts[view, n] = int(min(max(min(u, p, q) - 2e-7, 0.0), bins))
            stop = int(max(min(max(u, p, q) + 2e-7 + 1, bins), 0.0))
            sizes[view, n] = stop - firsts[view, n]
            starts[n + 1] += sizes[view, n]
    starts = np.cumsum(starts)
    values, indices, places = np.zeros(starts[-1]), np.empty(starts[-1], np.int64), starts.copy()
    for view in range(views):
        own, cos, sin = seen[view], rays[0][view], rays[1][view]
        for n, i in enumerate(moved):
            x, y, shift = directions[n, 0], directions[n, 1], places[n] - firsts[view, n]
            move_u, move_d = own[2, i] * x + own[3, i] * y, cos * y - sin * x
            for k, weight in ((after[i], weights[i]), (before[i], -weights[before[i]])):
                u0, low, high, inverse = _span(own[0, i], own[0, k], bins)
                swept = move_u * (own[1, k] - own[1, i]) - move_d * (own[0, k] - own[0, i])
                swept *= weight * abs(inverse)
                for j in range(int(low), int(high) + 1 if low < high else 0):
                    a, b = max(low, j), min(high, j + 1.0)
                    share = (b - a) * (1 - (0.5 * (a + b) - u0) * inverse)
                    values[np.uint64(shift + j)] += swept * share * obliquity[np.uint64(j)]
            for j in range(firsts[view, n], firsts[view, n] + sizes[view, n]):
                indices[np.uint64(shift + j)] = view * bins + j
            places[n] += sizes[view, n]
    return values, indices, starts
