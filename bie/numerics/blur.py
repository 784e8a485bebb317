"""Separable Gaussian blur. The frame's edge is a mirror, so the blur is its own transpose."""

from functools import lru_cache, partial
from math import exp, log, sqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.compressed import Rows
from bie.numerics.jit import kernel
from bie.numerics.threads import in_bands

_TAIL = 1e-5
_BLOCK = 16


class Taps(NamedTuple):
    """The middle and one side of a symmetric kernel, and their derivative by its width."""

    weights: Array
    slopes: Array


@lru_cache(maxsize=64)
def gaussian_taps(sigma: float) -> Taps:
    """A sampled Gaussian whose variance is exactly sigma², even below one pixel.

    The tail is subtracted, not cut, so taps enter at zero as sigma grows and a fit sees no jump.
    """
    if sigma < 1e-6:
        return Taps(np.ones(1), np.zeros(1))
    variance = sigma**2
    squares = np.arange(int(sigma * sqrt(-2 * log(_TAIL))) + 3.0) ** 2
    counts = np.where(squares > 0, 2.0, 1.0)
    rate = 0.5 / variance if sigma > 0.5 else -log(_TAIL + 0.5 * variance / (1 - variance))
    for _ in range(20):  # Newton's method on the variance
        bell = np.exp(-rate * squares)
        total = counts @ np.maximum(bell - _TAIL, 0)
        weights = np.maximum(bell - _TAIL, 0) / total
        by_rate = np.where(weights > 0, -squares * bell, 0) / total
        by_rate -= weights * (counts @ by_rate)
        excess, slope = counts * squares @ weights - variance, counts * squares @ by_rate
        if abs(excess) < 1e-14 * variance + 1e-19:
            break
        rate *= exp(-excess / (slope * rate))
    used = np.count_nonzero(weights)
    return Taps(weights[:used], (2 * sigma * by_rate / slope)[:used])


def convolve(image: Array, down: Array, across: Array) -> Array:
    """Filter along columns with the taps `down` and along rows with `across`."""
    return np.reshape(convolve_rows(image.reshape(1, -1), image.shape, down, across), image.shape)


def gaussian(image: Array, sigma: float) -> Array:
    weights = gaussian_taps(sigma).weights
    return convolve(image, weights, weights)


def convolve_rows(batch: Matrix, shape: tuple[int, ...], down: Array, across: Array) -> Matrix:
    """`convolve` for each flattened image in `batch`. Sparse images stay sparse."""
    if len(down) == len(across) == 1:
        return batch * (down[0] * across[0])
    if sparse.issparse(batch):
        return sparse.csr_array(
            _convolve_sparse(*Rows.of(batch).parts, shape[0], shape[1], down, across), batch.shape
        )
    out = np.empty(batch.shape)
    for image, blurred in zip(np.ascontiguousarray(batch), out, strict=True):
        band = partial(_convolve, image.reshape(shape), down, across, blurred.reshape(shape))
        in_bands(band, shape[0], image.size * (len(down) + len(across)))
    return out


@kernel
def mirrored(index: int, size: int) -> int:
    if 0 <= index < size:
        return index
    index %= 2 * size
    return index if index < size else 2 * size - 1 - index


@kernel
def _convolve(image: Array, down: Array, across: Array, out: Array, first: int, stop: int) -> None:
    """Rows `first` to `stop`. A model is mostly flat, and flat stretches are only copied."""
    rows, columns = image.shape
    top, bottom = max(first - len(down), 0), min(stop + len(down), rows)
    changes = _count_changes(image, top, bottom)
    blocks, aside = changes.shape[1], (len(across) + _BLOCK - 2) // _BLOCK
    gain = (2 * down.sum() - down[0]) * (2 * across.sum() - across[0])
    line, is_busy = np.empty(columns + 2 * len(across)), np.zeros(blocks + 1, np.bool_)
    for row in range(first, stop):
        above, below = max(row - len(down) + 1, 0) - top, min(row + len(down), rows) - top
        is_busy[:] = False
        for block in range(blocks):
            if changes[below, block] > changes[above, block]:
                for near in range(max(block - aside, 0), min(block + aside + 1, blocks)):
                    is_busy[near] = True
        begin = 0
        for block in range(1, blocks + 1):
            if block == blocks or is_busy[block] != is_busy[begin]:
                left, right = begin * _BLOCK, min(block * _BLOCK, columns)
                if is_busy[begin]:
                    _convolve_stretch(image, down, across, out[row, left:right], row, left, line)
                else:
                    out[row, left:right] = gain * image[row, left]
                begin = block


