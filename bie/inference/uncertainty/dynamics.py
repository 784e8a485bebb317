"""Hamiltonian dynamics in which the priors take several short steps to each of the data's.

A prior with heavy tails is sharp, which calls for short steps, and far cheaper than an image. The
posterior that is sampled is the same however the force is split.
"""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
from mici.states import cache_in_state
from mici.systems import EuclideanMetricSystem

from bie.inference.uncertainty.whitened import Whitened
from bie.numerics.arrays import Array

_NUDGE, _WORTHWHILE, _MOST_SUBSTEPS = 0.01, 1.5, 8


class Dynamics(EuclideanMetricSystem):  # type: ignore[misc]
    """A leapfrog step is half of `h1_flow`, then `h2_flow`, then the other half."""

    def __init__(self, target: Whitened, substeps: int = 1) -> None:
        super().__init__(
            lambda white: target.energy(white)[0],
            grad_neg_log_dens=lambda white: target.energy(white)[::-1],
        )
        self._target, self._substeps = target, substeps

    @cache_in_state("pos")  # type: ignore[untyped-decorator]
    def prior_gradient(self, state: Any) -> Array | float:
        return self._target.prior_gradient(state.pos) if self._substeps > 1 else 0.0

    def h1_flow(self, state: Any, dt: Any) -> None:
        state.mom = state.mom - dt * (self.dh1_dpos(state) - self.prior_gradient(state))

    def h2_flow(self, state: Any, dt: Any) -> None:
        short = dt / self._substeps
        for _ in range(self._substeps):
            momentum = state.mom - short / 2 * self.prior_gradient(state)
            state.pos = state.pos + short * momentum
            state.mom = momentum - short / 2 * self.prior_gradient(state)


def substeps_needed(target: Whitened, whites: Sequence[Array], random: np.random.Generator) -> int:
    """How many times shorter a step the priors need than all else does, near some points.

    A step's length goes inversely as the fourth root of the summed squares of the stiffness.
    """

    def forces(white: Array) -> Array:
        prior = target.prior_gradient(white)
        return np.array([prior, target.energy(white)[1] - prior])

    changes = [forces(own + random.normal(0, _NUDGE, len(own))) - forces(own) for own in whites]
    of_priors, of_rest = np.median(np.sum(np.square(changes), axis=2), axis=0)
    ratio = float(of_priors / (of_rest + 1e-300)) ** 0.25
    return ceil(min(ratio, _MOST_SUBSTEPS)) if ratio > _WORTHWHILE else 1
