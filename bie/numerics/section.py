"""A first look at a radiograph of an axially symmetric object: its open beam, and its section."""

import numpy as np
import scipy
from scipy import linalg

from bie.numerics import blur, detect, field
from bie.numerics.arrays import Array, Mask
from bie.numerics.integrals import ParallelIntegrals
from bie.numerics.rays import Mesh, Rays

_STIFFNESS = 0.1
"""Of the rough inversion. It resolves about a pixel at the rim, and less toward the noisy axis."""
_SPECK = 16
"""In pixels."""
_EDGE, _CAVITY, _CLEAR = 0.45, 0.25, 0.2
"""Shares of the density just under the surface."""


def open_beam(image: Array, down: Array, across: Array) -> Array:
    """Coefficients of the smooth surface that lies along the top of an image's values."""
    known = np.isfinite(image)
    values = np.where(known, image, 0.0)
    top, bottom = np.percentile(image[known], [98, 1])
    is_open = known & (values >= top - 0.3 * (top - bottom))
    for _ in range(12):
        coefficients = field.fit([(down, across, values, 1.0 * is_open)])
        excess = values - down @ coefficients @ across.T
        # Shadows only darken, so what lies above the surface shows how well it can fit.
        spread = np.sqrt(np.mean(np.maximum(excess[is_open], 0) ** 2) * 2)
        is_open = known & (excess >= -1.5 * spread - 1e-9 * abs(top))
    return coefficients


def both_halves(left: Array, right: Array) -> tuple[Array, float]:
    """The mean of a projection's halves, less its outer rim; and that rim's share of the most.

    Both run outward from the axis. NaN marks what a half does not show.
    """
    mean = np.where(np.isnan(left), right, np.where(np.isnan(right), left, (left + right) / 2))
    shown = np.isfinite(mean).mean(axis=0)
    mean = detect.smoothed(mean[:, : np.flatnonzero(shown > 0.3 * shown.max())[-1] + 1], 0.7)
    rim = scipy.ndimage.gaussian_filter1d(mean[:, -2:].mean(axis=1), len(mean) / 30)
    return mean - rim[:, None], float(rim.max() / max(mean.max(), 1e-300))


def rough_inverse(mean: Array, difference: Array) -> tuple[Array, Array]:
    """The density per pixel, and from the halves' difference its noise at each radius."""
    count = mean.shape[1]
    rays, mesh = Rays(1, count, 1.0, 1.0, 0.0, 0.0), Mesh(1, count, 1.0, 1.0, 0.5, 0.0)
    forward = ParallelIntegrals(rays, mesh)
    steps = np.diff(np.eye(count), axis=0)
    normal = forward.across @ forward.across.T + _STIFFNESS * count * steps.T @ steps
    inverse = linalg.solve(normal, forward.across, assume_a="pos")
    density = mean @ inverse.T
    noise = blur.gaussian(np.nan_to_num(difference[:, :count]) / 2, 0.7) @ inverse.T
    return density, 1.48 * np.median(np.abs(noise), axis=0)


def solid(density: Array, noise: Array) -> tuple[Array, float]:
    """A relief that is positive in the object, and the noise as a share of its density."""
    high = float(np.percentile(scipy.ndimage.maximum_filter(blur.gaussian(density, 1.5), 3), 99.5))
    found = _main_parts(density > np.maximum(0.08 * high, 4 * noise), density)
    level = high
    for _ in range(3):  # a halo of scatter falls away as the level settles
        if not found.any():
            return np.full(density.shape, -1.0), np.inf
        level = _surface_density(density, found)
        found = _main_parts(density > _EDGE * level, density)
    # Smoothed, or a spline could not follow its slivers without crossing itself.
    density = blur.gaussian(_steadied(density / level, noise / level), 1.0)
    filled = _main_parts(density > _EDGE, density)
    gaps, count = scipy.ndimage.label(~filled)
    for label in set(range(1, count + 1)) - set(gaps[:, -1].tolist()):
        gap = gaps == label
        doubt = float(np.median(noise[gap.nonzero()[1]])) / level * np.sqrt(_SPECK / gap.sum())
        if gap.sum() < _SPECK or np.median(density[gap]) + doubt > _CAVITY:
            filled |= gap
    relief = np.clip(density - _EDGE, -1, 1)
    relief = np.where((relief > 0) == filled, relief, np.where(filled, 0.5, -0.5))
    typical = float(np.median(noise[filled.nonzero()[1]])) if filled.any() else np.inf
    return relief, typical / level


def _steadied(density: Array, noise: Array) -> Array:
    """Near the axis noise would open false holes, but the sum along a row stays sure.

    A row is taken to be as it is just outside that zone, or else to hold a rod with that sum.
    """
    clear = min(int(np.argmax(noise < _CLEAR)) + 1, len(noise) // 6)
    rods = scipy.ndimage.gaussian_filter1d(density[:, :clear].sum(axis=1), 1.0)[:, None]
    rods = np.clip(rods - np.arange(clear), 0, 1) * (rods > 1)
    outside = density[:, clear : clear + 1]
    return np.hstack([np.where(outside > _EDGE, outside, rods), density[:, clear:]])


def _main_parts(mask: Mask, density: Array) -> Mask:
    """Those that have a fair share of the mass."""
    labels, count = scipy.ndimage.label(mask)
    radii = np.arange(density.shape[1]) + 0.5
    masses = np.bincount(labels.ravel(), (density * radii * mask).ravel(), count + 1)
    is_main = (masses > 0.02 * masses.max()) & (np.bincount(labels.ravel()) >= 6)
    return np.asarray(is_main[labels] & mask)


def _surface_density(density: Array, found: Mask) -> float:
    """The first crest met on the way in from the rim, in a typical row."""
    crests = []
    for row, inside in zip(density[:, ::-1], found[:, ::-1], strict=True):
        if inside.any():
            values = row[inside.argmax() :]
            # An edge is a rise that soon ends, and a halo's is too small to count.
            gains = np.convolve(np.diff(values, prepend=0.0), np.ones(4))[: len(values)]
            edge = int(np.argmax(gains >= 0.3 * gains.max()))
            crests.append(values[edge : edge + 5].max())
    return float(np.percentile(crests, 30))
