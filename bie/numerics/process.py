"""Gaussian-process priors for an image whose rows are all measured alike.

The data enter as a curvature H for one row and a pull G, in the cost ½ tr(X H Xᵀ) − tr(G Xᵀ).
Cosines down the columns then decouple. Each band of them gets the covariance along a row, and the
strength, that make its data most probable.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import scipy

from bie.numerics import blur
from bie.numerics.arrays import Array
from bie.numerics.threads import in_bands, matrix_product

_MOST_BY_PRODUCT = 160
"""Cosines, up to which a matrix product is quicker than a fast transform."""
_ORDERS = (2.0, 20.0)
"""Of the Matérn covariances tried: one with room for edges, and one that is nearly Gaussian."""
_LENGTH_RATIO, _BAND_RATIO = 1.45, 1.25
_ALWAYS_TRIED = 1 / 40
"""The length, as a share of a row, down to which the search goes on though it gains nothing."""
_STRENGTHS = 10 ** np.arange(-1.0, 13.0, 0.125)
"""The signal-to-noise ratios tried for a band's best-measured mode."""
_FAINTEST = 1e-13
_BEYOND_CHANCE = 4.0
"""The log evidence that a band needs to count as more than noise."""
_LOWEST, _HIGHEST, _TRUST = 0.35, 4.0, 0.6
"""The envelope's range. It is scaled down, since it has itself been drawn from the data."""


class Modes(NamedTuple):
    """Shapes of a row that are independent under both a unit prior and the data."""

    shapes: Array
    stiffness: Array
    variances: Array
    """Those to try for the prior."""
    penalties: Array
    """For each, what a cosine's log evidence loses, twice over."""


class Band(NamedTuple):
    cosines: slice
    modes: Modes
    variance: float


