"""Holds error bars against the residual, and widens those that it does not bear out."""

from collections.abc import Mapping
from math import sqrt
from typing import NamedTuple

import numpy as np

from bie.core.cost import Comparison
from bie.core.uncertainty import Criticism
from bie.inference.uncertainty.neighbourhood import Neighbourhood
from bie.numerics.arrays import Array
from bie.numerics.residuals import neighbour_correlations, variance_picked_up

_BEYOND_CHANCE = 3.0
"""In standard deviations."""


class Spread(NamedTuple):
    sd: float
    widening: float
    repeatability: float


class Critic:
    def __init__(self, around: Neighbourhood) -> None:
        self._around, terms = around, around.point.evaluation.terms
        self.comparisons = {name: terms[name].comparisons[0] for name in around.chart.likelihoods}
        count = sum(own.count for own in self.comparisons.values())
        left = max(1 - around.freedoms / count, 0.1) if count else 1.0
        self._residuals = {n: _residual(own) / np.sqrt(left) for n, own in self.comparisons.items()}
        self._chi2 = {n: own.chi2 / (left * own.count) for n, own in self.comparisons.items()}
        self.noises = {name: self._noise(name, left) for name in self.comparisons}
        """The variance of each likelihood's noise, over what it supposes before any misfit."""
        self._excesses = dict.fromkeys(self.comparisons, 1.0)

    def _noise(self, name: str, left: float) -> float:
        """The evidence's choice. But a level that the user gave stands unless it is plainly low."""
        own, chi2, study = self.comparisons[name], self._chi2[name], self._around.study
        is_plain = chi2 > 1 + _BEYOND_CHANCE * np.sqrt(2 / (left * own.count))
        found = chi2 if is_plain or not study.is_given(name, "noise") else 1.0
        return max(found, own.misfit if study.is_given(name, "misfit") else 1e-12)

    def judged(self, response: Array, variance: float) -> Spread:
        """A quantity's standard deviation, given its response to a unit force.

        The response shows which pixels decide the quantity. Their part of its variance is replaced
        by what they would pick up from noise like the residual around them.
        """
        if not variance > 0:
            return Spread(0.0, 1.0, 0.0)
        tangents, from_data, widened, white = self._around.tangents(response[None]), 0.0, 0.0, 0.0
        for name, own in self.comparisons.items():
            pattern = self._around.point.evaluation.rooted(name, tangents)
            if pattern is None or not (part := float(np.sum(pattern**2))):
                continue
            residual, noise = self._residuals[name], self.noises[name]
            found, by_chance = variance_picked_up(pattern.reshape(residual.shape), residual)
            level = found if found > noise * (1 + _BEYOND_CHANCE * by_chance) else noise
            self._excesses[name] = max(self._excesses[name], float(np.sqrt(level / noise)))
            from_data, widened = from_data + part, widened + part * level / own.misfit
            white += part * noise / own.misfit
        sd = sqrt(max(variance - from_data, 0) + widened)
        return Spread(sd, sd / sqrt(variance), sqrt(white))

    def criticisms(self) -> Mapping[str, Criticism]:
        return {
            name: Criticism(
                self._chi2[name],
                float(np.sqrt(self.noises[name])),
                neighbour_correlations(self._residuals[name]),
                self._excesses[name],
            )
            for name in self.comparisons
        }


def _residual(comparison: Comparison) -> Array:
    is_measured = np.isfinite(comparison.sigma())
    return np.where(is_measured, comparison.residual.data * np.sqrt(comparison.trust), np.nan)
