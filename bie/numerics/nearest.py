"""The nearest of some edges to each of some points. Both are quickest in their order on a curve."""

import numpy as np

from bie.numerics.arrays import Array, Indices
from bie.numerics.jit import kernel


def offsets(points: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Each point's distance from the nearest edge, and the direction in which that grows."""
    index, t = edges(points, starts, ends)
    along = (ends - starts)[index]
    gaps = points - starts[index] - t[:, None] * along
    distances = np.hypot(*gaps.T)
    is_off = distances > 1e-10 * np.hypot(*along.T)
    ways = np.where(is_off[:, None], gaps, along[:, ::-1] * (1, -1))
    return distances, ways / (np.hypot(*ways.T)[:, None] + 1e-300)


@kernel
def edges(points: Array, starts: Array, ends: Array) -> tuple[Indices, Array]:
    """Each point's nearest edge, and how far along it, from 0 to 1, the nearest place lies."""
    # No place on an edge is further from an earlier edge's start than the path between them.
    paths = np.zeros(len(starts) + 1)
    for j in range(len(starts)):
        after = min(j + 1, len(starts) - 1)
        paths[j + 1] = paths[j] + _gap(starts, j, ends, j) + _gap(ends, j, starts, after)
    index, places, best = np.empty(len(points), np.int64), np.empty(len(points)), 0
    for i in range(len(points)):
        least, places[i] = _foot(points, i, starts, ends, best)
        j = 0
        while j < len(starts):
            distance, t = _foot(points, i, starts, ends, j)
            if distance < least:
                least, places[i], best = distance, t, j
            clear, stride = paths[j] + _gap(points, i, starts, j) - least, 1
            while j + 2 * stride <= len(starts) and paths[j + 2 * stride] < clear:
                stride *= 2
            j += stride
        index[i] = best
    return index, places


@kernel
def _gap(a: Array, i: int, b: Array, j: int) -> float:
    return float(np.sqrt((a[i, 0] - b[j, 0]) ** 2 + (a[i, 1] - b[j, 1]) ** 2))


@kernel
def _foot(points: Array, i: int, starts: Array, ends: Array, j: int) -> tuple[float, float]:
    dx, dy = ends[j, 0] - starts[j, 0], ends[j, 1] - starts[j, 1]
    x, y = points[i, 0] - starts[j, 0], points[i, 1] - starts[j, 1]
    t = min(max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-300), 0.0), 1.0)
    return np.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2), t
