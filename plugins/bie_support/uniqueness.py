"""Whether values at unobserved angles could change and leave the objective as it is."""

import numpy as np

from bie.numerics.arrays import Array, Mask
from bie_support.ring import Ring

_NEGLIGIBLE = 1e-6
"""A change of h, for an object of size about 1."""


def _has_face(ring: Ring, faces: Array) -> Mask:
    """The lines that could move a noticeable way in or out before their faces vanish."""
    return faces > _NEGLIGIBLE * np.maximum(ring.gaps, np.roll(ring.gaps, 1)) ** -0.5


def can_cut_corner(ring: Ring, observed: Mask, h: Array) -> bool:
    """For Closest: whether an unobserved line could cut off a corner that no observed one needs.

    `h` is at the observed angles alone.
    """
    seen = Ring(ring.radians[observed])
    faced = _has_face(seen, seen.faces(h))
    spare = faced & np.roll(faced, -1)
    return bool(spare[seen.preceding(ring.radians[~observed])].any())


def can_slide(ring: Ring, observed: Mask, faces: Array) -> bool:
    """For SICM: whether the sides of a polygon could move while it touches every observed line.

    The polygon is the object less the circle of its least radius, and has these `faces`.
    An observed line with no face holds the corner between two sides, which ties one's move to
    the other's. Two such lines fix both. A run of tied sides is free unless one of them is fixed.
    """
    faced = _has_face(ring, faces)
    sides = np.flatnonzero(faced)
    if len(sides) < 2:
        return False
    holding = np.cumsum(observed & ~faced)
    ties = np.diff(holding[sides], append=holding[sides[0]] + holding[-1])
    fixed = observed[sides] | (ties > 1) | np.roll(ties > 1, 1)
    if not ties.all():
        runs = np.cumsum(np.roll(ties == 0, 1)) % np.count_nonzero(ties == 0)
        return not np.bincount(runs, fixed).all()
    if fixed.any() or len(sides) % 2:
        return False
    # One closed run: a move must come round to the same size.
    ties_at = ring.radians[np.roll(np.flatnonzero(observed), -holding[sides[0]])]
    behind, ahead = ties_at - ring.radians[sides], np.roll(ring.radians[sides], -1) - ties_at
    return bool(abs(np.log(np.sin(ahead) / np.sin(behind)).sum()) < _NEGLIGIBLE)
