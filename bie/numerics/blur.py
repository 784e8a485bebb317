"""Separable Gaussian blur. The frame's edge is a mirror, so the blur is its own transpose."""

from functools import lru_cache
from math import exp, log, sqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.jit import kernel

_TAIL = 1e-5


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
    out = np.empty(image.shape)
    _convolve(np.ascontiguousarray(image), down, across, out)
    return out


def gaussian(image: Array, sigma: float) -> Array:
    weights = gaussian_taps(sigma).weights
    return convolve(image, weights, weights)


def convolve_rows(batch: Matrix, shape: tuple[int, int], down: Array, across: Array) -> Matrix:
    """`convolve` for each flattened image in `batch`. Sparse images stay sparse."""
    if sparse.issparse(batch):
        batch = batch.tocsr()
        indices, starts = batch.indices.astype(np.int64), batch.indptr.astype(np.int64)
        parts = _convolve_sparse(batch.data, indices, starts, *shape, down, across)
        return sparse.csr_array(parts, batch.shape)
    out = np.empty(batch.shape)
    for image, blurred in zip(np.ascontiguousarray(batch), out, strict=True):
        _convolve(image.reshape(shape), down, across, blurred.reshape(shape))
    return out


@kernel
def _mirrored(index: int, size: int) -> int:
    if 0 <= index < size:
        return index
    index %= 2 * size
    return index if index < size else 2 * size - 1 - index


@kernel
def _convolve(image: Array, down: Array, across: Array, out: Array) -> None:
    # One row at a time through both passes, so that the intermediate stays in cache. Each sweep
    # applies two pairs of taps, which halves the stores.
    rows, columns = image.shape
    margin = len(across)
    padded = np.empty(columns + 2 * margin)
    line = padded[margin : margin + columns]
    for row in range(rows):
        centre, result = image[row], out[row]
        for c in range(columns):
            line[c] = down[0] * centre[c]
        for k in range(1, len(down), 2):
            near, far = down[k], down[k + 1] if k + 1 < len(down) else 0.0
            j = min(k + 1, len(down) - 1)
            a, b = image[_mirrored(row - k, rows)], image[_mirrored(row + k, rows)]
            d, e = image[_mirrored(row - j, rows)], image[_mirrored(row + j, rows)]
            for c in range(columns):
                line[c] += near * (a[c] + b[c]) + far * (d[c] + e[c])
        for k in range(margin):
            padded[k] = line[_mirrored(k - margin, columns)]
            padded[margin + columns + k] = line[_mirrored(columns + k, columns)]
        for c in range(columns):
            result[c] = across[0] * line[c]
        for k in range(1, len(across), 2):
            near, far = across[k], across[k + 1] if k + 1 < len(across) else 0.0
            j = min(k + 1, len(across) - 1)
            a, b = padded[margin - k :], padded[margin + k :]
            d, e = padded[margin - j :], padded[margin + j :]
            for c in range(columns):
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
        _convolve(patch, down, across, blurred)
        for row in range(height):
            for column in range(width):
                if blurred[row, column] != 0:
                    new_values[n] = blurred[row, column]
                    new_pixels[n] = (top + row) * columns + left + column
                    n += 1
        ends[i + 1] = n
    return new_values[:n], new_pixels[:n], ends
