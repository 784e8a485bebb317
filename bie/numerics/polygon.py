"""Sets of closed polygons.

A set is `points` (n × 2) and `offsets`: loop k is `points[offsets[k]:offsets[k + 1]]`, with no
repeated closing point.
"""

from typing import Any

import numpy as np

from bie.numerics.arrays import Array, Indices, Mask
from bie.numerics.jit import kernel

_RUN = 6


def as_complex(points: Array) -> Any:
    return points[:, 0] + 1j * points[:, 1]


def as_points(numbers: Any) -> Array:
    return np.column_stack([numbers.real, numbers.imag])


def neighbours(offsets: Indices) -> tuple[Indices, Indices]:
    """The index of each point's predecessor and successor in its loop."""
    index = np.arange(offsets[-1])
    before, after = index - 1, index + 1
    before[offsets[:-1]] = offsets[1:] - 1
    after[offsets[1:] - 1] = offsets[:-1]
    return before, after


def edge_lengths(loop: Array) -> Array:
    """The distance from each point of one loop to the next."""
    return np.asarray(np.hypot(*(np.roll(loop, -1, axis=0) - loop).T))


def along(loop: Array, positions: Array) -> Array:
    """Points on one loop at fractional vertex indices."""
    closed = np.vstack([loop, loop[:1]])
    return np.column_stack([np.interp(positions, np.arange(len(closed)), c) for c in closed.T])


def resampled(loop: Array, count: int) -> Array:
    """`count` points evenly spaced along one loop, from its first."""
    total = np.concatenate([[0.0], np.cumsum(edge_lengths(loop))])
    return along(loop, np.interp(np.arange(count) * total[-1] / count, total, range(len(total))))


def simplified(loop: Array, count: int | None = None) -> Array:
    """Drop the vertices that matter least: down to `count`, or while the area barely changes."""
    if len(loop) < (count or 0):
        return resampled(loop, count or 0)
    loop = resampled(loop, 1500) if len(loop) > max(1500, count or 0) else loop
    negligible = 2e-3 * abs(area(loop))
    while len(loop) > (count or 3):
        a, b = np.roll(loop, 1, axis=0) - loop, np.roll(loop, -1, axis=0) - loop
        triangles = np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2
        if not count and triangles.min() > negligible:
            break
        loop = np.delete(loop, triangles.argmin(), axis=0)
    return loop


def area(loop: Array) -> float:
    return float(signed_areas(np.ascontiguousarray(loop), np.array([0, len(loop)]))[0])


def moments(loop: Array) -> tuple[Array, Array]:
    """The centroid and the covariance of the area inside one loop."""
    origin = loop.mean(axis=0)
    a, b = loop - origin, np.roll(loop, -1, axis=0) - origin
    weights = a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
    weights /= weights.sum()
    centre = weights @ (a + b) / 3
    second = sum((p.T * weights) @ p for p in (a, b, a + b)) / 12
    return centre + origin, second - np.outer(centre, centre)


@kernel
def signed_areas(points: Array, offsets: Indices) -> Array:
    """The area of each loop, positive if it runs counter-clockwise."""
    areas = np.zeros(len(offsets) - 1)
    for k in range(len(areas)):
        x0, y0 = points[offsets[k], 0], points[offsets[k], 1]
        for i in range(offsets[k] + 1, offsets[k + 1] - 1):
            areas[k] += 0.5 * (
                (points[i, 0] - x0) * (points[i + 1, 1] - y0)
                - (points[i + 1, 0] - x0) * (points[i, 1] - y0)
            )
    return areas


@kernel
def _contains(loop: Array, x: float, y: float) -> bool:
    inside = False
    for i in range(len(loop)):
        x0, y0, x1, y1 = loop[i - 1, 0], loop[i - 1, 1], loop[i, 0], loop[i, 1]
        if (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0):
            inside = not inside
    return inside


def nesting(points: Array, offsets: Indices) -> tuple[Indices, Indices]:
    """For each loop, the loop directly around it (-1 for none) and how many are around it."""
    parents = np.full(len(offsets) - 1, -1)
    depths = np.zeros(len(parents), np.int64)
    if len(parents) > 1:
        low = np.minimum.reduceat(points, offsets[:-1])
        high = np.maximum.reduceat(points, offsets[:-1])
        _nest(points, offsets, low, high, np.abs(signed_areas(points, offsets)), parents, depths)
    return parents, depths


