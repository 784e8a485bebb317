"""Holds error bars against the residual, and widens those that it does not bear out."""

from collections.abc import Mapping
from math import sqrt
from typing import NamedTuple

import numpy as np

from bie.core.cost import Comparison
from bie.core.stopping import checkpoint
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
        self.assumed = {name: self._assumed(name) for name in self.comparisons}
        """The variance of each likelihood's noise, over what its σ says."""
        self._noises = {name: self._noise(name, left) for name in self.comparisons}
        self._worst = dict(self._noises)

    def _assumed(self, name: str) -> float:
        """As the user gave it, or else as the evidence chooses."""
        study = self._around.study
        least = self.comparisons[name].misfit if study.is_given(name, "misfit") else 1e-12
        return max(1.0 if study.is_given(name, "noise") else self._chi2[name], least)

    def _noise(self, name: str, left: float) -> float:
        """What is assumed stands unless it is plainly too low."""
        by_chance = sqrt(2 / (left * self.comparisons[name].count))
        return _if_plain(self._chi2[name], self.assumed[name], by_chance)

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
            residual, noise = self._residuals[name], self._noises[name]
            checkpoint()
            found, by_chance = variance_picked_up(pattern.reshape(residual.shape), residual)
            level = _if_plain(found, noise, by_chance)
            self._worst[name] = max(self._worst[name], level)
            from_data, widened = from_data + part, widened + part * level / own.misfit
            white += part * noise / own.misfit
        sd = sqrt(max(variance - from_data, 0) + widened)
        return Spread(sd, sd / sqrt(variance), sqrt(white))

    def criticisms(self) -> Mapping[str, Criticism]:
        return {
            name: Criticism(
                self._chi2[name],
                sqrt(self._noises[name]),
                neighbour_correlations(self._residuals[name]),
                sqrt(self._worst[name] / self.assumed[name]),
            )
            for name in self.comparisons
        }


def _if_plain(found: float, expected: float, by_chance: float) -> float:
    return found if found > expected * (1 + _BEYOND_CHANCE * by_chance) else expected


def _residual(comparison: Comparison) -> Array:
    is_measured = np.isfinite(comparison.sigma())
    return np.where(is_measured, comparison.residual.data * np.sqrt(comparison.trust), np.nan)
