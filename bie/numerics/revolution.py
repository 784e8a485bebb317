"""Where rays enter and leave a solid of revolution, averaged over each pixel, with no raster.

The rays of one column of pixels cut the solid in a closed curve of depth against row. A pixel's
path is the area of that curve within its row, which is a sum over the pieces of the outline.
"""

from math import ceil, floor, log2, sqrt

import numpy as np
from scipy import sparse

from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.compressed import Rows
from bie.numerics.jit import kernel
from bie.numerics.rays import Rays, Stretches


class Solid:
    """The part of some loops of (radius, height) that lies right of the axis, revolved.

    `signs` is +1 for each edge of a loop that runs counter-clockwise around matter, else -1.
    """

    def __init__(self, points: Array, after: Indices, signs: Array, rays: Rays) -> None:
        borders = rays.passing(np.arange(rays.columns + 1.0))[0] ** 2
        self._shape = rays.rows * rays.columns
        self._after, self._outline = after, (points, after, signs, rays, borders, rays.centres()[1])
        self._starts, none = np.zeros(len(points) + 1, np.int64), np.zeros(0)
        room = 4 * self._shape
        while True:
            found = Stretches(np.empty(room, np.int64), np.empty(room), np.empty(room))
            count = _cut(*self._outline, self._starts, found, none, none, none)
            if count <= room:
                break
            room = count
        self.stretches = Stretches(
            found.pixels[:count], found.depths[:count], found.weights[:count]
        )

    def jacobian(self, integrals: Array, densities: Array) -> tuple[Matrix, Rows]:
        """The derivative by the points, given each stretch's integral and its density at the end.

        It is a product: a map from points to the ends of edges, and rows for those.
        """
        slopes = np.empty(4 * len(integrals))
        _cut(*self._outline, self._starts, self.stretches, integrals, densities, slopes)
        pixels = [np.tile(own, 4) for own in np.split(self.stretches.pixels, self._starts[1:-1])]
        starts = np.r_[0, np.cumsum(np.diff(self._starts).repeat(4))]
        ends = np.column_stack([np.arange(len(self._after)), self._after])
        coordinates = (2 * ends[:, :, None] + (0, 1)).ravel()
        picks = sparse.eye_array(ends.size, format="csr")[coordinates]
        return picks, Rows(slopes, np.concatenate(pixels), starts, self._shape)


@kernel
def _half_chords(radius: float, borders: Array, out: Array) -> int:
    """Each column's mean half chord of a circle, and its slope; and how many columns have one."""
    square = max(radius, 0.0) ** 2
    count, left = min(int(np.searchsorted(borders, square)), len(borders) - 1), sqrt(square)
    for j in range(count):
        right = sqrt(max(square - borders[j + 1], 0.0))
        per_width = 2 / (borders[j + 1] - borders[j])
        out[j, 0] = (left**3 - right**3) * per_width / 3
        out[j, 1] = radius * (left - right) * per_width
        left = right
    out[count:] = 0.0
    return count


@kernel
def _row(rays: Rays, height: float, depth: float, cosine: float) -> tuple[float, float, float]:
    """The fractional row that sees a point, and its slopes by the height and by the depth."""
    nearness = 1 / (cosine + rays.vergence * depth)
    by_height = -nearness / (cosine * rays.dy)
    drop = height * by_height
    return rays.top / rays.dy + drop, by_height, -drop * rays.vergence * nearness


@kernel
def _cut(
    points: Array,
    after: Indices,
    signs: Array,
    rays: Rays,
    borders: Array,
    cosines: Array,
    starts: Indices,
    out: Stretches,
    integrals: Array,
    densities: Array,
    slopes: Array,
) -> int:
    """Count the stretches and store those that fit; or, on a second pass, fill in `slopes`."""
    sides = 2 if rays.vergence else 1
    chords_a, chords_b = np.empty((rays.columns, 2)), np.empty((rays.columns, 2))
    n = 0
    for edge in range(len(points)):
        radius, height = points[edge]
        run, rise = points[after[edge], 0] - radius, points[after[edge], 1] - height
        # A power of two, so that the pieces rarely change as the outline moves.
        wanted = max(abs(run) / rays.dx, abs(rise) / (32 * rays.dy), 1.0)
        pieces = 1 << min(ceil(log2(wanted)), 14)
        seen_b = _half_chords(radius, borders, chords_b)
        for piece in range(pieces):
            a, b = piece / pieces, (piece + 1) / pieces
            chords_a, chords_b, seen_a = chords_b, chords_a, seen_b
            seen_b = _half_chords(radius + b * run, borders, chords_b)
            for ray in range(sides * max(seen_a, seen_b)):
                column, side = ray >> (sides - 1), 1 - 2 * (ray & (sides - 1))
                t_a, t_b, cosine = chords_a[column, 0], chords_b[column, 0], cosines[column]
                y_a, a_by_height, a_by_depth = _row(rays, height + a * rise, side * t_a, cosine)
                y_b, b_by_height, b_by_depth = _row(rays, height + b * rise, side * t_b, cosine)
                row_a, row_b, is_down = floor(y_a), floor(y_b), y_b > y_a
                for row in range(max(min(row_a, row_b), 0), min(max(row_a, row_b) + 1, rays.rows)):
                    cut_a, cut_b = row != row_a, row != row_b
                    y_0 = row + 1 - is_down if cut_a else y_a
                    y_1 = row + is_down if cut_b else y_b
                    s_0 = (y_0 - y_a) / (y_b - y_a) if cut_a else 0.0
                    s_1 = (y_1 - y_a) / (y_b - y_a) if cut_b else 1.0
                    middle, factor = (s_0 + s_1) / 2, -2.0 * signs[edge]
                    if rays.vergence:
                        slope = (rays.top - rays.dy * (row + 0.5)) * rays.vergence * cosine
                        factor *= sqrt(1 + slope * slope) / 2
                    if len(slopes):
                        deeper, longer = factor * densities[n], factor * integrals[n]
                        slide = -deeper * (s_1 - s_0) * (t_b - t_a) / 2
                        by_a = slide * (cut_a * (1 - s_0) + cut_b * (1 - s_1)) - longer * (
                            1 - cut_a
                        )
                        by_b = slide * (cut_a * s_0 + cut_b * s_1) + longer * (1 - cut_b)
                        r_a = deeper * (y_1 - y_0) * (1 - middle) + by_a * side * a_by_depth
                        r_b = deeper * (y_1 - y_0) * middle + by_b * side * b_by_depth
                        r_a, r_b = r_a * chords_a[column, 1], r_b * chords_b[column, 1]
                        z_a, z_b = by_a * a_by_height, by_b * b_by_height
                        k, stride = n + 3 * starts[edge], starts[edge + 1] - starts[edge]
                        slopes[k] = (1 - a) * r_a + (1 - b) * r_b
                        slopes[k + stride] = (1 - a) * z_a + (1 - b) * z_b
                        slopes[k + 2 * stride] = a * r_a + b * r_b
                        slopes[k + 3 * stride] = a * z_a + b * z_b
                    elif n < len(out.pixels):
                        out.pixels[n] = row * rays.columns + column
                        out.depths[n] = side * (t_a + middle * (t_b - t_a))
                        out.weights[n] = factor * (y_1 - y_0)
                    n += 1
        starts[edge + 1] = n
    return n
