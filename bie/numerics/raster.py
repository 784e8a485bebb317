"""Exact pixel coverage of polygons, and its derivative.

Coordinates are in pixels: pixel (row, column) is the square [column, column + 1] × [row, row + 1].
Edges are cut into pieces at pixel borders. Coverage is a running sum of the pieces' signed areas
along each row, and its derivative is a line integral over the same pieces. Differentiating the
running sum instead goes wrong when a vertex lies on a pixel border.
"""

from math import floor
from typing import NamedTuple

import numpy as np
from scipy import sparse

from bie.numerics import buffers
from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.compressed import Rows
from bie.numerics.jit import kernel


class Pieces(NamedTuple):
    """Edge i owns pieces `starts[i]:starts[i + 1]`."""

    starts: Indices
    cells: Indices  # row and column; column -1 is anywhere left of the frame
    spans: Array  # where along its edge, from 0 to 1, the piece begins and ends
    shares: Array  # ½ for each side of an edge that runs along a pixel border, else 1


class Raster:
    """A set of loops cut on a grid. `after` is each point's successor in its loop."""

    def __init__(self, points: Array, after: Indices, shape: tuple[int, int]) -> None:
        self.points, self.after, self.shape = points, after, shape
        self.pieces = Pieces(*_cut(points, after, *shape))

    def coverage(self, weights: Array) -> Array:
        """The area in each pixel of loops of positive signed area, times their edges' weights."""
        image = buffers.zeros(self.shape)
        _fill(self.points, self.after, *self.pieces, weights, image)
        return image

    def jacobian(self, weights: Array, before: Indices, scale: tuple[float, float]) -> Rows:
        """Rows of `coverage`'s derivatives by x0, y0, x1, ... in units of `scale` pixels."""
        parts = _line_integrals(
            self.points, before, self.after, *self.pieces, weights, self.shape[1], *scale
        )
        return Rows(*parts, self.shape[0] * self.shape[1])


def each_coverage(points: Array, offsets: Indices, shape: tuple[int, int]) -> Matrix:
    """The coverage of every loop by itself, as the rows of a sparse array."""
    parts = _each_coverage(np.ascontiguousarray(points), offsets, *shape)
    return sparse.csr_array(parts, (len(offsets) - 1, shape[0] * shape[1]))


@kernel
def _each_coverage(
    points: Array, offsets: Indices, rows: int, columns: int
) -> tuple[Array, Indices, Indices]:
    boxes, most = np.empty((len(offsets) - 1, 4), np.int64), 0
    for k, box in enumerate(boxes):
        left, top, right, bottom = columns, rows, 0, 0
        for i in range(offsets[k], offsets[k + 1]):
            column, row = _cell(points[i, 0], columns), _cell(points[i, 1], rows)
            left, right = min(left, max(column, 0)), max(right, min(column + 1, columns))
            top, bottom = min(top, max(row, 0)), max(bottom, min(row + 1, rows))
        box[0], box[1], box[2], box[3] = left, top, right - left, bottom - top
        most += box[2] * box[3]
    values, pixels = np.empty(most), np.empty(most, np.int64)
    starts, n = np.zeros(len(offsets), np.int64), 0
    for k, box in enumerate(boxes):
        left, top, width, height = box[0], box[1], box[2], box[3]
        count = offsets[k + 1] - offsets[k]
        loop, after, ones = np.empty((count, 2)), np.empty(count, np.int64), np.empty(count)
        for i in range(count):
            loop[i, 0], loop[i, 1] = (
                points[offsets[k] + i, 0] - left,
                points[offsets[k] + i, 1] - top,
            )
            after[i], ones[i] = (i + 1) % count, 1.0
        coverage = np.zeros((height, width))
        _fill(loop, after, *_cut(loop, after, height, width), ones, coverage)
        for row in range(height):
            for column in range(width):
                if abs(coverage[row, column]) > 1e-12:
                    values[n] = abs(coverage[row, column])
                    pixels[n] = (top + row) * columns + left + column
                    n += 1
        starts[k + 1] = n
    return values[:n], pixels[:n], starts


@kernel
def _cell(x: float, size: int) -> int:
    """The cell that holds x, with -1 and `size` for everything outside."""
    return floor(min(max(x, -1.0), size))


@kernel
def _exit(cell: int, last: int, origin: float, step: float) -> float:
    """How far along an edge it leaves `cell` on its way to `last`."""
    if cell == last:
        return 1.0
    return min((cell + (step > 0) - origin) / step, 1.0)