@kernel
def _nest(
    points: Array,
    offsets: Indices,
    low: Array,
    high: Array,
    areas: Array,
    parents: Indices,
    depths: Indices,
) -> None:
    probes = 5  # a vote, since one vertex may lie on the other loop
    for k in range(len(areas)):
        for outer in range(len(areas)):
            if not (
                areas[outer] > areas[k]
                and low[outer, 0] <= low[k, 0] <= high[k, 0] <= high[outer, 0]
                and low[outer, 1] <= low[k, 1] <= high[k, 1] <= high[outer, 1]
            ):
                continue
            loop, votes = points[offsets[outer] : offsets[outer + 1]], 0
            for probe in range(probes):
                i = offsets[k] + probe * (offsets[k + 1] - offsets[k]) // probes
                votes += _contains(loop, points[i, 0], points[i, 1])
            if 2 * votes > probes:
                depths[k] += 1
                if parents[k] < 0 or areas[outer] < areas[parents[k]]:
                    parents[k] = outer


def orientations(points: Array, offsets: Indices) -> Array:
    """+1 for a loop that runs the conventional way, else -1.

    Loops inside an odd number of others are holes, and conventionally run clockwise.
    """
    ways = np.copysign(1.0, signed_areas(points, offsets))
    return ways if len(ways) == 1 else ways * (-1.0) ** nesting(points, offsets)[1]


def crossing_edges(points: Array, offsets: Indices) -> Mask:
    """Which edges cross another edge of the set. Edge i starts at point i."""
    points = np.ascontiguousarray(points)
    after = neighbours(offsets)[1]
    firsts, boxes = _runs(points, after)
    return _sweep(points, after, firsts, boxes, np.argsort(boxes[:, 0]))


@kernel
def _runs(points: Array, after: Indices) -> tuple[Indices, Array]:
    """Where short runs of one loop's edges begin, and their left, bottom, right and top."""
    firsts, boxes, n = np.empty(len(points) + 1, np.int64), np.empty((len(points), 4)), 0
    for i in range(len(points)):
        if not n or i - firsts[n - 1] == _RUN or after[i - 1] != i:
            firsts[n] = i
            for k in range(4):
                boxes[n, k] = points[i, k % 2]
            n += 1
        for k in range(2):
            boxes[n - 1, k] = min(boxes[n - 1, k], points[after[i], k])
            boxes[n - 1, k + 2] = max(boxes[n - 1, k + 2], points[after[i], k])
    firsts[n] = len(points)
    return firsts, boxes[:n]


@kernel
def _straddles(points: Array, after: Indices, i: int, j: int) -> bool:
    """Whether the ends of edge j lie on opposite sides of the line through edge i."""
    x, y = points[i, 0], points[i, 1]
    dx, dy = points[after[i], 0] - x, points[after[i], 1] - y
    first = dx * (points[j, 1] - y) - dy * (points[j, 0] - x)
    second = dx * (points[after[j], 1] - y) - dy * (points[after[j], 0] - x)
    # The margin keeps rounding from making shared and collinear ends cross.
    margin = 1e-9 * (dx * dx + dy * dy)
    return bool(min(first, second) < -margin and max(first, second) > margin)


@kernel
def _sweep(points: Array, after: Indices, firsts: Indices, boxes: Array, order: Indices) -> Mask:
    """Takes the runs from left to right, and compares the edges of those whose boxes meet."""
    crossing = np.zeros(len(points), np.bool_)
    for place, one in enumerate(order):
        for other in order[place:]:
            if boxes[other, 0] > boxes[one, 2]:
                break
            if boxes[other, 1] > boxes[one, 3] or boxes[one, 1] > boxes[other, 3]:
                continue
            for i in range(firsts[one], firsts[one + 1]):
                for j in range(i + 2 if one == other else firsts[other], firsts[other + 1]):
                    if _straddles(points, after, i, j) and _straddles(points, after, j, i):
                        crossing[i] = crossing[j] = True
    return crossing
