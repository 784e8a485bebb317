"""How much the data determine, and the prior weights that make them most probable."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bie.core.model import Ref, Values, Variable
from bie.inference.chart import Chart
from bie.inference.gauss_newton import inverse
from bie.numerics.arrays import Array

_PROBES = 47
_RIGID = 100.0


class Evidence:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart

    @cached_property
    def prior_shares(self) -> dict[str, Array]:
        """For each prior, the fraction of each coordinate that it, not the data, decides.

        That is the diagonal of H⁻¹ H_prior. Far-apart coordinates barely interact, so each solve
        serves many of them. With many pixels there is one solve, and only the sum is right.
        """
        chart = self.chart
        if not chart.priors:
            return {}
        solve, index = inverse(chart, 1e-6), np.arange(chart.size)
        groups = index % (1 if chart.is_matrix_free else _PROBES)
        signs = np.random.default_rng(0).choice([-1.0, 1.0], chart.size)
        probes = np.zeros((chart.size, groups.max() + 1))
        probes[index, groups] = signs
        return {
            name: np.where(
                chart.blocked, 1, signs * solve(chart.curvatures[name] @ probes)[index, groups]
            )
            * (chart.diagonal([name]) > 0)
            for name in chart.priors
        }

    @property
    def leverage(self) -> Array:
        """The fraction of each coordinate that the data decide."""
        return np.clip(1 - sum(self.prior_shares.values(), np.zeros(self.chart.size)), 0, 1)

    @property
    def freedoms(self) -> float:
        """How many numbers the data determine."""
        decided = sum(float(shares.sum()) for shares in self.prior_shares.values())
        return max(self.chart.size - decided, 0.0)

    def better_weights(self, weights: Sequence[Variable]) -> Values:
        """One of MacKay's fixed-point steps: measured freedoms over their roughness."""
        better = {}
        for ref in (variable.ref for variable in weights):
            prior = self.chart.point.evaluation.terms[ref.node]
            touched = np.count_nonzero(self.chart.diagonal([ref.node]))
            measured = touched - self.prior_shares[ref.node].sum() - prior.unconstrained
            if touched and prior.roughness:
                # A section's left half only repeats the roughness of its right.
                copies = 1 + (self.chart.point.posterior.is_projection and not prior.is_on_image)
                best = float(copies * max(measured, 1.0) / prior.roughness)
                better[ref] = min(best, self._rigid(ref)) if prior.is_on_image else best
        return better

    def _rigid(self, ref: Ref) -> float:
        """A weight that keeps an image flat. More would only drown the data in rounding."""
        chart, own = self.chart, self.chart.diagonal([ref.node])
        ratio = own.sum() / (chart.diagonal(chart.likelihoods)[own > 0].sum() or 1.0)
        return float(chart.point.values[ref] * np.sqrt(_RIGID * np.count_nonzero(own) / ratio))
