"""Error bars from the curvature of the cost at the fit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf, sqrt

import numpy as np

from bie.core.array_settings import OutlineNumbers
from bie.core.controls import ControlPoints
from bie.core.errors import BieError
from bie.core.image import Image
from bie.core.model import Ref, Step
from bie.core.study import Study
from bie.core.uncertainty import Estimate
from bie.core.values import SIGMAS_OF_95, flatten
from bie.inference.uncertainty import readings, spreads
from bie.inference.uncertainty.bounds import Bounds
from bie.inference.uncertainty.criticism import Critic, Spread
from bie.inference.uncertainty.gaussian import Gaussian
from bie.inference.uncertainty.processes import neighbourhood_of
from bie.numerics.arrays import Array

_MOST_LISTED = 1000
"""The most numbers in a setting for which each gets an error bar."""
_MOST_CORRELATED = 8
"""The most outlines whose levels are listed among the correlations."""
_DRAWS = 24
"""Where the curvature is not factored, and each takes a solve."""
_FEWEST_STEPS, _MOST_PROBES, _MOST_EXACT = 24, 400, 1500
_NUMBERS_IN_STEPS = 9_000_000
_UNDETERMINED = 1e-3
"""A variance, as a share of the vague prior's."""
_PAIRS = 12
"""Of opposite draws, at which a measure's bend is felt."""


