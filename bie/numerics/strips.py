"""Pixel images projected along strips a bin wide.

Each view cuts the image into the rows or columns that its rays cross most squarely. A bin takes the
mean of each line between its two bounding rays, as a difference of running sums.
"""

import numpy as np
from numpy.typing import NDArray

from bie.numerics.arrays import Array
from bie.numerics.jit import kernel
from bie.numerics.scanner import Scanner
from bie.numerics.threads import in_bands


class Strips:
    """For an image of `shape` whose top left `corner` and pixel `spacing` are given."""

    def __init__(
        self,
        scanner: Scanner,
        shape: tuple[int, int],
        corner: tuple[float, float],
        spacing: tuple[float, float],
    ) -> None:
        self._shape, self._scanner, (dx, dy) = shape, scanner, spacing
        cos, sin = np.cos(scanner.angles)[:, None], np.sin(scanner.angles)[:, None]
        across = scanner.pitch * (np.arange(scanner.bins + 1) - scanner.axis)
        lean = across * scanner.vergence
        # A point on each bounding ray, and its direction, in pixels right and down.
        right, down = (across * cos - corner[0]) / dx, (corner[1] - across * sin) / dy
        rightward, downward = (lean * cos - sin) / dx, -(lean * sin + cos) / dy
        is_steep = np.abs(cos / dy) >= np.abs(sin / dx)
        along, line = np.where(is_steep, right, down), np.where(is_steep, down, right)
        advance = np.where(is_steep, downward, rightward)
        slopes = np.where(is_steep, rightward, downward) / advance
        firsts = along + (0.5 - line) * slopes
        self._lengths = scanner.obliquity * 2 / np.abs(advance[:, 1:] + advance[:, :-1])
        self._groups = [
            (own, firsts[own], slopes[own]) for own in (is_steep[:, 0], ~is_steep[:, 0])
        ]
        self._work = int(np.prod(scanner.shape)) * max(shape) // 2

    def project(self, image: Array) -> Array:
        image, sinogram = image.reshape(self._shape), np.empty(self._scanner.shape)
        for lines, (own, firsts, slopes) in zip((image, image.T), self._groups, strict=True):
            sums = np.cumsum(np.pad(np.ascontiguousarray(lines), ((0, 0), (1, 1))), axis=1)
            sinogram[own] = self._gathered(sums, firsts, slopes)
        return np.asarray(sinogram * self._lengths)

    def _gathered(self, sums: Array, firsts: Array, slopes: Array) -> Array:
        parts = in_bands(
            lambda a, b: _project(sums, firsts[a:b], slopes[a:b]), len(firsts), self._work
        )
        return np.vstack(parts)

    def transposed(self, sinogram: Array) -> Array:
        weighted = sinogram.reshape(self._scanner.shape) * self._lengths
        (rows, columns), (steep, flat) = self._shape, self._groups
        by_rows = self._spread(weighted[steep[0]], *steep[1:], rows, columns)
        return by_rows + self._spread(weighted[flat[0]], *flat[1:], columns, rows).T

    def _spread(self, views: Array, firsts: Array, slopes: Array, lines: int, size: int) -> Array:
        parts = in_bands(lambda a, b: _spread(views, firsts, slopes, a, b, size), lines, self._work)
        return np.vstack(parts)


@kernel
def _crossings(
    firsts: Array,
    slopes: Array,
    line: int,
    size: int,
    cells: NDArray[np.int32],
    parts: Array,
    scales: Array,
) -> None:
    """The pixel where each ray crosses a line, how far into it, and one over each bin's width."""
    for j in range(len(firsts)):
        place = min(max(firsts[j] + line * slopes[j], 0.0), size)
        cells[j] = np.int32(place)
        parts[j] = place - cells[j]
    for j in range(len(scales)):
        scales[j] = 1 / (firsts[j + 1] - firsts[j] + line * (slopes[j + 1] - slopes[j]))


@kernel
def _project(sums: Array, firsts: Array, slopes: Array) -> Array:
    views, rays = firsts.shape
    out, scales = np.zeros((views, rays - 1)), np.empty(rays - 1)
    cells, parts = np.empty(rays, np.int32), np.empty(rays)
    for line in range(len(sums)):
        low, high = sums[line], sums[line, 1:]
        for view in range(views):
            _crossings(firsts[view], slopes[view], line, len(low) - 2, cells, parts, scales)
            for j in range(rays):
                cell = np.uint32(cells[j])
                parts[j] = low[cell] + parts[j] * (high[cell] - low[cell])
            for j in range(rays - 1):
                out[view, j] += (parts[j + 1] - parts[j]) * scales[j]
    return out


@kernel
def _spread(views: Array, firsts: Array, slopes: Array, first: int, stop: int, size: int) -> Array:
    rays = firsts.shape[1]
    out, scales = np.empty((stop - first, size)), np.zeros(rays + 1)
    cells, parts = np.empty(rays, np.int32), np.empty(rays)
    for line in range(first, stop):
        steps = np.zeros((size + 1, 2))
        for view in range(len(views)):
            _crossings(firsts[view], slopes[view], line, size, cells, parts, scales[1:-1])
            for j in range(rays - 1):
                scales[j + 1] *= views[view, j]
            for j in range(rays):
                cell, step = np.uint32(cells[j]), scales[j] - scales[j + 1]
                steps[cell, 0] += step
                steps[cell, 1] += step * parts[j]
        beyond = 0.0
        for k in range(size - 1, -1, -1):
            beyond += steps[k + 1, 0]
            out[line - first, k] = beyond + steps[k, 1]
    return out
