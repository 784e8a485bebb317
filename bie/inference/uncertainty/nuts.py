"""The No-U-Turn Sampler, with one step size that all its chains tune together."""

from collections.abc import Sequence
from typing import NamedTuple

import mici
import numpy as np

from bie.inference.uncertainty.dynamics import Dynamics
from bie.inference.uncertainty.whitened import Whitened
from bie.numerics.arrays import Array

_ACCEPTANCE = 0.8


class Draw(NamedTuple):
    white: Array
    statistics: dict[str, float]


class Sampler:
    """It has a chain for each start, and tunes its step size until it is told to `settle`."""

    def __init__(
        self, dynamics: Dynamics, starts: Sequence[Array], random: np.random.Generator, depth: int
    ) -> None:
        self._dynamics, self._random = dynamics, random
        self._nuts = mici.transitions.MultinomialDynamicIntegrationTransition(
            dynamics, mici.integrators.LeapfrogIntegrator(dynamics), max_tree_depth=depth
        )
        self._states = [
            mici.states.ChainState(pos=own, mom=random.standard_normal(len(own)), dir=1)
            for own in starts
        ]
        self._adapter = mici.adapters.DualAveragingStepSizeAdapter(_ACCEPTANCE)
        with np.errstate(over="ignore", invalid="ignore"):
            self._tuning = self._adapter.initialize(self._states[0], self._nuts)

    def draw(self, chain: int) -> Draw:
        state = self._states[chain]
        state.mom = self._dynamics.sample_momentum(state, self._random)
        with np.errstate(over="ignore", invalid="ignore"):
            state, found = self._nuts.sample(state, self._random)
        self._states[chain] = state
        if self._tuning:
            self._adapter.update(self._tuning, state, found, self._nuts)
        statistics = {
            "diverging": found["diverging"],
            "acceptance_rate": found["av_metrop_accept_prob"],
            "step_size": found["step_size"],
            "n_steps": found["n_step"],
            "tree_depth": found["tree_depth"] + 1,
            "energy": self._dynamics.h(state),
            "lp": -self._dynamics.h1(state),
        }
        return Draw(state.pos, statistics)

    def settle(self) -> None:
        self._adapter.finalize(self._tuning, self._states, self._nuts, self._random)
        self._tuning = {}


def start(target: Whitened, random: np.random.Generator) -> Array:
    """A draw from the Gaussian, drawn in toward the fit for as long as it is far too costly."""
    white = random.standard_normal(target.around.size)
    peak = target.energy(np.zeros(len(white)))[0]
    for _ in range(40):
        if target.energy(white)[0] < peak + 2 * len(white) + 10:
            break
        white *= 0.7
    return white
