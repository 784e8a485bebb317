"""Images read at shifted, turned and scaled places, by Catmull-Rom interpolation.

It adds no blur to second order, and has a continuous slope. The source's edges are mirrors.
"""

from functools import partial
from math import floor, prod
from typing import Any

import numpy as np
from scipy import sparse

from bie.numerics import buffers
from bie.numerics.arrays import Array, Indices, Mask, Matrix, as_batch
from bie.numerics.blur import mirrored
from bie.numerics.jit import kernel
from bie.numerics.threads import in_bands

Shape = tuple[int, int]
Weights = tuple[float, float, float, float]
Run = tuple[int, int, tuple[int, int, int, int], float, float, float, float]
"""Its way, its length, where its four rows begin, and the fractions down and across with steps."""
_FORWARD, _BACKWARD, _SINGLY, _BEYOND = range(4)
"""Ways: along the source, along its mirror image, each pixel for itself, or out of reach."""
_STEEP = 0.2
"""The drift, in pixels a pixel, above which runs are too short to gain from vectors."""


class Affine:
    """Pixel (row, column) reads the source at `places` @ (row, column, 1).

    That is in pixels below and right of the source's top left corner. Pixels that would read more
    than `reach` to either side of its left edge are zero.
    """

    def __init__(self, places: Array, source: Shape, shape: Shape, reach: float = np.inf) -> None:
        halves = np.round(2 * places) / 2  # rounding must not hide that an image is upright
        self.places = np.where(np.abs(places - halves) < 1e-11, halves, places)
        self.source, self.shape, self.reach = source, shape, float(reach)
        self._work = 4 * shape[0] * shape[1]

    def sampled(self, source: Array, by: int = -1) -> Array:
        """The image; or its slope by the place read along axis `by` of the source."""
        out, source = buffers.empty(self.shape), np.ascontiguousarray(source).reshape(self.source)
        band = partial(_sample, source, self.places, self.reach, by, out)
        in_bands(band, self.shape[0], self._work)
        return out

    def _read(self, axis: int) -> Array:
        (a, b, c), (rows, columns) = self.places[axis], self.shape
        return np.asarray(np.add.outer(a * np.arange(rows) + c, b * np.arange(columns)))

    def inside(self) -> Mask:
        down, across = self._read(0), self._read(1)
        return (down > 0) & (down < self.source[0]) & (across > 0) & (across < self.source[1])

    def nearest(self) -> Matrix:
        """The same map without interpolation: a row for each of the source's pixels."""
        pixels, cells = _nearest(self.places, self.reach, self.source, self.shape)
        shape = prod(self.source), prod(self.shape)
        return sparse.csr_array((np.ones(len(pixels)), (cells, pixels)), shape)

    def push(self, batch: Array) -> Array:
        return as_batch([self.sampled(source) for source in batch])

    def pull(self, batch: Array) -> Array:
        def one(image: Array) -> Array:
            band = partial(_spread, image.reshape(self.shape), self.places, self.reach, self.source)
            first, *others = in_bands(band, self.shape[0], self._work)
            for other in others:
                first += other
            return first

        return as_batch([one(image) for image in np.ascontiguousarray(batch)])


@kernel
def _weights(f: float, is_slope: bool) -> Weights:
    if is_slope:
        a, b, d = f * (2 - 1.5 * f) - 0.5, f * (4.5 * f - 5), f * (1.5 * f - 1)
    else:
        a, b, d = f * (f * (1 - 0.5 * f) - 0.5), 1 + f * f * (1.5 * f - 2.5), f * f * (f - 1) / 2
    return a, b, 1 - is_slope - a - b - d, d


@kernel
def _place(places: Array, row: int, column: int) -> tuple[int, float, int, float]:
    """The first of the four rows that a pixel reads, and its fraction; and the same for columns."""
    down = places[0, 0] * row + places[0, 1] * column + places[0, 2] - 0.5
    across = places[1, 0] * row + places[1, 1] * column + places[1, 2] - 0.5
    return floor(down) - 1, down - np.floor(down), floor(across) - 1, across - np.floor(across)


@kernel
def _run(places: Array, reach: float, shape: Shape, row: int, column: int, most: int) -> Run:
    """The pixels from one onward that read neighbouring pixels in the same rows of the source.

    A run is given in the source's own order, which in a mirror is backward.
    """
    (top, f, left, g), df, dg = _place(places, row, column), places[0, 1], places[1, 1] - 1
    (rows, columns), way, room = shape, _SINGLY, 1.0
    if abs(df) + abs(dg) > _STEEP:
        return _SINGLY, most, (0, 0, 0, 0), f, df, g, dg
    if 0 <= left <= columns - 4:
        way, room = _FORWARD, columns - 3.0 - left
    elif -columns <= left <= -4:
        way, room = _BACKWARD, -3.0 - left
    elif abs(left + 2) >= reach + 1 and (left > 0 or left < -columns):
        way, room = _BEYOND, most if left > 0 else (-max(reach, columns) - 3 - left) / (1 + dg)
    for part, drift in (f, df), (g, dg):
        if drift and way != _BEYOND:
            room = min(room, ((drift > 0) - part) / drift + 1)
    count = max(int(min(room, most)), 1)
    if way == _BACKWARD:
        f, df, left, g = f + (count - 1) * df, -df, -left - count - 3, 1 - g - (count - 1) * dg
    a, b, c, d = _four(top, rows)
    starts = a * columns + left, b * columns + left, c * columns + left, d * columns + left
    return way, count, starts, f, df, g, dg


