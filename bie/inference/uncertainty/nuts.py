"""Chains of the No-U-Turn Sampler, in coordinates that the curvature has made nearly white."""

from collections.abc import Iterator
from math import inf
from typing import Any, NamedTuple

import numpy as np
import scipy

from bie.inference.uncertainty.gaussian import Gaussian
from bie.numerics.arrays import Array

_ACCEPTANCE = 0.8


class Draw(NamedTuple):
    white: Array
    statistics: dict[str, float]


class Whitened:
    """The cost as a smooth function of white coordinates, which never leave the bounds."""

    def __init__(self, gaussian: Gaussian) -> None:
        self.gaussian, self.around = gaussian, gaussian.around
        lower, upper = self.around.limits
        self._bounded = np.flatnonzero(np.isfinite(lower) | np.isfinite(upper))
        self._lower, self._upper = lower[self._bounded], upper[self._bounded]
        sd = gaussian.spreads(self._bounded)
        self._softness = np.minimum(sd, self._upper - self._lower) / 2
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

    def energy(self, white: Array, force: Any = None) -> tuple[float, Array]:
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


def chain(
    target: Whitened, white: Array, random: np.random.Generator, warm_up: int, depth: int
) -> Iterator[Draw]:
    """Endless draws from a start. The first `warm_up` tune the step size."""
    import mici  # slow to import

    def with_gradient(white: Array) -> tuple[Array, float]:
        return target.energy(white)[::-1]

    system = mici.systems.EuclideanMetricSystem(
        lambda white: target.energy(white)[0], grad_neg_log_dens=with_gradient
    )
    integrator = mici.integrators.LeapfrogIntegrator(system)
    nuts = mici.transitions.MultinomialDynamicIntegrationTransition(
        system, integrator, max_tree_depth=depth
    )
    state = mici.states.ChainState(pos=white, mom=None, dir=1)
    state.mom = system.sample_momentum(state, random)
    adapter = mici.adapters.DualAveragingStepSizeAdapter(_ACCEPTANCE)
    tuning, count = adapter.initialize(state, nuts), 0
    while True:
        state.mom = system.sample_momentum(state, random)
        with np.errstate(over="ignore", invalid="ignore"):
            state, found = nuts.sample(state, random)
        if (count := count + 1) <= warm_up:
            adapter.update(tuning, state, found, nuts)
        if count == warm_up:
            adapter.finalize(tuning, state, nuts, random)
        yield Draw(
            state.pos,
            {
                "diverging": found["diverging"],
                "acceptance_rate": found["av_metrop_accept_prob"],
                "step_size": found["step_size"],
                "n_steps": found["n_step"],
                "tree_depth": found["tree_depth"] + 1,
                "energy": system.h(state),
                "lp": -system.h1(state),
            },
        )


def start(target: Whitened, random: np.random.Generator) -> Array:
    """A draw from the Gaussian, drawn in toward the fit for as long as it is far too costly."""
    white, peak = (
        random.standard_normal(target.around.size),
        target.energy(np.zeros(target.around.size))[0],
    )
    for _ in range(40):
        if target.energy(white)[0] < peak + 2 * len(white) + 10:
            break
        white *= 0.7
    return white
