"""The one quadratic program behind every estimator, put to cvxopt."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bie.core.errors import BieError
from bie.numerics.arrays import Array
from bie_support.operators import Operators, view
from bie_support.ring import Ring

SAFE_CHANGE = 0.01
_FINEST_GAP = 1e-20
"""For each line, relative to the objective's own scale. Rounding hides anything less."""


class Solution(NamedTuple):
    x: Array
    least_radius: float
    slack: Array
    """Each radius of curvature less `least_radius`; then that itself, if it is rewarded."""
    multipliers: Array
    """Of the constraints that `slack` is not negative."""


@dataclass(frozen=True, eq=False)
class Program:
    """Over consistent support vectors x, minimise

    ½ Σ curvature x² - pull · x - area_reward area(x) - radius_reward min radius(x) - ½ |relief x|²
    """

    ring: Ring
    curvature: Array
    pull: Array
    area_reward: float = 0.0
    radius_reward: float = 0.0
    relief: Array | None = None
    """Rows that take the shift out of a prior on shape."""
    unit_size: bool = False
    """Whether x must have size 1."""

    def solve(self, gap: float, near: Solution | None = None, change: float = 1.0) -> Solution:
        """To within `gap` of the least value.

        `near` solved a program that differs from this by the fraction `change`. Under
        `SAFE_CHANGE`, cvxopt may stop before it has settled values that are only weakly held.
        """
        count = len(self.ring)
        rewards = (self.area_reward + self.radius_reward) / count
        unit = float(self.curvature.mean() + np.abs(self.pull).mean() + rewards)
        operators = Operators(
            self.ring,
            self.curvature / unit,
            self.area_reward / unit,
            np.empty((0, count)) if self.relief is None else self.relief / np.sqrt(unit),
            has_floor=self.radius_reward > 0,
            unit_size=self.unit_size,
        )
        linear = -np.append(self.pull, [self.radius_reward] * operators.floors) / unit
        gap = max(gap / unit, _FINEST_GAP * count)
        cold = _circle(self.ring, operators.floors)
        # Mehrotra's correction now and then circles without end, more often from a warm start.
        attempts = [(cold, True, 70), (cold, False, 300)]
        if near is not None and change < 1:
            attempts.insert(0, (_toward(cold, near, unit, change), True, 40))
        for attempt in attempts:
            if found := _coneqp(operators, linear, gap, *attempt):
                x, slack, multipliers = (view(found[key]).copy() for key in "xsz")
                return Solution(x[:count], float(x[count:].sum()), slack, unit * multipliers)
        raise BieError(
            "The quadratic program did not converge. Check that sigma and the prior's strength "
            "are not many orders of magnitude from what the data call for."
        )


def _circle(ring: Ring, floors: int) -> dict[str, Array]:
    """A start that is strictly consistent, under cvxopt's names."""
    floor = [0.5] * floors
    return {
        "x": np.append(np.ones(len(ring)), floor),
        "s": np.append(np.full(len(ring), 1 - sum(floor)), floor),
        "z": 0.01 * np.append(ring.shares, [1.0] * floors),  # small, as most residuals are
    }


def _toward(cold: dict[str, Array], near: Solution, unit: float, change: float) -> dict[str, Array]:
    """A solution lies on the boundary, so a warm start keeps a little of the cold one."""
    x = np.append(near.x, near.least_radius)[: len(near.slack)]
    warm, share = {"x": x, "s": near.slack, "z": near.multipliers / unit}, max(change**2, 1e-10)
    return {key: share * cold[key] + (1 - share) * warm[key] for key in cold}


@np.errstate(all="ignore")  # a failed attempt may overflow
def _coneqp(
    operators: Operators,
    linear: Array,
    gap: float,
    start: dict[str, Array],
    corrected: bool,
    iterations: int,
) -> dict[str, Any] | None:
    from cvxopt import matrix, solvers  # slow to import

    # Radii are second differences, so their rounding errors grow as the angles close up.
    ring = operators.ring
    rounding = 1e-10 + 1e-14 * float(np.linalg.norm(ring.cosecants / ring.unit_faces))
    found: dict[str, Any] = solvers.coneqp(
        operators.hessian,
        matrix(linear),
        operators.inequalities,
        matrix(0.0, (len(linear), 1)),
        A=operators.equality,
        b=matrix(1.0, (len(operators.size_rows), 1)),
        initvals={key: matrix(values) for key, values in start.items()},
        kktsolver=operators.kkt,
        options={
            "show_progress": False,
            "abstol": gap,
            "reltol": 0.0,
            "feastol": rounding,
            "maxiters": iterations,
            "use_correction": corrected,
        },
    )
    # It may stall just short of tolerances this tight.
    residual = max(found["primal infeasibility"], found["dual infeasibility"])
    return found if residual <= 100 * rounding and found["gap"] <= 100 * gap else None
