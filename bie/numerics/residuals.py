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
    pattern = (pattern / np.sqrt(np.einsum("rc,rc", pattern, pattern))).astype(np.float32)
    residual, is_missing = residual.astype(np.float32), ~np.isfinite(residual)
    weights = scipy.ndimage.uniform_filter(pattern**2, max(_SURROUNDINGS // binning | 1, 3))
    weights[is_missing | (weights < 0)] = residual[is_missing] = 0
    weights /= float(weights.sum(dtype=float)) or 1.0
    residual *= np.sqrt(weights)
    lags = [int(_LONGEST_LAG * side) for side in pattern.shape]
    rows, columns = (
        scipy.fft.next_fast_len(side + lag, True)
        for side, lag in zip(pattern.shape, lags, strict=True)
    )
    # An autocorrelation is symmetric, so the lags downward stand for those upward too.
    down, across = np.arange(lags[0] + 1), np.arange(-lags[1], lags[1] + 1)

    def autocorrelation(image: Array) -> Array:
        spectrum = scipy.fft.fft(scipy.fft.rfft(image, columns), rows, axis=0, overwrite_x=True)
        by_lag = scipy.fft.ihfft(np.abs(spectrum) ** 2, axis=0)[: len(down)]
        return np.asarray(scipy.fft.irfft(by_lag, columns)[:, across], float)

    window = np.outer(
        *(np.minimum(2 - 2 * np.abs(own) / (own[-1] + 1), 1) for own in (down, across))
    )
    wanted, copies = window * autocorrelation(pattern), np.where(down, 2.0, 1.0)
    found = copies @ np.sum(wanted * autocorrelation(residual), axis=1)
    by_chance = copies @ np.sum(wanted**2 * autocorrelation(weights), axis=1)
    return float(found), float(np.sqrt(2 * max(by_chance, 0)))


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
