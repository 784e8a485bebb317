"""The intersection of half-planes whose angles are in order."""

from math import cos, pi, sin

import numpy as np

from bie.numerics.arrays import Array, Mask
from bie_support.ring import TURN, Ring

_ROUNDING = 1e-13


def bounding_lines(ring: Ring, h: Array) -> Mask | None:
    """Which lines touch the intersection, or None if it is empty. `h` is of order 1.

    A line beyond the crossing of its neighbours is dropped, and they are then looked at again.
    """
    count, angles, values = len(ring), ring.radians.tolist(), h.tolist()
    before, after = ([(i + step) % count for i in range(count)] for step in (-1, 1))
    kept, doubtful = np.ones(count, np.bool_), list(range(count))
    while doubtful:
        line = doubtful.pop()
        first, last = before[line], after[line]
        behind, ahead = (angles[line] - angles[first]) % TURN, (angles[last] - angles[line]) % TURN
        # The line's face, times the sines of both gaps.
        face = values[first] * sin(ahead) + values[last] * sin(behind)
        face -= values[line] * (sin(ahead) * cos(behind) + cos(ahead) * sin(behind))
        if not kept[line] or face >= -_ROUNDING * (sin(ahead) + sin(behind)) * (behind + ahead):
            continue
        if behind + ahead > pi - 1e-12:  # the three enclose a region, and it is inside out
            return None
        kept[line], after[first], before[last] = False, last, first
        doubtful += first, last
    return kept
