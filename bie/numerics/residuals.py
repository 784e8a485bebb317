"""How far a normalised residual is from white noise. NaN marks a pixel with no value."""

import numpy as np
import scipy

from bie.numerics.arrays import Array

_SURROUNDINGS = 9
"""The side, in pixels, of the square around a pixel in which the residual stands for its noise."""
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
    power = pattern**2
    box = tuple(_extent(power.sum(axis=1 - k)) for k in (0, 1))
    pattern, residual = pattern[box] / np.sqrt(power[box].sum()), residual[box]
    weights = np.maximum(scipy.ndimage.uniform_filter(pattern**2, _SURROUNDINGS), 0) * np.isfinite(
        residual
    )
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


def _extent(power: Array) -> slice:
    """All but the outermost thousandths, and their surroundings."""
    first, last = np.searchsorted(np.cumsum(power), power.sum() * np.array([1e-3, 1 - 1e-3]))
    return slice(max(first - _SURROUNDINGS // 2, 0), last + _SURROUNDINGS // 2 + 1)
