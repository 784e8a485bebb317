"""Tells a fit that has found its answer from one that has merely come to rest."""

import numpy as np

from bie.core.controls import ControlPoints
from bie.core.cost import Comparison
from bie.core.model import Variable
from bie.inference.chart import Chart
from bie.inference.gauss_newton import inverse

_START = "Start it on the object, with x and y measured from the image's centre in its unit."
_LEAST_CHI2 = 25


def diagnosis(chart: Chart) -> str | None:
    """What is wrong and what to do about it, if anything."""
    point, free = chart.point, chart.free
    outlines = point.evaluation.outlines
    comparisons = point.evaluation.cost.comparisons
    if not comparisons or not (outlines or any(map(_is_points, free))):
        return None
    seen = chart.diagonal(chart.likelihoods)
    for variable in filter(_is_points, free):
        if not seen[chart.spans[variable.ref]].any():
            return (
                f"The data say nothing about {variable.ref}: it is outside the image, or not wired "
                f"to the likelihood. {_START}"
            )
    if all(_chi2_of_prediction(own) < _LEAST_CHI2 for own in comparisons):
        return f"The outline has found no object. {_START}"
    step = -inverse(chart, 1.0)(chart.gradient)
    # At a true minimum, nothing promises as much as a standard deviation for every coordinate.
    if -step @ chart.gradient > chart.worthwhile(1.0):
        return (
            "Stuck: the data still pull hard, but the outline cannot follow without crossing. Give "
            "it a better start, or a prior and the auto schedule if it has neither."
        )
    return None


def _is_points(variable: Variable) -> bool:
    return isinstance(variable.start, ControlPoints)


def _chi2_of_prediction(comparison: Comparison) -> float:
    """How clearly the prediction differs from a blank image."""
    predicted = comparison.prediction.data
    contrast = (predicted - np.median(predicted)) / np.median(comparison.sigma())
    return float(np.nansum(contrast**2)) / comparison.misfit
