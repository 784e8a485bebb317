"""Images read at shifted, turned and scaled places, by Catmull-Rom interpolation.

It adds no blur to second order, and has a continuous slope. The source's edges are mirrors.
"""

from functools import partial
from math import floor, prod

import numpy as np
from scipy import sparse

from bie.numerics.arrays import Array, Indices, Mask, Matrix
from bie.numerics.blur import mirrored
from bie.numerics.jit import kernel
from bie.numerics.threads import in_bands

Shape = tuple[int, int]


class Affine:
    """Pixel (row, column) reads the source at `places` @ (row, column, 1).

    That is in pixels below and right of the source's top left corner. Pixels that would read more
    than `reach` to either side of its left edge are zero.
    """

    def __init__(self, places: Array, source: Shape, shape: Shape, reach: float = np.inf) -> None:
        self.places, self.source, self.shape, self.reach = places, source, shape, float(reach)
        self._work = 16 * shape[0] * shape[1]

    def sampled(self, source: Array, by: int = -1) -> Array:
        """The image; or its slope by the place read along axis `by` of the source."""
        out, source = np.zeros(self.shape), np.ascontiguousarray(source).reshape(self.source)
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
        images = [self.sampled(source).ravel() for source in batch]
        return images[0][None] if len(images) == 1 else np.array(images)

    def pull(self, batch: Array) -> Array:
        def one(image: Array) -> Array:
            band = partial(_spread, image.reshape(self.shape), self.places, self.reach, self.source)
            first, *others = in_bands(band, self.shape[0], self._work)
            return sum(others, first).ravel()

        return np.array([one(image) for image in np.ascontiguousarray(batch)])


Four = tuple[float, float, float, float]


@kernel
def _taps(place: float, size: int, is_slope: bool) -> tuple[tuple[int, int, int, int], Four]:
    k = floor(place - 0.5)
    f = place - 0.5 - k
    if is_slope:
        a, b, d = f * (2 - 1.5 * f) - 0.5, f * (4.5 * f - 5), f * (1.5 * f - 1)
    else:
        a, b, d = f * (f * (1 - 0.5 * f) - 0.5), 1 + f * f * (1.5 * f - 2.5), f * f * (f - 1) / 2
    weights = a, b, 1 - is_slope - a - b - d, d
    if 1 <= k < size - 2:
        return (k - 1, k, k + 1, k + 2), weights
    near = mirrored(k - 1, size), mirrored(k, size), mirrored(k + 1, size), mirrored(k + 2, size)
    return near, weights


@kernel
def _place(places: Array, axis: int, row: int, column: int) -> float:
    return float(places[axis, 0] * row + places[axis, 1] * column + places[axis, 2])


@kernel
def _sample(
    source: Array,
    places: Array,
    reach: float,
    by: int,
    out: Array,
    first: int,
    stop: int,
) -> None:
    for row in range(first, stop):
        for column in range(out.shape[1]):
            across = _place(places, 1, row, column)
            if abs(across) < reach:
                down = _place(places, 0, row, column)
                rows, v = _taps(down, source.shape[0], by == 0)
                columns, u = _taps(across, source.shape[1], by == 1)
                total = 0.0
                for i in range(4):
                    line = 0.0
                    for j in range(4):
                        line += u[j] * source[np.uint64(rows[i]), np.uint64(columns[j])]
                    total += v[i] * line
                out[row, column] = total


@kernel
def _spread(
    image: Array, places: Array, reach: float, shape: Shape, first: int, stop: int
) -> Array:
    source = np.zeros(shape)
    for row in range(first, stop):
        for column in range(image.shape[1]):
            across = _place(places, 1, row, column)
            if abs(across) < reach:
                rows, v = _taps(_place(places, 0, row, column), shape[0], False)
                columns, u = _taps(across, shape[1], False)
                for i in range(4):
                    line = v[i] * image[row, column]
                    for j in range(4):
                        source[np.uint64(rows[i]), np.uint64(columns[j])] += u[j] * line
    return source


@kernel
def _nearest(places: Array, reach: float, source: Shape, shape: Shape) -> tuple[Indices, Indices]:
    pixels, cells, n = (
        np.empty(shape[0] * shape[1], np.int64),
        np.empty(shape[0] * shape[1], np.int64),
        0,
    )
    for row in range(shape[0]):
        for column in range(shape[1]):
            across = _place(places, 1, row, column)
            if abs(across) < reach:
                down = mirrored(floor(_place(places, 0, row, column)), source[0])
                pixels[n] = row * shape[1] + column
                cells[n] = down * source[1] + mirrored(floor(across), source[1])
                n += 1
    return pixels[:n], cells[:n]
