"""Proposes a notch or a spike where the residual shows one that noise kept an outline out of."""

from collections.abc import Iterator
from math import log, sqrt

import numpy as np
import scipy

from bie.core.model import Values, Variable
from bie.core.shape import Shape, Trace
from bie.inference.posterior import Point
from bie.numerics import detect, nearest, polygon
from bie.numerics.arrays import Array

_WIDTH = 1.5
_PEAK, _RIM = 4.0, 2.5
"""In standard deviations of the smoothed residual."""
_SHORT = 400
"""In pixels. Noise has more chances along a longer outline, so a peak must be higher there."""
_WIDEST_GAP = 5.0
"""In pixels, between the outline and a feature that belongs to it."""


def notched(point: Point, variable: Variable) -> Values | None:
    """The spline with a V cut to the strongest feature beside it, if there is one."""
    shape: Shape = point.values[variable.ref]
    comparisons, terms = point.evaluation.cost.comparisons, point.evaluation.terms.values()
    # Where the model does not fit, the residual is full of features that are not the outline's.
    if len(comparisons) != 1 or comparisons[0].misfit > 1 or point.excess > 1.2:
        return None
    if not any(term.allows_corners for term in terms):
        return None
    residual, polygons = comparisons[0].residual, shape.polygons
    pixel, ends = residual.grid.pixel, polygons.data[polygons.layout.neighbours[1]]
    chances = max(polygons.edge_lengths.sum() / (_SHORT * pixel), 1)
    peak = sqrt(_PEAK**2 + 2 * log(chances))
    for feature in _features(detect.significance(residual.data, _WIDTH), peak):
        places = residual.grid.from_pixels(feature)
        depths = nearest.offsets(places, polygons.data, ends)[0] / pixel
        if depths.min() < _WIDEST_GAP and depths.max() > _WIDTH:
            half_width = np.clip(0.6 * len(places) / depths.max(), _WIDTH, 10) * pixel
            mouth = places[depths < depths.min() + _WIDTH].mean(axis=0)
            traces = shape.traces(shape.density)
            closest = np.argmin([np.hypot(*(own.vertices - mouth).T).min() for own in traces])
            traces[closest] = _cut(traces[closest], mouth, places[depths.argmax()], half_width)
            return {variable.ref: shape.retraced(Shape.along(traces, variable.count))}
    return None


def _features(scores: Array, peak: float) -> Iterator[Array]:
    """The (right, down) pixel centres of each patch around a peak, strongest first."""
    rows, columns = np.nonzero(np.abs(scores) > peak)
    is_used = np.zeros(scores.shape, np.bool_)
    for k in np.argsort(-np.abs(scores[rows, columns]))[:200]:
        row, column = rows[k], columns[k]
        if not is_used[row, column]:
            top, left = max(row - 40, 0), max(column - 40, 0)
            box = slice(top, row + 40), slice(left, column + 40)
            parts = scipy.ndimage.label(np.sign(scores[row, column]) * scores[box] > _RIM)[0]
            patch = parts == parts[row - top, column - left]
            is_used[box] |= patch
            yield np.argwhere(patch)[:, ::-1] + (left + 0.5, top + 0.5)


def _cut(trace: Trace, mouth: Array, apex: Array, half_width: float) -> Trace:
    count, lengths = len(trace.vertices), polygon.edge_lengths(trace.vertices)
    middle = np.hypot(*(trace.vertices - mouth).T).argmin()
    reach = int(np.clip(half_width / lengths[middle], 2, count // 6))
    arc = (middle + np.arange(-reach, reach + 1)) % count
    vertices, density = trace.vertices.copy(), trace.density.copy()
    vertices[arc[: reach + 1]] = np.linspace(vertices[arc[0]], apex, reach + 1)
    vertices[arc[reach:]] = np.linspace(apex, vertices[arc[-1]], reach + 1)
    density[arc] = np.maximum(density[arc], 1 / half_width)
    # An old corner close by would be left as a sliver, so the mouth's own take its place.
    near = (middle + np.arange(-reach - reach // 2, reach + reach // 2 + 1)) % count
    corners = np.union1d(np.setdiff1d(trace.corners, near), arc[[0, reach, -1]])
    return Trace(trace.id, vertices, corners, density)
