"""The search over size of the scale-invariant estimators. Each size tried costs one program."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy

from bie.numerics.arrays import Array
from bie_support.priors import NearShape, Prior
from bie_support.problem import Problem
from bie_support.qp import SAFE_CHANGE, Program, Solution

_ROUGHNESS = (1e-4, 1e-7)
"""The first sizes are only guesses, so their programs stop at these relative gaps."""
_SCAN_RATIO = 0.85
"""Between one size of a scan and the next, unless a bound allows a longer step."""
_SMALLEST = 1e-3
"""The end of a scan, as a fraction of its start. It goes on from there to 0 in one step."""


class Trial(NamedTuple):
    """The best object of one size."""

    size: float
    x: Array
    """The shape, with some shift."""
    h: Array
    cost: float
    """The prior's part of the objective."""
    objective: float
    slope: float
    """Of the objective by size."""
    solution: Solution | None


def _is_slight(change: float, trial: Trial) -> bool:
    return abs(change) < 1e-8 * (1 + abs(trial.objective))


def _hide_dip(a: Trial, b: Trial) -> bool:
    """Whether the objective went the other way than both slopes say."""
    rise = b.objective - a.objective
    return rise * a.slope < 0 and rise * b.slope < 0 and not _is_slight(rise, a)


class SizeSearch:
    def __init__(self, problem: Problem, prior: Prior) -> None:
        self.problem, self.prior = problem, prior
        self._least_cost = prior.cost(prior.best_shape)
        self._complete = bool(problem.observed.all())
        self._trials = {0.0: self._assess(0.0, prior.best_shape, None)}
        self._last: Trial | None = None

    def best(self) -> Trial:
        """Follow the slope. Scan the sizes too, unless there can only be a dip near this one."""
        middle = self._possible_sizes()[0]
        if self._complete and middle > 0 and (found := self._secant(middle)):
            if self._possible_sizes()[1] < middle / 3:
                return found
        elif middle > 0:
            self.trial(middle)
        self._scan(sum(self._possible_sizes()))
        for _ in range(10):
            for size in [(a.size + b.size) / 2 for a, b in self._neighbours() if _hide_dip(a, b)]:
                self.trial(size)
        dips = [self._dip(a, b) for a, b in self._neighbours() if a.slope < 0 <= b.slope]
        return min([self._trials[0.0], *dips], key=lambda trial: trial.objective)

    def _neighbours(self) -> list[tuple[Trial, Trial]]:
        return list(pairwise(sorted(self._trials.values(), key=lambda trial: trial.size)))

    def _program(self, size: float) -> Program:
        """For x = h / size. The data are centred, so x stays near 1 however small the size."""
        ring, weights, y = self.problem.ring, self.problem.weights, self.problem.y
        return self.prior.added_to(
            Program(ring, size**2 * weights, size * weights * y, unit_size=True)
        )

    def roundest(self, size: float) -> Trial:
        """Of the best objects of one size, the nearest a circle, by a very weak second prior."""
        ring, gap = self.problem.ring, self.problem.gap
        tie_break = NearShape(ring, len(ring) / (1e-5 * abs(self._least_cost)))
        solution = tie_break.added_to(self._program(size)).solve(gap / 100)
        return self._assess(size, solution.x, solution)

    def trial(self, size: float) -> Trial:
        if size not in self._trials:
            self._trials[size] = self._solve(size)
        return self._trials[size]

    def _solve(self, size: float, roughness: float = 0.0) -> Trial:
        total = self.problem.weights.sum()
        if total * size**2 < 1e-8 * self.prior.strength:
            # The data cannot bend the shape, and would hold the program's shift too loosely.
            return self._assess(size, self.prior.best_shape, None)
        last, gap = self._last, max(self.problem.gap, roughness * total)
        near, change = (last.solution, abs(last.size / size - 1)) if last else (None, 1.0)
        change = change if self._complete else max(change, SAFE_CHANGE)
        solution = self._program(size).solve(gap, near, change)
        self._last = self._assess(size, solution.x, solution)
        return self._last

    def _assess(self, size: float, x: Array, solution: Solution | None) -> Trial:
        problem = self.problem
        h, cost = problem.placed(size * x), self.prior.cost(problem.ring.centred(x))
        # At the best shape, only the misfit changes to first order as h is scaled.
        slope = float(problem.weights * (h - problem.y) @ x)
        if solution and self.prior.is_indifferent(solution) and not self._complete:
            # The objective may then be level over a range of sizes. Tilt it toward the least.
            slope += 10 * problem.tolerance * problem.weights.sum()
        return Trial(size, x, h, cost, problem.misfit(h) + cost, slope, solution)

    @property
    def _lowest(self) -> float:
        return min(trial.objective for trial in self._trials.values())

    def _possible_sizes(self) -> tuple[float, float]:
        """The middle and reach of the sizes whose misfit alone does not lose to the best so far.

        With unobserved angles, only the upper end holds.
        """
        problem, seen = self.problem, self.problem.observed
        by_value = problem.observed_ring.unit_faces / problem.ring.unit_faces.sum()
        variance = float(by_value**2 @ (1 / problem.weights[seen]))
        allowance = max(self._lowest - self._least_cost, 0.0)
        return float(by_value @ problem.y[seen]), float(np.sqrt(2 * allowance * variance))

    def _secant(self, size: float) -> Trial | None:
        """The dip near a size, or None if the slope does not lead straight there."""
        now = self._solve(size, _ROUGHNESS[0])
        curvature = rigid = float(self.problem.weights @ now.h**2) / size**2
        for tries in range(1, 9):
            step = -now.slope / curvature
            is_rough = tries <= len(_ROUGHNESS)
            if not is_rough and abs(step) < 1e-6 * size and _is_slight(step * now.slope, now):
                return self._assess(size + step, now.x, now.solution)
            if abs(step) > size / 2:
                break
            size, before = size + step, now
            if tries < len(_ROUGHNESS):
                now = self._solve(size, _ROUGHNESS[tries])
            else:
                now = self.trial(size)
            # Letting the shape follow can only soften the objective. Otherwise it was rounding.
            if step and 0.1 < (secant := (now.slope - before.slope) / step) / rigid < 1.5:
                curvature = secant
        return None

    def _scan(self, largest: float) -> None:
        """Try sizes from the largest down, passing over those that cannot win.

        With the prior's power of size held at a trial's, the objective is convex in size, and at
        smaller sizes lies below the true one. So its tangent there is a lower bound.
        """
        size = largest = 1.001 * largest
        while size > _SMALLEST * largest:
            trial = self.trial(size)
            tangent = trial.slope + self.prior.degree * (trial.cost - self._least_cost) / size
            if tangent <= 0:
                return
            size = min(_SCAN_RATIO * size, size - (trial.objective - self._lowest) / tangent)

    def _dip(self, falling: Trial, rising: Trial) -> Trial:
        ends, tolerance = (falling.size, rising.size), self.problem.tolerance
        size = scipy.optimize.brentq(lambda t: self.trial(t).slope, *ends, xtol=tolerance)
        return self.trial(size)