@kernel
def _four(first: int, size: int) -> tuple[int, int, int, int]:
    if 0 <= first <= size - 4:
        return first, first + 1, first + 2, first + 3
    if -size <= first <= -4:
        return -1 - first, -2 - first, -3 - first, -4 - first
    a, b = mirrored(first, size), mirrored(first + 1, size)
    return a, b, mirrored(first + 2, size), mirrored(first + 3, size)


@kernel
def _sample(
    source: Array, places: Array, reach: float, by: int, out: Array, first: int, stop: int
) -> None:
    shape, flat, line = source.shape, source.ravel(), np.empty(out.shape[1] + 8)
    for row in range(first, stop):
        column: Any = np.int64(0)  # a literal would have `_run` compiled twice
        while column < out.shape[1]:
            run = _run(places, reach, shape, row, column, out.shape[1] - column)
            way, count, starts, f, df, g, dg = run
            if way == _BEYOND:
                line[:count] = 0.0
            elif way == _SINGLY:
                for k in range(count):
                    top, f, left, g = _place(places, row, column + k)
                    line[k] = 0.0
                    if abs(left + 2) < reach:
                        down, across = _weights(f, by == 0), _weights(g, by == 1)
                        rows, columns = _four(top, shape[0]), _four(left, shape[1])
                        for i in range(4):
                            line[k] += down[i] * _dot(across, flat, rows[i] * shape[1], columns)
            elif f == df == dg == 0 and by != 0:  # upright, so one row has all the weight
                across = _weights(g, by == 1)
                for k in range(count):
                    line[k] = _dot(across, flat, starts[1] + k, (0, 1, 2, 3))
            else:
                # Whole vectors are quicker than a remainder, where there is room to overrun.
                for k in range(count if max(starts) + count + 10 > len(flat) else count + 7 & ~7):
                    down, across = _weights(f + k * df, by == 0), _weights(g + k * dg, by == 1)
                    total = 0.0
                    for j in range(4):
                        total += across[j] * _dot(down, flat, k + j, starts)
                    line[k] = total
            if way == _BACKWARD:
                for k in range(count):
                    out[row, np.uint64(column + count - 1 - k)] = -line[k] if by == 1 else line[k]
            else:
                for k in range(count):
                    out[row, np.uint64(column + k)] = line[k]
            column += count


@kernel
def _dot(weights: Weights, flat: Array, first: int, steps: tuple[int, int, int, int]) -> float:
    total = 0.0
    for i in range(4):
        total += weights[i] * flat[np.uint64(first + steps[i])]
    return total


@kernel
def _spread(
    image: Array, places: Array, reach: float, shape: Shape, first: int, stop: int
) -> Array:
    """Each of the source's pixels gathers from the four in a run that read it."""
    flat, line = np.zeros(shape[0] * shape[1] + 8), np.zeros(image.shape[1] + 16)
    for row in range(first, stop):
        column: Any = np.int64(0)
        while column < image.shape[1]:
            run = _run(places, reach, shape, row, column, image.shape[1] - column)
            way, count, starts, f, df, g, dg = run
            if way == _SINGLY:
                for k in range(column, column + count):
                    top, f, left, g = _place(places, row, k)
                    if abs(left + 2) < reach:
                        down, across = _weights(f, False), _weights(g, False)
                        rows, columns = _four(top, shape[0]), _four(left, shape[1])
                        for i in range(4):
                            value = down[i] * image[row, k]
                            for j in range(4):
                                flat[np.uint64(rows[i] * shape[1] + columns[j])] += (
                                    value * across[j]
                                )
            elif way != _BEYOND:
                if way == _BACKWARD:
                    for k in range(count):
                        line[3 + k] = image[row, np.uint64(column + count - 1 - k)]
                else:
                    for k in range(count):
                        line[3 + k] = image[row, np.uint64(column + k)]
                for k in range(10):
                    line[np.uint64(3 + count + k)] = 0.0
                if f == df == dg == 0:
                    across = _weights(g, False)
                    for k in range(count + 3):
                        flat[np.uint64(starts[1] + k)] += _dot(across, line, k, (3, 2, 1, 0))
                else:
                    for k in range(count + 10 & ~7):
                        a = b = c = d = 0.0
                        for j in range(4):
                            down = _weights(f + (k - j) * df, False)
                            value = (
                                _weights(g + (k - j) * dg, False)[j] * line[np.uint64(k + 3 - j)]
                            )
                            a, b = a + down[0] * value, b + down[1] * value
                            c, d = c + down[2] * value, d + down[3] * value
                        flat[np.uint64(starts[0] + k)] += a
                        flat[np.uint64(starts[1] + k)] += b
                        flat[np.uint64(starts[2] + k)] += c
                        flat[np.uint64(starts[3] + k)] += d
            column += count
    return flat[:-8]


@kernel
def _nearest(places: Array, reach: float, source: Shape, shape: Shape) -> tuple[Indices, Indices]:
    found, n = np.empty((2, shape[0] * shape[1]), np.int64), 0
    (a, b, c), (d, e, f) = places[0], places[1]
    for row in range(shape[0]):
        for column in range(shape[1]):
            down, across = floor(a * row + b * column + c), floor(d * row + e * column + f)
            if abs(across) < reach:
                found[0, n] = row * shape[1] + column
                found[1, n] = mirrored(down, source[0]) * source[1] + mirrored(across, source[1])
                n += 1
    return found[0, :n], found[1, :n]
