"""Where the rotation axis falls on the detector."""

from dataclasses import replace

import numpy as np

from bie.numerics import shadows
from bie.numerics.arrays import Array
from bie.numerics.backprojection import back_projection
from bie.numerics.scanner import Scanner

_WIDE_ARC = np.radians(120)
"""On a shorter one, a shift of the axis looks just like a shift of the object."""
_FEW_VIEWS, _MANY_VIEWS, _SAMPLES = 8, 90, 200


def rotation_axis(sinogram: Array, scanner: Scanner) -> float:
    """The scanner's own, unless the data clearly show another."""
    axis = _pivot(sinogram, scanner)
    is_half_turn = abs(scanner.span - np.pi) < 0.1 and len(sinogram) >= _MANY_VIEWS
    if axis == scanner.axis or scanner.vergence or not is_half_turn:
        return axis
    return _least_negative(sinogram, replace(scanner, axis=axis))


def _least_negative(sinogram: Array, scanner: Scanner) -> float:
    """Over half a turn a wrong axis draws dark arcs. Unlike the mass, they heed no uneven air."""
    depth = shadows.bridged(sinogram) - shadows.air(sinogram)
    places = np.linspace(-0.7, 0.7, _SAMPLES) * scanner.reach
    shifts = np.linspace(-1, 1, 5)
    moved = (replace(scanner, axis=scanner.axis + shift) for shift in shifts)
    darkness = [
        np.sum(back_projection(depth, own, places, places, True).clip(max=0) ** 2) for own in moved
    ]
    bend, slope, _ = np.polyfit(shifts, darkness, 2)
    return scanner.axis - (float(slope / (2 * bend)) if abs(slope) < 2 * bend else 0.0)


def _pivot(sinogram: Array, scanner: Scanner) -> float:
    """About which the centre of mass swings."""
    sigma = float(shadows.noise(sinogram).min())
    ends = shadows.edges(sinogram, sigma)
    whole = np.isfinite(ends).all(axis=0)
    scanner = scanner.with_views(np.flatnonzero(whole))
    if whole.sum() < 4 or scanner.span < _WIDE_ARC:
        return scanner.axis
    places, margin = np.arange(0.5, scanner.bins), 0.03 * scanner.bins
    near = (places > ends[0, whole, None] - margin) & (places < ends[1, whole, None] + margin)
    mass = near * (shadows.bridged(sinogram)[whole] - shadows.air(sinogram))
    centres = mass @ places / mass.sum(axis=1)
    # Perspective adds a swing of twice the frequency.
    orders = (1, 2) if scanner.vergence and len(centres) > _FEW_VIEWS else (1,)
    waves = [wave(k * scanner.angles) for k in orders for wave in (np.cos, np.sin)]
    design = np.column_stack([np.ones(len(centres)), *waves])
    inverse = np.linalg.pinv(design)
    found = inverse @ centres
    # Hardening and drift are shared by neighbouring views, so few of them count as independent.
    scatter = np.std(centres - design @ found, ddof=design.shape[1]) * max(len(mass) / 16, 1) ** 0.5
    counting = sigma * np.ptp(ends[:, whole]) ** 1.5 / np.sqrt(12) / mass.sum(axis=1).mean()
    # With few views, the scatter cannot show what hardening and perspective do to the centres.
    spread = np.sum(mass * (places - scanner.axis) ** 2) / mass.sum()
    unseen = 0.005 * np.sqrt(abs(spread)) + 0.6 * scanner.vergence * scanner.pitch * spread
    each = max(scatter, counting, unseen * (len(centres) <= _FEW_VIEWS))
    error = each * np.linalg.norm(inverse[0])
    return float(found[0]) if abs(found[0] - scanner.axis) > 5 * error else scanner.axis
