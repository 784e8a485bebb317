"""Optimizers that use the gradient alone: steepest descent, conjugate gradient and L-BFGS.

Each variable is measured in its own typical stiffness, so that units do not matter.
"""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from bie.core.model import Variable
from bie.inference.chart import Chart
from bie.inference.posterior import Point
from bie.numerics.arrays import Array

_MEMORY = 20
_PATIENCE = 10
"""So many steps together must gain less than the tolerance, since one alone says little."""


def descend(
    method: str, point: Point, free: Sequence[Variable], tolerance: float
) -> Iterator[Chart]:
    """As `gauss_newton.descend`."""
    chart = Chart(point, free)
    yield chart
    unit = chart.stiffness + chart.diagonal(chart.priors)
    for span in chart.spans.values() if method != "l-bfgs" else ():
        unit[span] = unit[span].sum() / max(span.stop - span.start, 1)
    unit = (unit * (1 + 100 * chart.drag)) ** -0.5
    costs = deque([point.cost], _PATIENCE + 1)
    pairs: deque[tuple[Array, Array]] = deque(maxlen=_MEMORY)
    gradient = unit * np.where(chart.blocked, 0, chart.gradient)
    direction, length, is_steepest = -gradient, 1.0, True
    while len(costs) <= _PATIENCE or costs[0] - costs[-1] > chart.worthwhile(tolerance):
        found = _line_search(chart, unit * direction, length, exact=method != "l-bfgs")
        if found is None:
            if is_steepest:
                return
            pairs.clear()
            direction, length, is_steepest = -gradient, 1.0, True
            continue
        point, taken, length = found
        chart, old = Chart(point, free), gradient
        yield chart
        costs.append(point.cost)
        gradient = unit * np.where(chart.blocked, 0, chart.gradient)
        is_steepest = method == "descent"
        if method == "l-bfgs":
            if (taken / unit) @ (gradient - old) > 0:
                pairs.append((taken / unit, gradient - old))
            direction, length = -_two_loops(gradient, pairs), 1.0
        else:  # Polak and Ribière
            carry = 0 if is_steepest else max(float(gradient @ (gradient - old) / (old @ old)), 0)
            direction = carry * direction - gradient
        direction[chart.blocked] = 0


def _two_loops(gradient: Array, pairs: Sequence[tuple[Array, Array]]) -> Array:
    """L-BFGS's inverse curvature, from past (step, change of gradient) pairs, times `gradient`."""
    result, shares = gradient.copy(), []
    for step, change in reversed(pairs):
        shares.append(step @ result / (step @ change))
        result -= shares[-1] * change
    if pairs:
        step, change = pairs[-1]
        result *= step @ change / (change @ change)
    for step, change in pairs:
        result += (shares.pop() - change @ result / (step @ change)) * step
    return result


def _line_search(
    chart: Chart, direction: Array, length: float, exact: bool
) -> tuple[Point, Array, float] | None:
    """A lower point along `direction`, by parabolas. Unless `exact`, the first that is lower."""
    slope, best = float(chart.gradient @ direction), None
    for _ in range(25 if slope < 0 else 0):
        trial, taken = chart.moved(length * direction)
        rise = np.inf if trial is None else trial.cost - chart.point.cost
        if best is not None:
            return (trial, taken, length) if trial and trial.cost < best[0].cost else best
        if trial is not None and rise < 0:
            best = trial, taken, length
        bend = max(rise - slope * length, 1e-300)
        change = float(np.clip(-slope * length / (2 * bend), 0.1, 10))
        if best is not None and (not exact or 0.8 < change < 1.25):
            break
        length *= change
    return best
