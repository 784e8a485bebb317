"""How far a residual exceeds its noise.

On real data the model is never exact. A likelihood taken at its word would then outweigh every
prior, and an outline would grow slivers to imitate whatever the model lacks.
"""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from bie.core.cost import Comparison
from bie.core.model import Values, Variable
from bie.inference.posterior import Point
from bie.numerics import pixels

_WIDEST_BINNING = 8
_MEDIAN_OF_CHI2 = 0.455


def better_misfits(point: Point, misfits: Sequence[Variable], has_arrived: bool) -> Values:
    """Until the outline has arrived, its edges show its own error and not the model's."""
    better = {}
    for ref in (variable.ref for variable in misfits):
        (comparison,) = point.evaluation.terms[ref.node].comparisons
        overall = _if_clear(comparison.chi2 / comparison.count, sqrt(2 / comparison.count))
        better[ref] = max(
            overall, _at_edges(comparison, point.scale.binning) if has_arrived else 1.0
        )
    return {ref: value for ref, value in better.items() if value != point.values[ref]}


def _at_edges(comparison: Comparison, binning: int) -> float:
    """The most that χ² per pixel clearly exceeds 1 at the prediction's edges.

    The edges are what place an outline. Binning them shows up a residual that is correlated, and
    a median keeps one unfinished stretch of outline from counting against the rest.
    """
    found = [1.0]
    prediction, residual = comparison.prediction.data, comparison.residual.data
    while True:
        if len(at_edges := pixels.at_edges(prediction, residual)) >= 20:
            ratio = float(np.median(at_edges**2)) / _MEDIAN_OF_CHI2
            found.append(_if_clear(ratio, 2.3 / sqrt(len(at_edges))))
        if binning >= _WIDEST_BINNING or min(prediction.shape) < 8:
            return max(found)
        prediction, residual = pixels.block_sums(prediction), pixels.block_sums(residual) / 2
        binning *= 2


def _if_clear(ratio: float, deviation: float) -> float:
    """Clear means beyond chance, and beyond the error of an estimate of the noise."""
    return ratio if ratio > 1.05 + 5 * deviation else 1.0
