"""Gauss-Newton steps with Levenberg-Marquardt damping: direct, or matrix-free for many pixels."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import LinearOperator, cg

from bie.core.model import Variable
from bie.inference.chart import Chart
from bie.inference.posterior import Point
from bie.numerics.arrays import Array
from bie.numerics.factors import symmetric_lu

_MOST_PINNED = 64
_SMALL_GAIN = 0.03
"""A step that gains this share of the cost has left the curvature much as it was."""


def inverse(chart: Chart, damping: Array | float) -> Callable[[Array], Array]:
    """Multiplication by the inverse of the damped curvature. Blocked coordinates stay at zero."""
    scale = np.where(chart.blocked, 0.0, chart.stiffness**-0.5)
    solve = (_iterative if chart.is_matrix_free else _direct)(
        chart, scale, damping + np.zeros(chart.size)
    )
    return lambda right: (scale * solve((scale * right.T).T).T).T


def _direct(chart: Chart, scale: Array, damping: Array) -> Callable[[Array], Array]:
    curvature = sum(chart.curvatures.values()) if chart.curvatures else np.eye(chart.size)
    if not sparse.issparse(curvature):
        scaled = scale * curvature * scale[:, None]
        scaled.flat[:: chart.size + 1] += damping
        factors, pivots, _ = lapack.dgetrf(scaled.T, overwrite_a=True)
        return lambda right: lapack.dgetrs(factors, pivots, right)[0]
    both = sparse.diags_array(scale)
    damped = both @ curvature @ both + sparse.diags_array(damping)
    solve: Callable[[Array], Array] = symmetric_lu(damped).solve
    return solve


def _iterative(chart: Chart, scale: Array, damping: Array) -> Callable[[Array], Array]:
    shape = chart.size, chart.size
    system = LinearOperator(
        shape, lambda v: scale * chart.times(scale * v) + damping * v, dtype=float
    )
    jacobi = sparse.diags_array(1 / (1 + damping + scale**2 * chart.diagonal(chart.priors)))
    return lambda right: np.apply_along_axis(
        lambda column: cg(system, column, rtol=3e-3, maxiter=200, M=jacobi)[0], 0, right
    )


def descend(
    point: Point, free: Sequence[Variable], tolerance: float, nearby: Chart | None = None
) -> Iterator[Chart]:
    """Yield the chart at the start and at each better point, until no step gains `tolerance`.

    The tolerance is a cost per coordinate. The first step borrows the curvature of `nearby`.
    """
    damping = 1e-3
    while True:
        chart = Chart(point, free, nearby)
        yield chart
        worthwhile = chart.worthwhile(tolerance)
        while True:
            solve = inverse(chart, damping + chart.drag * (1 + 10 * damping))
            step = -solve(chart.gradient)
            if not _predicted_gain(chart, step) > worthwhile:
                return
            trial, taken = chart.moved(_within_bounds(chart, solve, step))
            if trial is not None and trial.cost < point.cost:
                break
            damping = max(damping * 8, 0.02)
        gain, point = point.cost - trial.cost, trial
        ratio = gain / max(_predicted_gain(chart, taken), 1e-300)
        damping = max(damping * (0.2 if ratio > 0.6 else 1 if ratio > 0.25 else 3), 1e-6)
        is_small = gain < _SMALL_GAIN * point.evaluation.cost.energy
        nearby = chart if is_small and (ratio > 0.6 or point.posterior.has_density) else None
        if gain < worthwhile and ratio > 0.25:
            yield Chart(point, free, nearby)
            return


def _within_bounds(chart: Chart, solve: Callable[[Array], Array], free: Array) -> Array:
    """Pin what would pass a bound, and let the rest make up for it. Clipping spoils a step."""
    step = best = free
    pinned = np.zeros(chart.size, np.bool_)
    for _ in range(0 if chart.is_matrix_free else 6):
        allowed = chart.allowed(step)
        if best is free or _predicted_gain(chart, allowed) > _predicted_gain(chart, best):
            best = allowed
        passing = ~np.isclose(allowed, step, rtol=1e-6, atol=0) & ~pinned & ~chart.blocked
        pinned |= passing
        if not passing.any() or pinned.sum() > _MOST_PINNED:
            break
        units = np.zeros((chart.size, pinned.sum()))
        units[pinned] = np.eye(pinned.sum())
        responses = solve(units)
        step = free + responses @ np.linalg.solve(responses[pinned], (allowed - free)[pinned])
    return best


def _predicted_gain(chart: Chart, step: Array) -> float:
    return float(-step @ (chart.gradient + 0.5 * chart.times(step)))
