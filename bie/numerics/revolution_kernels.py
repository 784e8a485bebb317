"""The loops behind `revolution`.

They follow a bundle of neighbouring columns at once. The bundle is a record of short arrays, and no
loop along it has a branch, so each runs on vectors.
"""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bie.numerics.arrays import Array, Indices
from bie.numerics.jit import kernel
from bie.numerics.rays import Mesh, Rays

WIDTH = 32
PROJECT, SPREAD, LIST, PUSH, PULL = range(5)
"""Tasks: the map from the density to the image, its transpose, and its entries; and the derivative
by the joints, and its transpose."""


def _lanes(*names: str) -> list[tuple[str, type, int]]:
    return [(name, float, WIDTH) for name in names]


COLUMNS = np.dtype(_lanes("inner", "outer", "square", "cosine"))
"""The squared distances at which a column's borders and middle pass the axis, and its cosine."""
JOINT = np.dtype(_lanes("depth", "by_radius", "row", "row_by_height", "row_by_depth"))
"""A joint's circle, as each column sees it."""
STRETCH = np.dtype(
    _lanes("per_row", "factor", "start", "stop", "depth", "weight", "integral", "end")
    + _lanes("closest", "descent", "place", "carried", "reached", "of_integral", "of_end")
    + _lanes("by_radius_a", "by_height_a", "by_radius_b", "by_height_b")
)
"""The part of a piece that lies in one row. It runs from `start` to `stop`, as shares of the piece,
and adds `weight` times the `integral` out to `depth`, where the density is `end`. The second line
is for `_trace`, where a knot has a part `of_integral` and `of_end`; the third is from `_slopes`."""


Entries = tuple[Array, NDArray[np.int32]]
"""Values and pixels. To LIST them, the density holds each sample's next place, or -1 to skip it."""


class Pieces(NamedTuple):
    """Each runs straight from one of the `joints` to the next, and counts with its sign."""

    joints: Array
    firsts: Indices
    signs: Array


class Knots(NamedTuple):
    """Those of `Mesh.knots`. For each bundle: the first that it needs, and how deep each is."""

    mesh: Mesh
    squares: Array
    columns: Indices
    firsts: Indices
    depths: Array


@kernel
def sweep(
    task: int,
    rays: Rays,
    columns: Any,
    pieces: Pieces,
    knots: Knots,
    density: Array,
    image: Array,
    moves: Array,
    entries: Entries,
    bundles: Indices,
    joints: Any,
    stretch: Any,
) -> tuple[int, int]:
    """Add a task's result to its array, and return the span of rows that were met.

    An empty density is 1 everywhere.
    """
    top, bottom = rays.rows, 0
    for bundle in bundles:
        own, left = columns[bundle], np.uint64(bundle * WIDTH)
        width = np.uint64(min(WIDTH, rays.columns - bundle * WIDTH))
        for side in range(1, -2 if rays.vergence else 0, -2):
            latest = -1
            for piece in range(len(pieces.firsts)):
                k = pieces.firsts[piece]
                if max(pieces.joints[k, 0], pieces.joints[k + 1, 0], 0.0) ** 2 <= own.inner[0]:
                    continue
                for end in range(k + (latest == k), k + 2):
                    radius, height = pieces.joints[end, 0], pieces.joints[end, 1]
                    _see(rays, own, side, radius, height, joints[end & 1])
                a, b, latest = joints[k & 1], joints[1 - (k & 1)], k + 1
                first, stop = _rows_met(a, b, rays.rows, stretch)
                if first < stop:
                    top, bottom = min(top, first), max(bottom, stop)
                for row in range(first, stop):
                    height = rays.top - rays.dy * (row + 0.5)
                    _cut(a, b, own, row, height, rays.vergence, pieces.signs[piece], stretch)
                    if task == SPREAD:
                        for j in range(width):
                            stretch.weight[j] *= image[row, left + j]
                    if len(density):
                        pixel = row * rays.columns + bundle * WIDTH
                        _aim(knots.mesh, own, height, side * rays.vergence, int(width), stretch)
                        _trace(task, knots, bundle, own, density, stretch, pixel, entries)
                    if task == PROJECT:
                        for j in range(width):
                            image[row, left + j] += stretch.weight[j] * stretch.integral[j]
                    elif task == PUSH:
                        _slopes(a, b, row, stretch)
                        _push(stretch, moves, k, image, row, left, width)
                    elif task == PULL:
                        _slopes(a, b, row, stretch)
                        _pull(stretch, moves, k, image, row, left, width)
    return top, bottom


