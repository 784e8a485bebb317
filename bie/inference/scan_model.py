"""A lean model of a scan of one material, quick enough to try many shapes against."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import log, sqrt
from typing import Any

import numpy as np

from bie.numerics import blur, response, shadows
from bie.numerics.arrays import Array
from bie.numerics.scanner import Scanner

MOST_INDEPENDENT = 3000
"""No real scan is modelled so well that more of its bins than this count as independent."""
_CUBIC = 0.003
"""How far from a parabola the response is expected to be, as a share of its slope."""
_PINNED = 1e-7
_AIR, _SLOPE, _SQUARE, _CUBE, _BLUR, _DRIFT = range(6)


@dataclass(frozen=True, eq=False)
class Measured:
    scanner: Scanner
    data: Array
    """With gaps bridged."""
    weights: Array
    """One over the variance, and 0 in a gap."""

    @classmethod
    def of(cls, scanner: Scanner, sinogram: Array, sigma: Array) -> "Measured":
        weights = np.where(np.isfinite(sinogram), sigma**-2.0, 0.0)
        return cls(scanner, shadows.bridged(sinogram), weights)

    def binned(self, factor: int) -> "Measured":
        scanner = self.scanner.binned(factor)
        margin = (0, 0), (0, scanner.bins * factor - self.scanner.bins)
        data, weights = np.pad(self.data, margin, "edge"), np.pad(self.weights, margin)
        data, weights = (own.reshape(*scanner.shape, factor) for own in (data, weights))
        return Measured(scanner, data.mean(axis=2), weights.sum(axis=2))

    def thinned(self, step: float, blend: float) -> "Measured":
        """A view for every `step` radians: the mean of those within `blend` of the step's first."""
        order = np.argsort(self.scanner.angles, kind="stable")
        angles = self.scanner.angles[order]
        groups = np.floor((angles - angles[0]) / step + 0.01)
        _, firsts, members = np.unique(groups, return_index=True, return_inverse=True)
        is_kept = 1.0 * (angles - angles[firsts][members] <= blend)[:, None]
        angles, data, weights, counts = (
            np.add.reduceat(is_kept * own, firsts)
            for own in (angles[:, None], self.data[order], self.weights[order], 1)
        )
        return Measured(
            replace(self.scanner, angles=(angles / counts)[:, 0]), data / counts, weights
        )

    @cached_property
    def independent(self) -> float:
        return min(float(np.count_nonzero(self.weights)), MOST_INDEPENDENT)

    def misfit(self, prediction: Array) -> tuple[float, Array]:
        """The cost with the noise's scale left open, and the weights that it comes down to."""
        chi2 = float(np.sum(self.weights * (prediction - self.data) ** 2))
        chi2 += 0.1 * self.independent  # data with no noise have a floor all the same
        return self.independent / 2 * log(chi2), self.weights * (self.independent / chi2)


