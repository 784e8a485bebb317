"""Pixel images projected along strips a bin wide.

Each view cuts the image into the rows or columns that its rays cross most squarely. Such a line
casts a staircase on the detector, with a step at each border between pixels, and a bin takes its
mean. Only the steps are visited, so the cost does not depend on the number of bins.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bie.numerics.arrays import Array, Mask
from bie.numerics.jit import kernel
from bie.numerics.scanner import Scanner
from bie.numerics.threads import in_bands


class _Cut(NamedTuple):
    """The views that cut the image the same way."""

    views: Mask
    lenses: Array
    """For each, a border's place on the detector is a ratio of two sums of 1, line and border."""
    lengths: Array
    """Of each ray within one line; negative if the line runs against the bins."""


class Strips:
    """For an image of `shape` whose top left `corner` and pixel `spacing` are given."""

    def __init__(
        self,
        scanner: Scanner,
        shape: tuple[int, int],
        corner: tuple[float, float],
        spacing: tuple[float, float],
    ) -> None:
        self._shape, self._scanner, (left, top), (dx, dy) = shape, scanner, corner, spacing
        cos, sin = np.cos(scanner.angles), np.sin(scanner.angles)
        is_steep = np.abs(cos / dy) >= np.abs(sin / dx)
        self._cuts = (
            _cut(scanner, is_steep, complex(left, top - dy / 2), -1j * dy, dx),
            _cut(scanner, ~is_steep, complex(left + dx / 2, top), dx, -1j * dy),
        )

    def project(self, image: Array) -> Array:
        image, sinogram = image.reshape(self._shape), np.empty(self._scanner.shape)
        for lines, cut in zip((image, image.T), self._cuts, strict=True):
            band = partial(_project, np.ascontiguousarray(lines), cut.lenses, self._scanner.bins)
            parts = in_bands(band, len(cut.lenses), len(cut.lenses) * image.size)
            sinogram[cut.views] = np.vstack(parts) * cut.lengths
        return sinogram

    def transposed(self, sinogram: Array) -> Array:
        sinogram, images = sinogram.reshape(self._scanner.shape), []
        for (lines, size), cut in zip((self._shape, self._shape[::-1]), self._cuts, strict=True):
            sums = np.zeros((len(cut.lenses), self._scanner.bins + 2))
            np.cumsum(sinogram[cut.views] * cut.lengths, axis=1, out=sums[:, 1:-1])
            band = partial(_smear, sums, cut.lenses, size)
            images.append(np.vstack(in_bands(band, lines, len(sums) * lines * size)))
        return images[0] + images[1].T


def _cut(scanner: Scanner, views: Mask, first: complex, line: complex, border: complex) -> _Cut:
    """`first` is the first line's first border, as x + iy. The others are steps from there."""
    turned = np.exp(-1j * scanner.angles[views, None]) * (first, line, border)
    below = (1, 0, 0) + scanner.vergence * turned.imag
    above = scanner.axis * below + turned.real / scanner.pitch
    rays, along = np.exp(-1j * scanner.tilts(np.arange(0.5, scanner.bins))), turned[:, 2:]
    squareness = (rays.conj() * along).real / np.abs(along)
    return _Cut(views, np.hstack([above, below]), abs(line) / squareness)


@kernel
def _places(lens: Array, line: int, bins: int, cells: NDArray[np.int32], parts: Array) -> None:
    """The bin on which each border of a line falls, and how far into it."""
    above, rise = lens[0] + line * lens[1], lens[2]
    below, lean = lens[3] + line * lens[4], lens[5]
    for k in range(len(cells)):
        place = min(max((above + k * rise) / (below + k * lean), 0.0), bins)
        cells[k] = np.int32(place)
        parts[k] = place - cells[k]


@kernel
def _project(lines: Array, lenses: Array, bins: int, first: int, stop: int) -> Array:
    size, out = lines.shape[1], np.empty((stop - first, bins))
    cells, parts = np.empty(size + 1, np.int32), np.empty(size + 1)
    for view in range(first, stop):
        steps = np.zeros((bins + 1, 2))
        for line in range(len(lines)):
            _places(lenses[view], line, bins, cells, parts)
            before = 0.0
            for k in range(size + 1):
                value = lines[line, k] if k < size else 0.0
                cell, step, before = np.uint32(cells[k]), value - before, value
                steps[cell, 0] += step
                steps[cell, 1] += step * parts[k]
        height = 0.0
        for j in range(bins):
            height += steps[j, 0]
            out[view - first, j] = height - steps[j, 1]
    return out


@kernel
def _smear(sums: Array, lenses: Array, size: int, first: int, stop: int) -> Array:
    """`sums` run along each view from 0, and end with a spare."""
    out = np.empty((stop - first, size))
    cells, parts = np.empty(size + 1, np.int32), np.empty(size + 1)
    for line in range(first, stop):
        totals = np.zeros(size + 1)
        for view in range(len(sums)):
            low, high = sums[view], sums[view, 1:]
            _places(lenses[view], line, len(low) - 2, cells, parts)
            for k in range(size + 1):
                cell = np.uint32(cells[k])
                totals[k] += low[cell] + parts[k] * (high[cell] - low[cell])
        for k in range(size):
            out[line - first, k] = totals[k + 1] - totals[k]
    return out