@kernel
def _see(rays: Rays, columns: Any, side: int, radius: float, height: float, out: Any) -> None:
    """Each column's mean half chord of a circle, and the fractional row that sees its end."""
    square, top, per_row = max(radius, 0.0) ** 2, rays.top / rays.dy, 1 / rays.dy
    for j in range(WIDTH):
        left = sqrt(max(square - columns.inner[j], 0.0))
        right = sqrt(max(square - columns.outer[j], 0.0))
        slope = 2 * (left - right) / (columns.outer[j] - columns.inner[j])
        depth = slope * (left * left + left * right + right * right) * (1 / 3)
        cosine = columns.cosine[j]
        nearness = 1 / (cosine * (cosine + side * rays.vergence * depth))
        drop = -height * nearness * per_row
        out.depth[j], out.by_radius[j] = depth, radius * slope
        out.row[j], out.row_by_height[j] = top + drop, -nearness * per_row
        out.row_by_depth[j] = -drop * side * rays.vergence * nearness * cosine


@kernel
def _rows_met(a: Any, b: Any, rows: int, stretch: Any) -> tuple[int, int]:
    first, last = np.int32(rows), np.int32(-1)
    for j in range(WIDTH):
        low, high = min(a.row[j], b.row[j]), max(a.row[j], b.row[j])
        first = min(first, np.int32(min(max(low, 0.0), rows)))
        last = max(last, np.int32(min(max(high + 1, 0.0), rows)))
        stretch.per_row[j] = 1 / (b.row[j] - a.row[j]) if low < high else 0.0
    return max(int(first), 0), int(last)  # NaN would give any integer


@kernel
def _cut(
    a: Any, b: Any, columns: Any, row: int, height: float, vergence: float, sign: float, out: Any
) -> None:
    """What lies in a row, as shares of the piece. Where that is nothing, it has no weight."""
    for j in range(WIDTH):
        out.factor[j] = -2 * sign
    if vergence:  # each side counts once, and rays slant
        for j in range(WIDTH):
            out.factor[j] = -sign * sqrt(1 + (height * vergence * columns.cosine[j]) ** 2)
    for j in range(WIDTH):
        y_a, y_b = a.row[j], b.row[j]
        y_0, y_1 = min(max(y_a, row), row + 1.0), min(max(y_b, row), row + 1.0)
        start = min(max((y_0 - y_a) * out.per_row[j], 0.0), 1.0)
        stop = min(max(1 + (y_1 - y_b) * out.per_row[j], 0.0), 1.0)
        depth = a.depth[j] + (start + stop) / 2 * (b.depth[j] - a.depth[j])
        out.start[j], out.stop[j], out.weight[j] = start, stop, out.factor[j] * (y_1 - y_0)
        out.depth[j], out.integral[j], out.end[j] = depth, depth, 1.0


@kernel
def _slopes(a: Any, b: Any, row: int, own: Any) -> None:
    """Of weight times integral. An end in the row moves its limit, and one beyond slides."""
    for j in range(WIDTH):
        start, stop = own.start[j], own.stop[j]
        has_a = 1.0 if row <= a.row[j] < row + 1 else 0.0
        has_b = 1.0 if row <= b.row[j] < row + 1 else 0.0
        is_met = (min(a.row[j], b.row[j]) < row + 1) & (max(a.row[j], b.row[j]) >= row)
        longer, deeper = own.factor[j] * own.integral[j], own.weight[j] * own.end[j]
        slide = own.factor[j] * own.end[j] * (start - stop) * (b.depth[j] - a.depth[j]) / 2
        slide = slide if is_met else 0.0
        toward_b = (1 - has_a) * start + (1 - has_b) * stop
        by_row_a = slide * (2 - has_a - has_b - toward_b) - longer * has_a
        by_row_b = slide * toward_b + longer * has_b
        middle = (start + stop) / 2
        own.by_radius_a[j] = (deeper * (1 - middle) + by_row_a * a.row_by_depth[j]) * a.by_radius[j]
        own.by_radius_b[j] = (deeper * middle + by_row_b * b.row_by_depth[j]) * b.by_radius[j]
        own.by_height_a[j] = by_row_a * a.row_by_height[j]
        own.by_height_b[j] = by_row_b * b.row_by_height[j]