@dataclass(frozen=True, eq=False)
class Calibration:
    """What the detector reads for a length of ray, as a function of a few numbers."""

    numbers: Array
    """The air's reading; a cubic in the length; the blur's variance; the drift of the gain."""
    size: float
    """The unit in which lengths enter."""
    span: tuple[float, float]
    """The first angle and the range of angles, over which the gain drifts."""
    known: Array
    """Those of the numbers that the user has given, and NaN for the rest."""

    def __post_init__(self) -> None:
        np.copyto(self.numbers, self.known, where=np.isfinite(self.known))

    @classmethod
    def linear(
        cls,
        measured: Measured,
        air: float,
        attenuation: float,
        size: float,
        given: Mapping[str, Any],
    ) -> "Calibration":
        """`given` has those of a Scan Response's settings that the fit holds."""
        angles = measured.scanner.angles
        drift = np.zeros(response.drift_count(len(angles)))
        numbers = np.r_[air, attenuation * size, 0, 0, 0, drift]
        known, hardening = np.full(len(numbers), np.nan), given.get("hardening", np.nan)
        known[_SLOPE] = given.get("attenuation", np.nan) * size
        known[_SQUARE] = -hardening * known[_SLOPE] ** 2 if hardening else 0.0
        known[_CUBE] = 0 * known[_SQUARE]
        if "drift" in given and not np.any(given["drift"].data):
            known[_DRIFT:] = 0.0
        return cls(numbers, size, (float(angles.min()), float(np.ptp(angles)) or 1.0), known)

    def stepped(self, step: Array) -> "Calibration":
        numbers = self.numbers + step
        numbers[_BLUR] = max(numbers[_BLUR], 0)
        return replace(self, numbers=numbers)

    def scaled(self, factor: float) -> "Calibration":
        """For a material that attenuates so many times as much."""
        numbers = self.numbers.copy()
        numbers[_SLOPE:_BLUR] *= factor ** np.arange(1, 4)
        return replace(self, numbers=numbers)

    @property
    def spreads(self) -> Array:
        """How far from 0 each number may be expected."""
        spreads = np.full(len(self.numbers), 0.02)
        spreads[:_DRIFT] = abs(self.numbers[_SLOPE]) * np.array([10, 100, 0.3, _CUBIC, 0])
        spreads[_BLUR] = 100
        return np.where(np.isnan(self.known), spreads, _PINNED * spreads)

    @property
    def strains(self) -> Array:
        """How far each number is from what was expected."""
        return np.where(np.isnan(self.known), self.numbers, 0.0)

    def _gains(self, scanner: Scanner) -> tuple[Array, Array]:
        orders = np.arange(1, len(self.numbers) - _DRIFT + 1)
        waves = np.cos(np.pi * np.outer(orders, scanner.angles - self.span[0]) / self.span[1])
        return (1 + self.numbers[_DRIFT:] @ waves)[:, None], waves[:, :, None]

    def _curve(self, shares: Array) -> tuple[Array, Array]:
        a, b, c = self.numbers[_SLOPE:_BLUR]
        return shares * (a + shares * (b + shares * c)), a + shares * (2 * b + 3 * c * shares)

    def blurred(self, sinogram: Array, scanner: Scanner) -> Array:
        sigma = sqrt(self.numbers[_BLUR]) * self.size / 100 / scanner.pitch
        return blur.convolve(sinogram, np.ones(1), blur.gaussian_taps(round(sigma, 3)).weights)

    def predicted(self, lengths: Array, scanner: Scanner) -> Array:
        sharp = self._gains(scanner)[0] * self._curve(lengths / self.size)[0]
        return self.blurred(sharp, scanner) + float(self.numbers[_AIR])

    def slopes(self, lengths: Array, scanner: Scanner) -> tuple[Array, Array]:
        """Of the prediction by the lengths, before the blur; and by each of the numbers."""
        shares, (gains, waves) = lengths / self.size, self._gains(scanner)
        value, slope = self._curve(shares)
        by = np.empty((len(self.numbers), *lengths.shape))
        by[_AIR], by[_SLOPE], by[_DRIFT:] = 1, gains * shares, waves * value
        by[_SQUARE] = by[_SLOPE] * shares
        by[_CUBE] = by[_SQUARE] * shares
        bend = np.diff(self.blurred(value, scanner), 2, axis=1)
        by[_BLUR] = np.pad(bend, ((0, 0), (1, 1))) * (self.size / 100 / scanner.pitch) ** 2 / 2
        return gains * slope / self.size, by

    def doubts(self, lengths: Array, scanner: Scanner) -> Array:
        """What errors in the air's reading and in the drift would do to the lengths."""
        slope, by = self.slopes(lengths, scanner)
        return np.asarray(
            by[[_AIR, *range(_DRIFT, len(by))]] / np.maximum(slope, 0.1 * slope.max())
        )

    def fitted(self, lengths: Array, measured: Measured) -> "Calibration":
        own, scanner = self, measured.scanner
        for _ in range(2):
            prediction = own.predicted(lengths, scanner)
            by = own.slopes(lengths, scanner)[1].reshape(len(own.numbers), -1)
            weighted, held = by * measured.misfit(prediction)[1].ravel(), own.spreads**-2
            pull = weighted @ (measured.data - prediction).ravel() - held * own.strains
            own = own.stepped(np.linalg.solve(weighted @ by.T + np.diag(held), pull).astype(float))
        return own

    def lengths(self, measured: Measured) -> Array:
        """The lengths of ray that the data stand for."""
        shares = np.linspace(-0.5, 2.0, 251)
        rises = np.maximum(np.diff(self._curve(shares)[0]), 1e-3 * abs(self.numbers[_SLOPE]))
        values = np.r_[0, np.cumsum(rises)] - rises[:50].sum()
        depth = (measured.data - self.numbers[_AIR]) / self._gains(measured.scanner)[0]
        return np.asarray(self.size * np.interp(depth, values, shares))