class Family:
    """Covariances along a row, which is mirrored about its first sample."""

    def __init__(self, curvature: Array, length: float | None = None) -> None:
        count = len(curvature)
        self.curvature, self._frequencies = curvature, np.pi * np.arange(count) / (count - 0.5)
        self._cosines = np.cos(np.outer(np.arange(count), self._frequencies))
        self._cosines[:, 0] /= np.sqrt(2)
        self._projected = self._cosines.T @ curvature @ self._cosines
        steps = np.arange(np.log(0.7), np.log(max(count, 2)), np.log(_LENGTH_RATIO))
        self._lengths = [length] if length else np.exp(steps)[::-1].tolist()
        self._members: dict[tuple[float, float], Modes] = {}

    def _modes(self, length: float, order: float) -> Modes:
        power = (1 + (length * self._frequencies) ** 2 / (2 * order)) ** -(order + 0.5)
        used = power * self._projected.diagonal() >= _FAINTEST * self._projected[0, 0]
        roots = np.sqrt(power[used])
        scaled = roots[:, None] * self._projected[np.ix_(used, used)] * roots
        stiffness, mixes = np.linalg.eigh(scaled)
        shapes = self._cosines[:, used] @ (roots[:, None] * mixes)
        stiffness, tried = np.maximum(stiffness, 0), _STRENGTHS / stiffness.max()
        return Modes(shapes, stiffness, tried, np.log1p(np.outer(stiffness, tried)).sum(axis=0))

    def best(self, pull: Array, noise: float) -> "Prior":
        """The most probable prior, if the data's variance is `noise` times what H supposes."""
        spectrum, edges = scipy.fft.dct(pull, axis=0, norm="ortho"), [0]
        while edges[-1] < len(pull):
            edges.append(min(max(edges[-1] + 1, round(edges[-1] * _BAND_RATIO)), len(pull)))

        def tried(length: float, order: float) -> tuple[Modes, Array, Array]:
            """With it, the most that each band can gain, and with what variance."""
            if (length, order) not in self._members:
                self._members[length, order] = self._modes(length, order)
            modes = self._members[length, order]
            powers = np.add.reduceat((spectrum @ modes.shapes) ** 2, edges[:-1]) / noise
            gain = powers @ (1 / (1 / modes.variances + modes.stiffness[:, None]))
            gain -= np.outer(np.diff(edges), modes.penalties)
            return modes, gain.max(axis=1) / 2, modes.variances[gain.argmax(axis=1)]

        def each(lengths: list[float], first: int, stop: int) -> list[tuple[Modes, Array, Array]]:
            return [tried(length, order) for length in lengths[first:stop] for order in _ORDERS]

        # Short lengths cost the most, so they are tried only until two in turn gain nothing.
        found: list[tuple[Modes, Array, Array]] = []
        most, columns = np.full(len(edges) - 1, _BEYOND_CHANCE), pull.shape[1]
        for first in range(0, len(self._lengths), 2):
            pair = self._lengths[first : first + 2]
            found += chain(*in_bands(partial(each, pair), len(pair), pull.size * columns // 4))
            members, gains, variances = zip(*found, strict=True)
            before, most = most, np.maximum(most, np.max(gains, axis=0))
            is_past_best = np.array_equal(before, most) and most.max() > _BEYOND_CHANCE
            if is_past_best and pair[0] < _ALWAYS_TRIED * columns:
                break
        bands = [
            Band(slice(*ends), members[k], variances[k][band])
            for band, (ends, k) in enumerate(zip(pairwise(edges), np.argmax(gains, 0), strict=True))
            if gains[k][band] > _BEYOND_CHANCE
        ]
        return Prior(bands, pull.shape)


class Prior:
    """An image as a linear function of coordinates that are independent and of unit variance."""

    def __init__(self, bands: list[Band], shape: tuple[int, ...]) -> None:
        self.bands, self._shape = bands, shape
        own = [
            np.tile(b.variance * b.modes.stiffness, b.cosines.stop - b.cosines.start) for b in bands
        ]
        self.stiffness: Array = np.concatenate([np.zeros(0), *own])
        """The data's curvature, which is diagonal in these coordinates."""
        self._spans = list(pairwise(np.cumsum([0, *map(len, own)]).tolist()))
        self._used = bands[-1].cosines.stop if bands else 0
        self._cosines: Array | None = None
        if self._used <= _MOST_BY_PRODUCT:
            self._cosines = scipy.fft.idct(np.eye(shape[0], self._used), axis=0, norm="ortho")

    def _parts(self, coordinates: Array) -> Iterator[tuple[Band, Array]]:
        for band, (first, stop) in zip(self.bands, self._spans, strict=True):
            yield band, coordinates[first:stop].reshape(-1, len(band.modes.stiffness))

    def image(self, coordinates: Array) -> Array:
        spectrum = np.zeros((self._used, self._shape[1]))
        for (cosines, modes, variance), own in self._parts(coordinates):
            spectrum[cosines] = variance**0.5 * own @ modes.shapes.T
        if self._cosines is not None:
            return matrix_product(self._cosines, spectrum)
        return _down_columns(scipy.fft.idct, spectrum, self._shape[0])

    def transposed(self, image: Array) -> Array:
        image, coordinates = image.reshape(self._shape), np.empty(len(self.stiffness))
        if self._cosines is not None:
            spectrum = matrix_product(self._cosines.T, image)
        else:
            spectrum = _down_columns(scipy.fft.dct, image, self._shape[0])
        for (cosines, modes, variance), own in self._parts(coordinates):
            own[:] = variance**0.5 * (spectrum[cosines] @ modes.shapes)
        return coordinates

    def estimate(self, pull: Array) -> Array:
        """The most probable coordinates."""
        return self.transposed(pull) / (1 + self.stiffness)

    def variances(self, factor: Array) -> Array:
        """Of each pixel given the data, under a `factor` on the prior that changes only slowly."""
        levels = np.geomspace(factor.min(), 1.001 * factor.max(), 8)
        profiles = np.zeros((len(levels), self._shape[1]))
        for cosines, modes, variance in self.bands:
            before = variance * levels[:, None] ** 2
            after = before / (1 + before * modes.stiffness)
            profiles += after @ modes.shapes.T**2 * (cosines.stop - cosines.start) / self._shape[0]
        columns = [np.interp(own, levels, at) for own, at in zip(factor.T, profiles.T, strict=True)]
        return np.transpose(columns)


def _down_columns(transform: Callable[..., Array], image: Array, rows: int) -> Array:
    def band(first: int, stop: int) -> Array:
        return transform(image[:, first:stop], n=rows, axis=0, norm="ortho")

    return np.hstack(in_bands(band, image.shape[1], 10 * rows * image.shape[1]))


def envelope(image: Array) -> Array:
    """A factor on a prior that is alike everywhere, from where its estimate is large."""
    power = float(np.sum(image**2))
    if not power:
        return np.ones(image.shape)
    slopes = np.array([np.sum(np.diff(image, axis=k) ** 2) for k in (0, 1)]) + 1e-12 * power
    # As wide as the features; but a narrow one would mix scales, and slow the solve tenfold.
    widths = np.clip(
        np.sqrt(power / slopes) / 2, np.divide(image.shape, 40), np.divide(image.shape, 8)
    )
    local = blur.convolve(image**2, *(blur.gaussian_taps(float(own)).weights for own in widths))
    return _TRUST * np.sqrt(np.minimum(local * image.size / power, _HIGHEST**2) + _LOWEST**2)
