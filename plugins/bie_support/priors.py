"""The scale-invariant priors: each is a cost on the shape q, and its part of a program."""

from dataclasses import replace

import numpy as np

from bie.core.errors import BieError
from bie.numerics.arrays import Array
from bie_support.qp import Program, Solution
from bie_support.ring import Ring


class Prior:
    degree = 2
    """The excess over the least cost is a convex function of h, over this power of the size."""

    def __init__(self, ring: Ring, tau: float) -> None:
        if not 0 < tau < np.inf:
            raise BieError(f"tau must be positive and finite, not {tau:g}.")
        self.ring, self.tau = ring, tau
        self.best_shape = np.ones(len(ring))
        self.strength = 1 / tau
        """About what it costs to change the shape altogether."""

    def cost(self, shape: Array) -> float:
        """Minus the log of the prior, without its constant."""
        raise NotImplementedError

    def added_to(self, program: Program) -> Program:
        raise NotImplementedError

    def is_indifferent(self, solution: Solution) -> bool:
        """Whether the cost is at its worst, and so the same for many shapes."""
        return False


class NearShape(Prior):
    """SIC and ESIC (eq. 28 and 39): the squared distance from a shape, by default a circle."""

    def __init__(self, ring: Ring, tau: float, target: Array | None = None) -> None:
        super().__init__(ring, tau)
        self._target = self.best_shape if target is None else target
        self.best_shape = ring.centred(self._target)
        self.strength = len(ring) / tau
        self._stiffness = 2 * ring.shares / tau
        weighted = ring.normals.T * self._stiffness
        self._relief = np.linalg.solve(np.linalg.cholesky(weighted @ ring.normals), weighted)

    def cost(self, shape: Array) -> float:
        return float(self._stiffness @ (shape - self._target) ** 2) / 2

    def added_to(self, program: Program) -> Program:
        # If the data weight the angles as the prior does, the best shift is 0 with no relief.
        ratios = program.curvature / self._stiffness
        is_centred = np.ptp(ratios) <= 1e-9 * ratios.max()
        return replace(
            program,
            curvature=program.curvature + self._stiffness,
            pull=program.pull + self._stiffness * self.best_shape,
            relief=None if is_centred else self._relief,
        )


class LargeArea(Prior):
    """SIMA (eq. 29): the area at unit size."""

    def cost(self, shape: Array) -> float:
        return -self.ring.area(shape) / self.tau

    def added_to(self, program: Program) -> Program:
        return replace(program, area_reward=1 / self.tau)


class BluntCorners(Prior):
    """SICM (eq. 27): the least radius of curvature at unit size.

    As printed, and as here, the exponent is half that radius over tau.
    """

    degree = 1

    def __init__(self, ring: Ring, tau: float) -> None:
        super().__init__(ring, tau)
        step = 2 * np.pi / len(ring)
        self.reward = float(np.tan(step / 2) / step / tau)

    def cost(self, shape: Array) -> float:
        return -self.reward * max(float((self.ring.faces(shape) / self.ring.unit_faces).min()), 0)

    def added_to(self, program: Program) -> Program:
        return replace(program, radius_reward=self.reward)

    def is_indifferent(self, solution: Solution) -> bool:
        return solution.least_radius * max(self.reward, 1) < 1e-7