@kernel
def _push(own: Any, moves: Array, k: int, image: Array, row: int, left: Any, width: Any) -> None:
    out_a, up_a, out_b, up_b = moves[k, 0], moves[k, 1], moves[k + 1, 0], moves[k + 1, 1]
    for j in range(width):
        by_a = out_a * own.by_radius_a[j] + up_a * own.by_height_a[j]
        image[row, left + j] += by_a + out_b * own.by_radius_b[j] + up_b * own.by_height_b[j]


@kernel
def _pull(own: Any, moves: Array, k: int, image: Array, row: int, left: Any, width: Any) -> None:
    out_a = up_a = out_b = up_b = 0.0
    for j in range(width):
        value = image[row, left + j]
        out_a, up_a = out_a + value * own.by_radius_a[j], up_a + value * own.by_height_a[j]
        out_b, up_b = out_b + value * own.by_radius_b[j], up_b + value * own.by_height_b[j]
    moves[k, 0], moves[k, 1] = moves[k, 0] + out_a, moves[k, 1] + up_a
    moves[k + 1, 0], moves[k + 1, 1] = moves[k + 1, 0] + out_b, moves[k + 1, 1] + up_b


@kernel
def _aim(mesh: Mesh, columns: Any, height: float, vergence: float, width: int, own: Any) -> None:
    """The mesh's fractional row at each ray's closest point, and how that changes with depth."""
    per_row = 1 / mesh.dy
    for j in range(WIDTH):
        own.closest[j] = (mesh.top - height * columns.cosine[j] ** 2) * per_row
        own.descent[j] = -height * columns.cosine[j] * vergence * per_row
        own.integral[j], own.end[j], own.carried[j], own.reached[j] = 0.0, 0.0, 0.0, 1.0
        own.depth[j] = own.depth[j] if j < width else 0.0


@kernel
def _trace(
    task: int,
    knots: Knots,
    bundle: int,
    columns: Any,
    density: Array,
    own: Any,
    pixel: int,
    entries: Entries,
) -> None:
    """Knot by knot, the density's integral along each ray and its value at the end."""
    mesh, squares, depths = knots.mesh, knots.squares, knots.depths
    lowest = mesh.rows - 1.0
    for knot in range(knots.firsts[bundle], len(squares) - 1):
        per_gap, goes_on = 1 / (squares[knot + 1] - squares[knot]), False
        for j in range(WIDTH):
            here, depth = depths[bundle, knot, j], own.depth[j]
            near, far = min(here, depth), min(depths[bundle, knot + 1, j], depth)
            inner = squares[knot] - columns.square[j]
            carried = (
                (far - near) * ((far * far + far * near + near * near) * (1 / 3) - inner) * per_gap
            )
            reached = min(max((depth * depth - inner) * per_gap, 0.0), 1.0)
            own.of_integral[j] = own.carried[j] + far - near - carried
            own.of_end[j] = own.reached[j] - reached
            own.carried[j], own.reached[j] = carried, reached
            own.place[j] = min(max(own.closest[j] + own.descent[j] * here, 0.0), lowest)
            goes_on |= here < depth
        # Both parts of a place change steadily along the bundle, so its ends bound them.
        left = own.descent[0] * depths[bundle, knot, 0]
        right = own.descent[-1] * depths[bundle, knot, -1]
        low = min(own.closest[0], own.closest[-1]) + min(left, right)
        high = max(own.closest[0], own.closest[-1]) + max(left, right)
        for row in range(int(min(max(low, 0.0), lowest)), int(min(max(high + 1, 0.0), lowest)) + 1):
            sample = row * mesh.columns + knots.columns[knot]
            value = density[sample]
            if task == SPREAD:
                for j in range(WIDTH):
                    value += _hat(own.place[j] - row) * own.of_integral[j] * own.weight[j]
                density[sample] = value
            elif task != LIST:
                for j in range(WIDTH):
                    part = _hat(own.place[j] - row) * value
                    own.integral[j] += part * own.of_integral[j]
                    own.end[j] += part * own.of_end[j]
            elif value >= 0:
                place, (values, pixels) = int(value), entries
                for j in range(WIDTH):
                    part = _hat(own.place[j] - row) * own.of_integral[j] * own.weight[j]
                    if part and place < len(values):
                        values[place], pixels[place] = part, pixel + j
                    place += part != 0
                density[sample] = place
        if not goes_on:
            break


@kernel
def _hat(distance: float) -> float:
    return max(1 - abs(distance), 0.0)
