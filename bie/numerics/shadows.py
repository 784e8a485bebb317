"""What can be read off a sinogram without reconstructing it. NaN marks a bin with no value."""

from typing import NamedTuple

import numpy as np
import scipy

from bie.numerics import pixels
from bie.numerics.arrays import Array, Mask
from bie.numerics.scanner import Scanner

_LEAST_NOISE = 1e-3
"""As a share of the sinogram's range, so that clean data have a scale too."""


def bridged(sinogram: Array) -> Array:
    """With each gap filled from its neighbours in the view."""
    filled, bins = sinogram.copy(), np.arange(sinogram.shape[1])
    for view in np.flatnonzero(np.isnan(sinogram).any(axis=1)):
        known = ~np.isnan(sinogram[view])
        filled[view] = np.interp(bins, bins[known], sinogram[view, known]) if known.any() else 0
    return filled


def noise(sinogram: Array) -> Array:
    """Each bin's σ, from the ripple along the detector among bins of about the same level."""
    levels = scipy.ndimage.uniform_filter1d(bridged(sinogram), 7, axis=1)
    ripple = np.abs(np.diff(sinogram, 4, axis=1)) / np.sqrt(70)
    known, least = np.isfinite(ripple), _LEAST_NOISE * np.ptp(levels)
    if not known.any():
        return np.full(sinogram.shape, least)
    at, ripple = levels[:, 2:-2][known], ripple[known]
    groups = np.array_split(np.argsort(at), np.clip(len(at) // 400, 1, 10))
    sigmas = [pixels.clipped_rms(ripple[own]) for own in groups]
    # Noise never falls as the beam is absorbed, so more of it at a lower level is an edge's ripple.
    rising = np.maximum(np.minimum.accumulate(sigmas[::-1])[::-1], least)
    return np.asarray(np.interp(levels, [at[own].mean() for own in groups], rising))


def stuck_bins(sinogram: Array) -> Mask:
    """Bins that read the same in every view, unlike the bins around them."""
    filled = bridged(sinogram)
    around = scipy.ndimage.median_filter(filled[:: 1 + len(filled) // 50], (1, 9), mode="mirror")
    apart = np.abs(filled[0] - around).max(axis=0) > 0.05 * np.ptp(around)
    return np.asarray((np.ptp(filled, axis=0) == 0) & apart & (len(filled) > 1))


def air(sinogram: Array) -> float:
    """What a ray reads that misses the object, judging by the detector's ends."""
    filled, width = bridged(sinogram), max(sinogram.shape[1] // 50, 2)
    ends = np.r_[filled[:, :width].mean(axis=1), filled[:, -width:].mean(axis=1)]
    clear = ends <= ends.min() + 0.08 * np.ptp(filled)
    return float(np.median(ends[clear]))


def is_bright_outside(sinogram: Array) -> bool:
    """Whether both ends of the detector read more than most of what lies between them."""
    profile = scipy.ndimage.median_filter(bridged(sinogram).mean(axis=0), 5)
    return bool(min(profile[0], profile[-1]) > profile.min() + 0.6 * np.ptp(profile))


def edges(sinogram: Array, sigma: float) -> Array:
    """Where each view's shadow begins and ends. NaN for an end that is off the detector."""
    depth = bridged(sinogram) - air(sinogram)
    level = max(0.06 * depth.max(), 2 * sigma)
    inside = scipy.ndimage.minimum_filter1d(depth, 3, axis=1) > level
    inside &= scipy.ndimage.uniform_filter1d(depth, 5, axis=1) > 1.25 * level
    inside &= inside.sum(axis=1, keepdims=True) > 3
    found, views = [], np.arange(len(depth))
    for way in (1, -1):
        own, first = depth[:, ::way], np.maximum(inside[:, ::way].argmax(axis=1) - 1, 0)
        high, low = own[views, first], own[views, first - 1]
        place = first + 0.5 - np.clip((high - level) / np.maximum(high - low, 1e-300), 0, 1)
        found.append(np.where(first > 0, place if way > 0 else depth.shape[1] - place, np.nan))
    return np.array(found)


def support_lines(ends: Array, scanner: Scanner) -> tuple[Array, Array]:
    """Outward normals and distances of the rays that graze the object."""
    (first, low), (last, high) = (scanner.lines(own) for own in ends)
    normals, distances = np.vstack([-first, last]), np.r_[-low, high]
    return normals[np.isfinite(distances)], distances[np.isfinite(distances)]


def hull(normals: Array, distances: Array, reach: float) -> Array:
    """The convex polygon within all the lines, and within `reach` of the axis."""
    turns = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    loop: Array = reach * np.column_stack([np.cos(turns), np.sin(turns)])
    for normal, distance in zip(normals, distances, strict=True):
        beyond = loop @ normal - distance
        ahead, onward = np.roll(beyond, -1), np.roll(loop, -1, axis=0)
        crosses = beyond * ahead < 0
        cuts = loop + (onward - loop) * (beyond / np.where(crosses, beyond - ahead, 1))[:, None]
        loop = np.stack([loop, cuts], axis=1)[np.column_stack([beyond <= 0, crosses])]
    return loop


class Circle(NamedTuple):
    centre: Array
    radius: float
    scatter: float
    """The RMS distance of the lines from touching it."""

    def loop(self, count: int) -> Array:
        turns = 2 * np.pi * np.arange(count) / count
        return np.asarray(
            self.centre + self.radius * np.column_stack([np.cos(turns), np.sin(turns)])
        )


def touching_circle(normals: Array, distances: Array) -> Circle:
    design = np.column_stack([normals, np.ones(len(normals))])
    found = np.linalg.lstsq(design, distances, rcond=1e-3)[0]
    return Circle(found[:2], float(found[2]), float(np.std(design @ found - distances)))
