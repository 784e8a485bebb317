"""Tells a fit that has found its answer from one that has merely come to rest."""

from collections.abc import Sequence

import numpy as np

from bie.core.model import Variable
from bie.inference.chart import Chart
from bie.inference.gauss_newton import inverse
from bie.inference.mesh import SMALLEST_RADIUS
from bie.inference.posterior import Point


def diagnosis(point: Point, free: Sequence[Variable]) -> str | None:
    """What is wrong and what to do about it, if anything."""
    grid, outlines = point.posterior.grid, point.evaluation.outlines
    if not grid or not outlines:
        return None
    left, right, bottom, top = grid.bounds
    x, y = np.vstack([own.polygons.data for own in outlines]).T
    if not np.any((left < x) & (x < right) & (bottom < y) & (y < top)):
        return "The outline lies outside the image. Start it on the object."
    if max(own.polygons.radii.max() for own in outlines) < SMALLEST_RADIUS * grid.pixel:
        return "The outline has shrunk to nothing. Start it on the object."
    chart = Chart(point, free)
    step = -inverse(chart, 1.0)(chart.gradient)
    # At a true minimum, nothing promises as much as a standard deviation for every coordinate.
    if -step @ chart.gradient > chart.worthwhile(1.0):
        return (
            "Stuck: the data still pull hard, but the outline cannot follow without crossing or "
            "passing a bound. Add a prior, use the auto schedule, or improve the start."
        )
    return None
