"""Separable Gaussian blur. The frame's edge is a mirror, so the blur is its own transpose."""

from functools import lru_cache, partial
from math import exp, log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bie.numerics import buffers
from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.compressed import Rows
from bie.numerics.jit import kernel
from bie.numerics.lanes import WIDTH, is_smaller, load, store
from bie.numerics.threads import in_bands

_TAIL = 1e-5
_ROUNDING = 1e-14
"""Neighbours that differ by less than this share count as equal."""

Needs = NDArray[np.int8]
"""How each run of each row is needed. With no runs, all are wanted. Others are taken as flat."""
_FEEDS_WANTED, _WANTED = 1, 2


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
    return _convolve_into(buffers.empty(image.shape), image, down, across)


def _convolve_into(
    out: Array, image: Array, down: Array, across: Array, needs: Needs | None = None
) -> Array:
    work = image.size * (len(down) + len(across)) if needs is None else 4 * image.size
    needs = np.empty((len(image), 0), np.int8) if needs is None else needs
    band = partial(_convolve, np.ascontiguousarray(image, np.float64), down, across, needs, out)
    in_bands(band, len(image), work)
    return out


def gaussian(image: Array, sigma: float) -> Array:
    weights = gaussian_taps(sigma).weights
    return convolve(image, weights, weights)


def convolve_rows(
    batch: Matrix, shape: tuple[int, ...], down: Array, across: Array, at: Indices | None = None
) -> Matrix:
    """`convolve` for each flattened image in `batch`. Sparse images stay sparse.

    Given `at`, only those pixels are right.
    """
    if len(down) == len(across) == 1:
        return batch * (down[0] * across[0])
    if not isinstance(batch, np.ndarray):
        parts = _convolve_sparse(*Rows.of(batch).parts, shape[0], shape[1], down, across)
        return sparse.csr_array(parts, batch.shape)
    out = buffers.empty(batch.shape)
    needs = None if at is None else _needs(at, shape[0], shape[1], len(down) - 1)
    for k in range(len(batch)):
        _convolve_into(out[k].reshape(shape), batch[k].reshape(shape), down, across, needs)
    return out


@kernel
def _needs(pixels: Indices, rows: int, columns: int, reach: int) -> Needs:
    needs = np.zeros((rows, (columns + WIDTH - 1) // WIDTH), np.int8)
    for pixel in pixels:
        row = int(np.uint32(pixel) // np.uint32(columns))  # much quicker than a signed one
        run = (pixel - row * columns) // WIDTH
        if needs[row, run] < _WANTED:
            for near in range(max(row - reach, 0), min(row + reach + 1, rows)):
                needs[near, run] = max(needs[near, run], _FEEDS_WANTED)
            needs[row, run] = _WANTED
    return needs


@kernel
def mirrored(index: int, size: int) -> int:
    if 0 <= index < size:
        return index
    index %= 2 * size
    return index if index < size else 2 * size - 1 - index


@kernel
def _convolve(
    image: Array, down: Array, across: Array, needs: Needs, out: Array, first: int, stop: int
) -> None:
    """Rows `first` to `stop`. A model is mostly flat, and flat stretches are only copied."""
    (rows, columns), reach = image.shape, len(down) - 1
    runs, kept = (columns + WIDTH - 1) // WIDTH, min(2 * reach + 1, rows)
    # Rows filtered across wait in a ring that stays in cache. They begin on cache lines, and an odd
    # number of lines apart, lest they all compete for the same few.
    stride = runs * WIDTH + 8
    ring = np.zeros(kept * stride + 8)
    places, aligned = np.empty(rows + 2 * reach, np.int64), -np.int64(ring.ctypes.data) // 8 % 8
    for k in range(len(places)):  # from `reach` rows above the frame
        places[k] = aligned + mirrored(k - reach, rows) % kept * stride
    line, result = np.zeros((runs + 2) * WIDTH + 2 * len(across)), np.empty(runs * WIDTH)
    last_changed = np.zeros(runs, np.int64)
    gain, across_gain, ahead = _gain(down), _gain(across), max(first - reach, 0)
    for row in range(first, stop):
        while ahead < min(row + reach + 1, rows):
            here, before = places[reach + ahead], places[reach + max(ahead - 1, 0)]
            _filter_across(image[ahead], across, across_gain, needs[ahead], line, ring, here)
            for run in range(runs):
                if _differ(ring, here + run * WIDTH, before + run * WIDTH):
                    last_changed[run] = ahead
            ahead += 1
        for run in range(runs):
            left, is_flat = run * WIDTH, last_changed[run] <= max(row - reach, 0)
            is_flat |= needs.shape[1] > 0 and needs[row, run] < _WANTED
            total = (gain if is_flat else down[0]) * load(ring, places[reach + row] + left)
            for k in range(1, 0 if is_flat else len(down)):
                above, below = (
                    places[np.uint64(reach + row - k)],
                    places[np.uint64(reach + row + k)],
                )
                total += down[k] * (load(ring, above + left) + load(ring, below + left))
            store(result, left, total)
        for column in range(columns):
            out[row, column] = result[column]


@kernel
def _filter_across(
    row: Array, taps: Array, gain: float, needs: Needs, line: Array, out: Array, at: int
) -> None:
    """Write whole runs to `out` from index `at`. `line` is room for the row with its margins."""
    columns, margin = len(row), len(taps) - 1
    for k in range(margin):
        inward = mirrored(k, columns)
        line[np.uint64(margin - 1 - k)] = row[np.uint64(inward)]
        line[np.uint64(margin + columns + k)] = row[np.uint64(columns - 1 - inward)]
    for column in range(columns):
        line[np.uint64(margin + column)] = row[column]
    checked, last_changed = 0, -WIDTH
    for left in range(0, columns, WIDTH):
        middle = left + margin
        while checked < middle + margin + WIDTH - 1:
            last_changed = checked if _differ(line, checked, checked + 1) else last_changed
            checked += WIDTH
        is_flat = last_changed < left or (len(needs) > 0 and needs[left // WIDTH] < _FEEDS_WANTED)
        total = (gain if is_flat else taps[0]) * load(line, middle)
        for k in range(1, 0 if is_flat else len(taps)):
            total += taps[k] * (load(line, middle - k) + load(line, middle + k))
        store(out, at + left, total)


@kernel
def _differ(values: Array, one: int, other: int) -> bool:
    """Whether the runs from two indices do."""
    run = load(values, one)
    return not is_smaller(run - load(values, other), _ROUNDING * run)


@kernel
def _gain(taps: Array) -> float:
    total = -taps[0]
    for tap in taps:
        total += 2 * tap
    return float(total)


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
        _convolve(patch, down, across, np.empty((height, 0), np.int8), blurred, np.int64(0), height)  # type: ignore[arg-type]
        for row in range(height):
            for column in range(width):
                if blurred[row, column] != 0:
                    new_values[n] = blurred[row, column]
                    new_pixels[n] = (top + row) * columns + left + column
                    n += 1
        ends[i + 1] = n
    return new_values[:n], new_pixels[:n], ends
