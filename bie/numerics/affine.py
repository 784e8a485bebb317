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
            return sum(others, first)

        return np.array([one(image) for image in np.ascontiguousarray(batch)])


@kernel
def _weights(f: float, is_slope: bool) -> tuple[float, float, float, float]:
    if is_slope:
        a, b, d = f * (2 - 1.5 * f) - 0.5, f * (4.5 * f - 5), f * (1.5 * f - 1)
    else:
        a, b, d = f * (f * (1 - 0.5 * f) - 0.5), 1 + f * f * (1.5 * f - 2.5), f * f * (f - 1) / 2
    return a, b, 1 - is_slope - a - b - d, d


@kernel
def _prepare(places: Array, row: int, by: int, at: Indices, of: Array) -> None:
    """For each pixel of a row, the first row and column that it reads, and their weights.

    Done for a whole row at once, so that it runs on vectors.
    """
    for axis in range(2):
        first, step = places[axis, 0] * row + places[axis, 2] - 0.5, places[axis, 1]
        for column in range(at.shape[1]):
            place = first + step * column
            k = np.floor(place)
            at[axis, column] = int(k) - 1
            a, b, c, d = _weights(place - k, by == axis)
            of[4 * axis, column], of[4 * axis + 1, column] = a, b
            of[4 * axis + 2, column], of[4 * axis + 3, column] = c, d


@kernel
def _sample(
    source: Array, places: Array, reach: float, by: int, out: Array, first: int, stop: int
) -> None:
    at, of = np.empty((2, out.shape[1]), np.int64), np.empty((8, out.shape[1]))
    (rows, columns), flat = source.shape, source.ravel()
    for row in range(first, stop):
        _prepare(places, row, by, at, of)
        for column in range(out.shape[1]):
            top, left, total = at[0, column], at[1, column], 0.0
            corner, way = _corner(top, left, rows, columns)
            if way:
                for i in range(4):
                    line = 0.0
                    for j in range(4):
                        line += of[4 + j, column] * flat[np.uint64(corner + i * columns + way * j)]
                    total += of[i, column] * line
            elif abs(left + 2) < reach:
                for i in range(4):
                    for j in range(4):
                        cell = _reflected(top + i, left + j, rows, columns)
                        total += of[i, column] * of[4 + j, column] * flat[cell]
            out[row, column] = total


@kernel
def _spread(
    image: Array, places: Array, reach: float, shape: Shape, first: int, stop: int
) -> Array:
    at, of = np.empty((2, image.shape[1]), np.int64), np.empty((8, image.shape[1]))
    (rows, columns), flat = shape, np.zeros(shape[0] * shape[1])
    for row in range(first, stop):
        _prepare(places, row, np.int64(-1), at, of)  # type: ignore[arg-type]
        for column in range(image.shape[1]):
            top, left, value = at[0, column], at[1, column], image[row, column]
            corner, way = _corner(top, left, rows, columns)
            if way:
                u = of[4, column], of[5, column], of[6, column], of[7, column]
                for i in range(4):
                    line = of[i, column] * value
                    if line:  # three rows in four have no weight if the image is upright
                        for j in range(4):
                            flat[np.uint64(corner + i * columns + way * j)] += u[j] * line
            elif abs(left + 2) < reach:
                for i in range(4):
                    for j in range(4):
                        cell = _reflected(top + i, left + j, rows, columns)
                        flat[cell] += of[i, column] * of[4 + j, column] * value
    return flat


@kernel
def _corner(top: int, left: int, rows: int, columns: int) -> tuple[int, int]:
    """Where 4 × 4 pixels begin, and which way their rows run: 0 if an edge crosses them."""
    if 0 <= top <= rows - 4:
        if 0 <= left <= columns - 4:
            return top * columns + left, 1
        if -columns <= left <= -4:
            return top * columns - left - 1, -1
    return 0, 0


@kernel
def _reflected(row: int, column: int, rows: int, columns: int) -> int:
    return mirrored(row, rows) * columns + mirrored(column, columns)


@kernel
def _nearest(places: Array, reach: float, source: Shape, shape: Shape) -> tuple[Indices, Indices]:
    found, n = np.empty((2, shape[0] * shape[1]), np.int64), 0
    (a, b, c), (d, e, f) = places[0], places[1]
    for row in range(shape[0]):
        for column in range(shape[1]):
            down, across = floor(a * row + b * column + c), floor(d * row + e * column + f)
            if abs(across) < reach:
                found[0, n], found[1, n] = (
                    row * shape[1] + column,
                    _reflected(down, across, *source),
                )
                n += 1
    return found[0, :n], found[1, :n]
