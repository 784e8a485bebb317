"""How much the data determine, and the prior weights that make them most probable."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bie.core.model import Values, Variable
from bie.inference.gauss_newton import inverse
from bie.inference.posterior import Chart
from bie.numerics.arrays import Array

_PROBES = 61
_LEAST_ROUGHNESS = 1e-3
"""Keeps the weight finite for a perfect circle, as if it might be 0.3% out of round."""


class Evidence:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart

    @cached_property
    def prior_shares(self) -> dict[str, Array]:
        """For each prior, the fraction of each coordinate that it, not the data, decides.

        That is the diagonal of H⁻¹ H_prior. Far-apart coordinates barely interact, so each solve
        serves many of them.
        """
        chart = self.chart
        solve = inverse(chart, 1e-6)
        index = np.arange(chart.size)
        probes = np.zeros((chart.size, min(chart.size, _PROBES)))
        probes[index, index % _PROBES] = 1
        return {
            name: np.clip(solve(own @ probes)[index, index % _PROBES], 0, 1)
            for name, own in chart.curvatures.items()
            if not chart.is_likelihood(name)
        }

    @property
    def leverage(self) -> Array:
        """The fraction of each coordinate that the data decide."""
        return np.clip(1 - sum(self.prior_shares.values(), np.zeros(self.chart.size)), 0, 1)

    def better_weights(self, weights: Sequence[Variable]) -> Values:
        """One of MacKay's fixed-point steps: measured freedoms over the roughness they show."""
        point, better = self.chart.point, {}
        for ref in (variable.ref for variable in weights):
            weight, prior = point.values[ref], point.evaluation.value(ref.node)
            touched = self.chart.curvatures[ref.node].diagonal() > 0
            measured = touched.sum() - self.prior_shares[ref.node].sum() - prior.unconstrained
            roughness = 2 * prior.energy / weight + _LEAST_ROUGHNESS
            better[ref] = float(point.misfit * max(measured, 1.0) / roughness)
        return better
