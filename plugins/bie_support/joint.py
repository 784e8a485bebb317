"""Joint Ellipse's objective: springs tie each value to the ellipse's, as well as to the data."""

import numpy as np

from bie.numerics.arrays import Array
from bie_support.problem import Problem
from bie_support.qp import SAFE_CHANGE, Program, Solution


class Joint:
    """The objective as a function of the ellipse alone, for which the best h is one program."""

    def __init__(self, problem: Problem, alpha: float) -> None:
        self._problem, weights = problem, problem.weights
        self._springs = (1 - alpha) / alpha * weights[problem.observed].mean() * problem.ring.shares
        self.stiffness = weights * self._springs / (weights + self._springs)
        """Of the data and the springs in series."""
        self._last: tuple[Array, Solution] | None = None

    def between(self, ellipse: Array) -> Array:
        """The best consistent values, given the ellipse's."""
        problem, springs = self._problem, self._springs
        pull = problem.weights * problem.y + springs * ellipse
        near, change = None, 1.0
        if self._last:
            near, change = self._last[1], float(np.abs(ellipse - self._last[0]).max())
        # A line search may try a huge ellipse. The program is the same at any scale.
        scale = max(1.0, float(np.abs(ellipse).max()) / 100)
        program = Program(problem.ring, problem.weights + springs, pull / scale)
        self._last = ellipse, program.solve(problem.gap, near, max(change, SAFE_CHANGE))
        return scale * self._last[1].x

    def tension(self, h: Array, ellipse: Array) -> float:
        return float(self._springs @ (h - ellipse) ** 2) / 2

    def cost(self, ellipse: Array) -> tuple[float, Array]:
        h = self.between(ellipse)
        return self._problem.misfit(h) + self.tension(h, ellipse), self._springs * (ellipse - h)
