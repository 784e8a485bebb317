"""A second start for a fit that has missed part of its object.

A thin slit or spike is lost in the coarse stages, and noise can stop an outline from growing into
it later. It then stands out in the residual.
"""

from dataclasses import replace

import numpy as np

from bie.core.curves import Polygons
from bie.core.model import Values, Variable
from bie.core.shape import Shape
from bie.inference.posterior import Point
from bie.numerics import detect, raster

_WIDTH = 2.0
_STANDS_OUT = 5.0
_LEAST_OVERLAP = 0.7


def retraced(point: Point, variable: Variable) -> Values | None:
    """The same objects as the data alone outline them, if the residual calls for that."""
    comparisons, shape = point.evaluation.cost.comparisons, point.values[variable.ref]
    if len(comparisons) != 1 or shape.locked or variable.has_marked_corners:
        return None
    data = comparisons[0].data
    loops = data.survey.objects.loops
    if not loops:
        return None
    found = Polygons.of([data.grid.from_pixels(loop) for loop in loops])
    if np.array_equal(Shape.following(found, variable.count).data, variable.start.data):
        return None
    scores = detect.significance(comparisons[0].residual.data, _WIDTH)
    if np.abs(scores).max() < _STANDS_OUT * np.sqrt(comparisons[0].misfit):
        return None
    ours, theirs = (
        raster.each_coverage(data.grid.to_pixels(own.data), own.layout.offsets, data.grid.shape)
        for own in (shape.polygons, found)
    )
    shared = (ours @ theirs.T).toarray()
    overlap = shared / (ours.sum(axis=1)[:, None] + theirs.sum(axis=1) - shared)
    if overlap.max(axis=1).min() < _LEAST_OVERLAP:
        return None
    matched = Polygons.of([found.layout.split(found.data)[k] for k in overlap.argmax(axis=1)])
    matched = Polygons(matched.data, replace(matched.layout, ids=shape.layout.ids))
    return {variable.ref: Shape.following(matched, variable.count)}
