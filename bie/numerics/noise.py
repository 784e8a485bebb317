"""How an image's noise depends on its level. NaN marks a pixel with no value."""

import numpy as np

from bie.numerics import detect, pixels
from bie.numerics.arrays import Array

_LAG = 2
"""Detectors spread each photon over neighbours, whose differences would show too little noise."""
_GROUPS = 12
_FEWEST = 100


def variances(image: Array) -> tuple[Array, Array]:
    """The local mean at each pixel, and the noise's variance there as a line in that mean."""
    means = detect.smoothed(image, 2.0)
    ripple, levels = image, means
    for _ in range(2):
        if len(ripple) > 2 * _LAG:
            rows = np.arange(_LAG, len(ripple) - _LAG, 1 + ripple.size // 500_000)
            ripple = (ripple[rows - _LAG] - 2 * ripple[rows] + ripple[rows + _LAG]) / np.sqrt(6)
            levels = levels[rows]
        ripple, levels = ripple.T, levels.T
    known = np.isfinite(ripple)
    ripple, levels = np.abs(ripple[known]), levels[known]
    if not len(ripple):
        return means, np.zeros(image.shape)
    low, high = np.percentile(levels, [0.1, 99.9])
    borders = np.linspace(low, high, _GROUPS + 1)[1:-1]
    groups = np.searchsorted(borders, levels)
    members = [groups == k for k in np.flatnonzero(np.bincount(groups) >= _FEWEST)] or [groups >= 0]
    x, counts = (np.array([f(levels[own]) for own in members]) for f in (np.mean, len))
    y = np.array([pixels.clipped_rms(ripple[own]) ** 2 for own in members])
    if len(x) < 3:
        return means, np.full(image.shape, np.average(y, weights=counts))
    intercept, slope = _lower_line(x, y, np.sqrt(counts))
    return means, intercept + slope * np.clip(means, x[0], None if slope > 0 else x[-1])


def _lower_line(x: Array, y: Array, weights: Array) -> Array:
    """Levels met only on edges show the edges' ripple too, so points far above count little."""
    least = 0.05 * np.median(y) + 1e-300
    expected = np.full(len(y), np.median(y))
    centred = np.column_stack([x**0, (x - x[0]) / np.ptp(x)])
    for _ in range(8):
        scale = np.maximum(expected, least)
        trust = weights * least / scale / np.hypot(1, np.maximum(y - expected, 0) / (0.1 * scale))
        line = np.linalg.lstsq(centred * trust[:, None], y * trust)[0]
        expected = centred @ line
    slope = line[1] / np.ptp(x)
    return np.array([line[0] - slope * x[0], slope])


def signal_power(image: Array) -> float:
    """The mean square without the noise's: pixels a few apart share their signal and no noise."""
    products = np.r_[
        (image[2 * _LAG :] * image[: -2 * _LAG]).ravel(),
        (image[:, 2 * _LAG :] * image[:, : -2 * _LAG]).ravel(),
    ]
    products = products[np.isfinite(products)]
    return max(float(products.mean()), 0.0) if len(products) else 0.0