@kernel
def _cut(
    points: Array, after: Indices, rows: int, columns: int
) -> tuple[Indices, Indices, Array, Array]:
    most = 0
    for i in range(len(points)):
        across = abs(_cell(points[i, 0], columns) - _cell(points[after[i], 0], columns))
        down = abs(_cell(points[i, 1], rows) - _cell(points[after[i], 1], rows))
        most += 2 * (across + down + 1)
    starts = np.zeros(len(points) + 1, np.int64)
    cells, spans, shares = np.empty((most, 2), np.int64), np.empty((most, 2)), np.empty(most)
    n = 0
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        dx, dy = points[after[i], 0] - x, points[after[i], 1] - y
        column, last_column = _cell(x, columns), _cell(points[after[i], 0], columns)
        row, last_row = _cell(y, rows), _cell(points[after[i], 1], rows)
        on_column_border = int(dx == 0 and x == column and column >= 0)
        on_row_border = int(dy == 0 and y == row)
        sides = 1 + (on_column_border | on_row_border)
        begin = 0.0
        while begin < 1.0:
            column_exit, row_exit = _exit(column, last_column, x, dx), _exit(row, last_row, y, dy)
            end = min(column_exit, row_exit)
            for side in range(sides):
                r, c = row - side * on_row_border, column - side * on_column_border
                if end > begin and 0 <= r < rows and c < columns:
                    cells[n, 0], cells[n, 1], shares[n] = r, c, 1.0 / sides
                    spans[n, 0], spans[n, 1] = begin, end
                    n += 1
            if column_exit < row_exit:
                column += 1 if dx > 0 else -1
            else:
                row += 1 if dy > 0 else -1
            begin = max(begin, end)
        starts[i + 1] = n
    return starts, cells[:n], spans[:n], shares[:n]


@kernel
def _fill(
    points: Array,
    after: Indices,
    starts: Indices,
    cells: Indices,
    spans: Array,
    shares: Array,
    weights: Array,
    image: Array,
) -> None:
    rows, columns = image.shape
    first, last = np.full(rows, columns), np.full(rows, -1)
    for i in range(len(points)):
        dx, dy = points[after[i], 0] - points[i, 0], points[after[i], 1] - points[i, 1]
        for p in range(starts[i], starts[i + 1]):
            row, column = cells[p, 0], cells[p, 1]
            height = -weights[i] * shares[p] * dy * (spans[p, 1] - spans[p, 0])
            beyond = height  # the part that only pixels further right receive
            if column >= 0:
                beyond *= points[i, 0] - column + dx * 0.5 * (spans[p, 0] + spans[p, 1])
                image[row, column] += height - beyond
            if column + 1 < columns:
                image[row, column + 1] += beyond
            first[row] = min(first[row], max(column, 0))
            last[row] = max(last[row], min(column + 1, columns - 1))
    for row in range(rows):
        line, total = image[row], 0.0
        for column in range(first[row], last[row] + 1):
            total += line[column]
            line[column] = total
        if abs(total) > 1e-13:  # the loop closes beyond the right of the frame
            for column in range(last[row] + 1, columns):
                line[column] = total


@kernel
def _line_integrals(
    points: Array,
    before: Indices,
    after: Indices,
    starts: Indices,
    cells: Indices,
    spans: Array,
    shares: Array,
    weights: Array,
    columns: int,
    x_scale: float,
    y_scale: float,
) -> tuple[Array, Indices, Indices]:
    values, pixels = np.empty(4 * len(cells)), np.empty(4 * len(cells), np.int64)
    ends, n = np.zeros(points.size + 1, np.int64), 0
    for i in range(len(points)):
        count = starts[before[i] + 1] - starts[before[i]] + starts[i + 1] - starts[i]
        by_x = n
        for edge in (before[i], np.int64(i)):
            x_normal = weights[edge] * (points[after[edge], 1] - points[edge, 1]) * x_scale
            y_normal = -weights[edge] * (points[after[edge], 0] - points[edge, 0]) * y_scale
            for p in range(np.uint64(starts[edge]), np.uint64(starts[edge + 1])):
                middle = 0.5 * (spans[p, 0] + spans[p, 1])
                share = (
                    (1 - middle if edge == i else middle) * shares[p] * (spans[p, 1] - spans[p, 0])
                )
                share *= cells[p, 1] >= 0  # left of the frame, it changes no pixel
                x, y = np.uint64(by_x), np.uint64(by_x + count)
                values[x], values[y] = x_normal * share, y_normal * share
                pixels[x] = pixels[y] = cells[p, 0] * columns + max(cells[p, 1], 0)
                by_x += 1
        ends[2 * i + 1], ends[2 * i + 2] = n + count, n + 2 * count
        n += 2 * count
    return values, pixels, ends
