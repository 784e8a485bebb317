"""Where the object begins in each view of a sinogram, and how well that is known.

Inside its edge, a projection rises as a power of the depth: 0 at a flat side or in a shadow, ½
where the object is round, and 1 at a corner. A threshold would therefore be biased inward, the
more so the greater the noise. Instead each edge is fitted with all these laws, and the posterior
of its place gives a mean and a standard deviation.
"""

import numpy as np
import scipy

from bie.core.errors import BieError
from bie.numerics.arrays import Array

_WIDTHS = (1, 3, 7, 15, 31)
"""In bins: the smoothings under which the object is looked for."""
_CLEAR = 5.0
"""How many standard deviations of the smoothed noise show the object."""
_FAINTEST = 0.02
"""The least share of a view's peak that does, since air is never quite flat."""
_PLACES = 49
"""How many places are tried at a time."""
_LEAST_SD = 0.2
"""In bins: what the laws leave out, such as how a bin samples its width."""


def find_edges(sinogram: Array, shadow: bool = False) -> tuple[Array, Array]:
    """Each view's first and last edge, in bins from the first bin's centre, and their sigmas.

    Both are views × 2, and NaN where the object is not seen or runs off the detector. In a
    `shadow` the object may be darker than the air, and its edges are steps.
    """
    if sinogram.shape[1] < 12:
        raise BieError(f"A sinogram needs 12 or more bins, but this has {sinogram.shape[1]}.")
    signal, noise = _above_air(sinogram, shadow)
    places, sigmas = np.full((2, len(signal), 2), np.nan)
    for view, profile in enumerate(signal):
        if np.isfinite(profile).sum() >= 12:
            places[view, 0], sigmas[view, 0] = _first_edge(profile, noise, shadow)
            places[view, 1], sigmas[view, 1] = _first_edge(profile[::-1], noise, shadow)
    places[:, 1] = signal.shape[1] - 1 - places[:, 1]
    if np.isnan(places).all():
        raise BieError("No view shows an edge: the object is lost in the noise, or fills the view.")
    return places, sigmas


def _above_air(sinogram: Array, shadow: bool) -> tuple[Array, float]:
    """The values less the air's, positive in the object, and their noise."""
    data = np.where(np.isfinite(sinogram), sinogram, np.nan)
    known = np.flatnonzero(np.isfinite(data).any(axis=0))
    ends = np.array([np.nanmedian(data[:, known[:3]]), np.nanmedian(data[:, known[-3:]])])
    ripple = np.abs(np.diff(data, 2, axis=1))
    noise = float(np.nanmedian(ripple)) / (0.6745 * np.sqrt(6))
    # The object may cover one end of the detector.
    sign = 1 if np.nanmean(data) >= ends.mean() or np.ptp(ends) > np.nanstd(data) else -1
    if sign < 0 and not shadow and ends.mean() - np.nanmean(data) > 0.2 * noise:
        raise BieError(
            "The object is darker than the air. Give line integrals, which are minus the log of "
            "the transmission; or, if it is opaque, set kind to shadow."
        )
    signal = sign * data - (sign * ends).min()
    return signal, max(noise, 1e-4 * float(np.nanmax(signal)), 1e-100)


def _first_edge(profile: Array, noise: float, shadow: bool) -> tuple[float, float]:
    bins = np.flatnonzero(np.isfinite(profile)).astype(float)
    values = profile[np.isfinite(profile)]
    despiked = scipy.ndimage.median_filter(values, 3, mode="mirror")
    values = np.where(np.abs(values - despiked) > 6 * noise, despiked, values)
    if (rise := _first_rise(values, noise)) is None:
        return np.nan, np.nan
    found, depth = rise
    window = slice(max(found - 3 * depth - 4, 0), found + depth + 1)
    low, high = bins[max(found - 2 * depth, 0)], bins[min(found + depth // 2, len(bins) - 1)] + 1
    for _ in range(3):
        places = np.linspace(low, high, _PLACES)
        laws = _laws(bins[window] - places[:, None], depth, shadow)
        odds = _posterior(values[window], noise, laws)
        mean = float(odds @ places)
        sd, spacing = float(np.sqrt(odds @ (places - mean) ** 2)), places[1] - places[0]
        if sd > spacing or spacing < _LEAST_SD / 2:
            break
        low, high = mean - 5 * spacing, mean + 5 * spacing
    return mean, float(np.hypot(sd, _LEAST_SD))


def _first_rise(values: Array, noise: float) -> tuple[int, int] | None:
    """The bin where the object first stands clear, and how many more to fit its edge on."""
    rises = []
    for width in (own for own in _WIDTHS if own == 1 or own < len(values) / 6):
        smooth = scipy.ndimage.uniform_filter1d(values, width, mode="constant")
        is_inside = smooth > max(_CLEAR * noise / width**0.5, _FAINTEST * smooth.max())
        if (is_inside := is_inside[:-1] & is_inside[1:]).any():
            rises.append((int(is_inside.argmax()), width, smooth))
    if not rises:
        return None
    # The least smoothing that shows the object well, unless more shows something well before.
    rises = [r for r in rises if r[2].max() > 3 * _CLEAR * noise / r[1] ** 0.5] or rises[-1:]
    reached = min(found + width for found, width, _ in rises)
    found, width, smooth = next(rise for rise in rises if rise[0] <= reached)
    if found < 2 + width / 2:
        return None
    # Fit as far as the signal is strong, but not beyond the top of a separate part.
    inside, peak = smooth[found:], float(smooth.max())
    is_strong = inside >= min(max(15 * noise, 0.05 * peak), 0.7 * peak, inside.max())
    has_fallen = inside < np.maximum.accumulate(inside) - 4 * noise / width**0.5
    deep = inside[: int((is_strong | has_fallen).argmax()) + 1].argmax()
    return found, int(deep) + width // 2 + 3


def _laws(depths: Array, reach: int, shadow: bool) -> Array:
    """Each way to rise, integrated over each bin, for each place of the edge."""

    def power(exponent: float, delay: float = 0.0) -> Array:
        far, near = (np.maximum(depths - delay + half, 0) for half in (0.5, -0.5))
        return np.asarray(far ** (exponent + 1) - near ** (exponent + 1))

    if shadow:
        return power(0)[None]
    # A side that is nearly along the rays gives a short ramp.
    ramps = [power(1) - power(1, share * reach) for share in (0.3, 0.6, 1.0)]
    return np.array([*map(power, (0, 0.25, 0.5, 0.75, 1)), *ramps])


def _posterior(values: Array, noise: float, laws: Array) -> Array:
    """The probability of each place, summed over the laws. Each has its best level and gain."""
    laws, values = laws - laws.mean(axis=2, keepdims=True), values - values.mean()
    explained = np.maximum(laws @ values, 0) ** 2 / ((laws**2).sum(axis=2) + 1e-300)
    misfits = values @ values - explained
    # If no law fits to within the noise, what the best leaves over counts as noise.
    variance = max(noise**2, misfits.min() / max(len(values) - 4, 1))
    odds = np.exp((misfits.min() - misfits) / (2 * variance)).sum(axis=0)
    return np.asarray(odds / odds.sum())