class Laplace:
    """`run` fills in `estimates`, and the rest follows from there."""

    def __init__(self, study: Study) -> None:
        self.study, self.around = study, neighbourhood_of(study)
        self.measures = study.following(float)
        self.estimates: dict[str, Estimate] = {}
        self.gradients: dict[str, Array] = {}
        self.responses: dict[str, Array] = {}
        """How a unit force on each measure and lone number would move the coordinates."""
        self._widenings: dict[Ref, float] = {}

    @cached_property
    def gaussian(self) -> Gaussian:
        return Gaussian(self.around)

    @cached_property
    def critic(self) -> Critic:
        return Critic(self.around)

    def step(self, note: str) -> Step:
        evaluations = self.around.point.posterior.evaluations
        return replace(self.study.fit.last, evaluations=evaluations, note=note)

    def require_asked(self) -> str:
        if self.study.asked not in self.measures:
            raise BieError("Wire 'quantity' to a measure or a Parameter that the fit changes.")
        return self.study.asked

    def run(self) -> Iterator[Step]:
        values = self.around.point.values
        parameters = {ref.node for ref in self.around.refs if ref.setting == "value"}
        for name in (name for name in self.measures if name not in parameters):
            yield self.step(f"the error bar of {name}")
            self.estimates[name] = self._measure(name)
        for ref in self.around.refs:
            if isinstance(values[ref], float):
                label = ref.node if ref.node in parameters & set(self.measures) else str(ref)
                yield self.step(f"the error bar of {label}")
                self.estimates[label] = self._number(ref, label)
            elif self._is_listed(ref):
                self.estimates |= (numbers := self._numbers(ref))
                if isinstance(values[ref], OutlineNumbers) and len(numbers) <= _MOST_CORRELATED:
                    self._correlate(numbers, self.around.spans[ref].start)

    def _correlate(self, labels: Iterable[str], first: int) -> None:
        for coordinate, label in enumerate(labels, first):
            self.gradients[label] = unit = self.gaussian.unit(coordinate)
            self.responses[label] = self.gaussian.response(unit, is_exact=False)

    def _is_listed(self, ref: Ref) -> bool:
        value = self.around.point.values[ref]
        return (
            not isinstance(value, ControlPoints | Image)
            and 0 < len(self.around.indices(ref)) <= _MOST_LISTED
        )

    @cached_property
    def _bounds(self) -> Bounds:
        return Bounds(self.gaussian)

    def judged(self, gradient: Array, response: Array) -> Spread:
        variance = float(gradient @ response)
        if self._vague_share(response, variance) > 0.5:
            return Spread(inf, 1.0, inf)
        return self.critic.judged(response, variance)

    def _vague_share(self, response: Array, variance: float) -> float:
        return float(response**2 @ self.around.unfounded) / (variance or inf)

    def _measure(self, name: str) -> Estimate:
        value, gradient = readings.measure(self.around, name, np.zeros(self.around.size))
        self.gradients[name] = gradient
        self.responses[name] = response = self.gaussian.response(gradient)
        sd, widening, repeatability = self.judged(gradient, self._bounds.narrowed(response))
        sd = float(np.hypot(sd, self._bend(name, value, widening))) if sd < inf else sd
        return Estimate(
            value,
            sd,
            value - SIGMAS_OF_95 * sd,
            value + SIGMAS_OF_95 * sd,
            widening,
            repeatability if sd < inf else None,
        )

    def _bend(self, name: str, value: float, widening: float) -> float:
        """The RMS error that the gradient misses. It is all of it for the roundness of a circle."""
        if not self.gaussian.is_factored:
            return 0.0
        steps = widening * self.bending_steps
        ends = spreads.measured(self.around, name, np.vstack([steps, -steps])).reshape(2, -1)
        bends = ends.mean(axis=0) - value
        return (
            float(np.sqrt(np.mean(bends[np.isfinite(bends)] ** 2)))
            if np.isfinite(bends).any()
            else 0.0
        )

    def _number(self, ref: Ref, label: str) -> Estimate:
        """It may be stepped in its square, so its interval is carried over end by end."""
        coordinate = self.around.spans[ref].start
        unit, response = self.gaussian.unit(coordinate), self.gaussian.response_to(coordinate)
        self.gradients[label], self.responses[label] = unit, response
        (sd, widening, _), value = self.judged(unit, response), self.around.point.values[ref]
        if sd == inf:
            return Estimate(value, inf, -inf, inf)
        below, above, low, high = (
            self.around.values(np.clip(unit * sd * reach, *bounds), [ref])[ref]
            for bounds, sigmas in (((-inf, inf), 1), (self.around.limits, SIGMAS_OF_95))
            for reach in (-sigmas, sigmas)
        )
        return Estimate(value, (above - below) / 2, low, high, widening)

    def _numbers(self, ref: Ref) -> dict[str, Estimate]:
        span, widening = self.around.spans[ref], self.widening([ref])
        variances = np.sum(self.steps([ref])[:, span] ** 2, axis=0)
        sds = np.where(
            variances * self.around.unfounded[span] > _UNDETERMINED, inf, widening * variances**0.5
        )
        indices = self.around.indices(ref)
        values = flatten(self.around.point.values[ref])[indices]
        lower, upper = (values + own[span] for own in self.around.limits)
        ends = (np.clip(values + way * SIGMAS_OF_95 * sds, lower, upper) for way in (-1, 1))
        rows = np.column_stack([values, sds, *ends]).tolist()
        return {
            f"{ref}.{k}": Estimate(a, b, c, d, widening)
            for k, (a, b, c, d) in zip(indices, rows, strict=True)
        }

    def widening(self, refs: Sequence[Ref]) -> float:
        """For what is typical of the largest of some variables: a random sum of its numbers."""
        spans = self.around.spans
        ref = max(refs, key=lambda own: spans[own].stop - spans[own].start)
        if ref not in self._widenings:
            force = np.zeros(self.around.size)
            force[spans[ref]] = np.random.default_rng(0).choice([-1, 1], len(force[spans[ref]]))
            response = self.gaussian.response(force, is_exact=False)
            self._widenings[ref] = self.critic.judged(response, float(force @ response)).widening
        return self._widenings[ref]

    @cached_property
    def _draws(self) -> Array:
        return np.array([draw / sqrt(_DRAWS) for draw in self.gaussian.draws(_DRAWS)])

    @cached_property
    def bending_steps(self) -> Array:
        """Draws that do not slide, stray or pass a bound, which would bend every measure."""
        around = self.around
        variances = np.sum(self.gaussian.probes(_MOST_PROBES // 4) ** 2, axis=0)
        is_astray = variances * around.unfounded > _UNDETERMINED
        is_cramped = np.minimum(-around.limits[0], around.limits[1]) < 4 * np.sqrt(variances)
        held = np.flatnonzero(around.slides | is_astray | is_cramped)
        return self.gaussian.draws_holding(held, _PAIRS)

    def steps(self, refs: Sequence[Ref], most: float = inf) -> Array:
        """Rows whose outer products sum to the covariance of some variables, before widening.

        They are exact if `most` rows allow that.
        """
        if not self.gaussian.is_factored:
            return self._draws
        index = np.arange(self.around.size)
        coordinates = np.concatenate([index[self.around.spans[ref]] for ref in refs])
        most = int(max(min(most, _MOST_EXACT, _NUMBERS_IN_STEPS / len(index)), _FEWEST_STEPS))
        if len(coordinates) <= most:
            return self.gaussian.root_of(coordinates)
        return self.gaussian.probes(min(most, _MOST_PROBES))