@kernel
def _count_changes(image: Array, top: int, bottom: int) -> Indices:
    """Down each block of columns, a running count of the rows in which the value changes."""
    columns = image.shape[1]
    counts = np.zeros((bottom - top + 1, (columns + _BLOCK - 1) // _BLOCK), np.int64)
    for row in range(top, bottom):
        for block in range(counts.shape[1]):
            left = block * _BLOCK
            level, changed = image[max(row - 1, 0), max(left - 1, 0)], 0
            for column in range(max(left - 1, 0), min(left + _BLOCK, columns)):
                if not abs(image[row, np.uint64(column)] - level) <= 1e-14 * abs(level):
                    changed = 1
                    break
            counts[row - top + 1, block] = counts[row - top, block] + changed
    return counts


@kernel
def _convolve_stretch(
    image: Array, down: Array, across: Array, result: Array, row: int, left: int, padded: Array
) -> None:
    # Both passes on one row, so that the intermediate stays in cache. Each sweep applies two pairs
    # of taps, which halves the stores.
    (rows, columns), margin, count = image.shape, len(across) - 1, len(result)
    origin = left - margin
    low, high = max(origin, 0), min(left + count + margin, columns)
    line, centre = padded[low - origin : high - origin], image[row, low:]
    for c in range(len(line)):
        line[c] = down[0] * centre[c]
    for k in range(1, len(down), 2):
        j = min(k + 1, len(down) - 1)
        near, far = down[k], down[j] * (j - k)
        a, b = image[mirrored(row - k, rows), low:], image[mirrored(row + k, rows), low:]
        d, e = image[mirrored(row - j, rows), low:], image[mirrored(row + j, rows), low:]
        for c in range(len(line)):
            line[c] += near * (a[c] + b[c]) + far * (d[c] + e[c])
    for c in range(origin, low):
        padded[c - origin] = line[mirrored(c, columns) - low]
    for c in range(high, left + count + margin):
        padded[c - origin] = line[mirrored(c, columns) - low]
    centre = padded[margin:]
    for c in range(count):
        result[c] = across[0] * centre[c]
    for k in range(1, len(across), 2):
        j = min(k + 1, margin)
        near, far = across[k], across[j] * (j - k)
        a, b, d, e = (
            padded[margin - k :],
            padded[margin + k :],
            padded[margin - j :],
            padded[margin + j :],
        )
        for c in range(count):
            result[c] += near * (a[c] + b[c]) + far * (d[c] + e[c])


@kernel
def _convolve_sparse(
    values: Array,
    pixels: Indices,
    starts: Indices,
    rows: int,
    columns: int,
    down: Array,
    across: Array,
) -> tuple[Array, Indices, Indices]:
    """Blur each image inside the box that its blurred pixels can reach."""
    count = len(starts) - 1
    boxes, most = np.zeros((count, 4), np.int64), 0
    for i in range(count):
        top, bottom, left, right = rows, -1, columns, -1
        for p in range(starts[i], starts[i + 1]):
            row, column = divmod(pixels[p], columns)
            top, bottom = min(top, row), max(bottom, row)
            left, right = min(left, column), max(right, column)
        if bottom >= 0:
            boxes[i, 0], boxes[i, 1] = max(top - len(down) + 1, 0), max(left - len(across) + 1, 0)
            boxes[i, 2] = min(bottom + len(down), rows) - boxes[i, 0]
            boxes[i, 3] = min(right + len(across), columns) - boxes[i, 1]
            most += boxes[i, 2] * boxes[i, 3]
    new_values, new_pixels = np.empty(most), np.empty(most, np.int64)
    ends, n = np.zeros(count + 1, np.int64), 0
    for i in range(count):
        top, left, height, width = boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3]
        patch, blurred = np.zeros((height, width)), np.empty((height, width))
        for p in range(starts[i], starts[i + 1]):
            row, column = divmod(pixels[p], columns)
            patch[row - top, column - left] += values[p]
        _convolve(patch, down, across, blurred, np.int64(0), height)  # type: ignore[arg-type]
        for row in range(height):
            for column in range(width):
                if blurred[row, column] != 0:
                    new_values[n] = blurred[row, column]
                    new_pixels[n] = (top + row) * columns + left + column
                    n += 1
        ends[i + 1] = n
    return new_values[:n], new_pixels[:n], ends
