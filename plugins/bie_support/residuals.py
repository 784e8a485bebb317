"""How much noise the intervals allow for, given what Closest leaves unexplained."""

from math import inf, sqrt

import numpy as np
import scipy

from bie.numerics.arrays import Array
from bie_support.problem import Problem

_PLAINLY = 0.01
"""Residuals that are less likely than this, given sigma, overrule it."""
_LEAST_FREEDOM = 3.0


def noise_allowance(problem: Problem, nearest: Array, is_estimated: bool) -> tuple[float, float]:
    """The factor on sigma, and the degrees of freedom of the noise that results."""
    chi2, freedom, most_freedom = problem.scatter(nearest)
    repeats = _repeats(problem, nearest, len(problem.measured) - freedom)
    if scipy.special.chdtrc(most_freedom, repeats * chi2) < _PLAINLY:
        return sqrt(repeats * chi2 / freedom), max(freedom / repeats, _LEAST_FREEDOM)
    if is_estimated:
        return max(_hidden(problem, nearest), 1.0), max(freedom, _LEAST_FREEDOM)
    return 1.0, inf


def _repeats(problem: Problem, nearest: Array, spent: float) -> float:
    """How many lines count as one, if neighbours plainly err together (by an AR(1) model)."""
    seen, count = problem.observed, len(nearest)
    residuals = (problem.y[seen] - nearest) * np.sqrt(problem.weights[seen])
    if (power := float(residuals @ residuals)) < 1e-3:
        return 1.0
    # The fit takes up slow errors, which lowers the correlation by about the share that it spends.
    correlation = float(residuals @ np.roll(residuals, 1)) / power + spent / count
    if scipy.special.ndtr(-correlation * sqrt(max(count - spent, 0))) > _PLAINLY:
        return 1.0
    return (1 + correlation) / max(1 - correlation, 2 / (spent + 1))


def _hidden(problem: Problem, nearest: Array) -> float:
    """The noise, in sigmas, that few lines can hide: it leaves all but two faces 2 sd long."""
    ring, variances = problem.observed_ring, 1 / problem.weights[problem.observed]
    ahead, behind = ring.cosecants, np.roll(ring.cosecants, 1)
    spreads = (ring.unit_faces - ahead - behind) ** 2 * variances
    spreads += ahead**2 * np.roll(variances, -1) + behind**2 * np.roll(variances, 1)
    return float(np.sort(ring.faces(nearest) / np.sqrt(spreads))[2]) / 2
