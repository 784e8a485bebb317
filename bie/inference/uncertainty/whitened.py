"""The cost in coordinates that suit a sampler: nearly white, and free of bounds."""

from collections.abc import Callable
from contextlib import suppress
from math import inf

import numpy as np
import scipy

from bie.core.errors import BieError
from bie.inference.uncertainty import readings
from bie.inference.uncertainty.gaussian import Gaussian
from bie.numerics.arrays import Array


class Whitened:
    """Any white coordinates give a step within the bounds."""

    def __init__(self, gaussian: Gaussian) -> None:
        self.gaussian, self.around = gaussian, gaussian.around
        lower, upper = self.around.limits
        self._bounded = np.flatnonzero(np.isfinite(lower) | np.isfinite(upper))
        self._lower, self._upper = lower[self._bounded], upper[self._bounded]
        sd = gaussian.spreads(self._bounded)
        self._softness = np.minimum(sd, self._upper - self._lower) / 2
        self._priors = [name for name in self.around.chart.priors if self.around.feeding(name)]
        self.crossings = 0
        """How often an outline has crossed, where the posterior is taken as zero."""

    def step(self, white: Array) -> Array:
        return self._folded(self.gaussian.coloured(white))[0]

    def _folded(self, free: Array) -> tuple[Array, Array, Array]:
        """A step eased into the bounds, with the first two derivatives of those that have any."""
        if not len(self._bounded):
            return free, free[..., :0], free[..., :0]
        step, own, softness = free.copy(), free[..., self._bounded], self._softness
        under, over = (self._lower - own) / softness, (own - self._upper) / softness
        eased = own + softness * (np.logaddexp(0, under) - np.logaddexp(0, over))
        step[..., self._bounded] = np.clip(eased, self._lower, self._upper)
        below, above = scipy.special.expit(under), scipy.special.expit(over)
        slope = scipy.special.expit(-under) * scipy.special.expit(-over) - below * above + 1e-300
        return (
            step,
            slope,
            (below * scipy.special.expit(-under) - above * scipy.special.expit(-over)) / softness,
        )

    def energy(
        self, white: Array, force: Callable[[Array], tuple[float, Array]] | None = None
    ) -> tuple[float, Array]:
        """With its gradient. A `force` gives a term to add, and its gradient, at a step."""
        step, slope, bend = self._folded(self.gaussian.coloured(white))
        cost, gradient, point = self.around.energy(step)
        if force is not None and point is not None:
            more, pull = force(step)
            cost, gradient = cost + more, gradient + pull
        elif point is not None and point.is_tangled:
            cost, self.crossings = inf, self.crossings + 1
        gradient[self._bounded] = gradient[self._bounded] * slope - bend / slope
        return cost - float(np.log(slope).sum()), self.gaussian.whitened(gradient)

    def prior_gradient(self, white: Array) -> Array:
        """The priors' part of the gradient, which needs no image to be made."""
        step, slope, _ = self._folded(self.gaussian.coloured(white))
        gradient = np.zeros(len(step))
        for name in self._priors:
            with suppress(BieError):
                gradient += readings.measure(self.around, name, step)[1]
        gradient[self._bounded] *= slope
        return self.gaussian.whitened(gradient)
