"""How far a normalised residual is from white noise. NaN marks a pixel with no value."""

import numpy as np
import scipy

from bie.numerics import pixels
from bie.numerics.arrays import Array

_SURROUNDINGS = 9
"""The side, in pixels, of the square around a pixel in which the residual stands for its noise."""
_SMOOTH = 0.88
"""The share of its power that a halved pattern must keep to stand for the whole."""
_FEW_PIXELS = 100**2
_LONGEST_LAG = 0.25
"""As a share of the pattern's extent."""


def neighbour_correlations(residual: Array) -> tuple[float, float]:
    """Along a row, and down a column."""
    z = np.nan_to_num(residual)
    power = float(np.vdot(z, z)) or 1.0
    return float(np.sum(z[:, 1:] * z[:, :-1])) / power, float(np.vdot(z[1:], z[:-1])) / power


def variance_picked_up(pattern: Array, residual: Array) -> tuple[float, float]:
    """The variance of Σ pattern · noise over Σ pattern², for noise like the residual nearby.

    It sums the product of their autocorrelations over lags, under a flat-topped window. The second
    number is its standard deviation if the residual is white noise of unit variance.
    """
    box = tuple(_extent(np.einsum(f"rc,rc->{axis}", pattern, pattern)) for axis in "rc")
    pattern, residual, binning = _binned_while_smooth(pattern[box], residual[box])
    pattern = pattern / np.linalg.norm(pattern)
    nearby = scipy.ndimage.uniform_filter(pattern**2, max(_SURROUNDINGS // binning | 1, 3))
    weights = np.maximum(nearby, 0) * np.isfinite(residual)
    weights /= weights.sum() or 1.0
    lags = [int(_LONGEST_LAG * side) for side in pattern.shape]
    shape = [
        scipy.fft.next_fast_len(side + lag, True)
        for side, lag in zip(pattern.shape, lags, strict=True)
    ]
    down, across = (np.arange(-lag, lag + 1) for lag in lags)

    def autocorrelation(image: Array) -> Array:
        spectrum = scipy.fft.rfft2(image.astype(np.float32), shape)
        return np.asarray(
            scipy.fft.irfft2(spectrum.real**2 + spectrum.imag**2, shape)[np.ix_(down, across)]
        )

    window = np.outer(
        *(np.minimum(2 - 2 * np.abs(own) / (own[-1] + 1), 1) for own in (down, across))
    )
    wanted = window * autocorrelation(pattern)
    found = np.sum(wanted * autocorrelation(np.sqrt(weights) * np.nan_to_num(residual)))
    return float(found), float(np.sqrt(2 * max(np.sum(wanted**2 * autocorrelation(weights)), 0)))


def _binned_while_smooth(pattern: Array, residual: Array) -> tuple[Array, Array, int]:
    """A smooth pattern feels only the sums of the noise over blocks. White noise keeps its size."""
    binning, least = 1, _SMOOTH * np.einsum("rc,rc", pattern, pattern)
    while pattern.size > _FEW_PIXELS and min(pattern.shape) >= 32:
        halved = pixels.block_sums(pattern) / 2
        if np.vdot(halved, halved) < least:
            break
        means, counts = pixels.halve(np.ascontiguousarray(residual), 1.0 * np.isfinite(residual))
        residual = (means * np.sqrt(counts))[: len(halved), : halved.shape[1]]
        pattern, binning = halved, 2 * binning
    return pattern, residual, binning


def _extent(power: Array) -> slice:
    """All but the outermost thousandths, and their surroundings."""
    first, last = np.searchsorted(np.cumsum(power), power.sum() * np.array([1e-3, 1 - 1e-3]))
    return slice(max(first - _SURROUNDINGS // 2, 0), last + _SURROUNDINGS // 2 + 1)
