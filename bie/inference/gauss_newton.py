"""Gauss-Newton steps with Levenberg-Marquardt damping."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from bie.core.model import Variable
from bie.inference.posterior import Chart, Point
from bie.numerics.arrays import Array


def inverse(chart: Chart, damping: float) -> Callable[[Array], Array]:
    """Multiplication by the inverse of the damped curvature. Blocked coordinates stay at zero."""
    scale = np.where(chart.blocked, 0.0, chart.stiffness**-0.5)
    entries = chart.curvature.tocoo()
    diagonal = np.arange(chart.size)
    values = np.append(
        entries.data * scale[entries.row] * scale[entries.col], [damping] * chart.size
    )
    places = np.append(entries.row, diagonal), np.append(entries.col, diagonal)
    factors = splu(
        sparse.csc_array((values, places)),
        permc_spec="COLAMD",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )
    return lambda right: (scale * factors.solve((scale * right.T).T).T).T


def descend(point: Point, free: Sequence[Variable], tolerance: float) -> Iterator[Chart]:
    """Yield the chart at the start and at each better point, until no step gains `tolerance`.

    The tolerance is a cost per coordinate, in units of the misfit.
    """
    damping = 1e-3
    while True:
        chart = Chart(point, free)
        yield chart
        worthwhile = tolerance * max(chart.size, 10) * point.misfit
        while True:
            step = -inverse(chart, damping)(chart.gradient)
            if not _predicted_gain(chart, step) > worthwhile:
                return
            trial, taken = chart.moved(step)
            gain = point.cost - trial.cost
            if gain > 0:
                break
            damping = max(damping * 8, 0.1)
        ratio = gain / max(_predicted_gain(chart, taken), 1e-300)
        damping = max(damping * (0.2 if ratio > 0.6 else 1 if ratio > 0.25 else 3), 1e-6)
        point = trial
        if gain < worthwhile and ratio > 0.25:
            yield Chart(point, free)
            return


def _predicted_gain(chart: Chart, step: Array) -> float:
    return float(-step @ (chart.gradient + 0.5 * (chart.curvature @ step)))
