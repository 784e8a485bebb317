"""Revises outlines between rounds of a fit: their points' number and spacing, and corners."""

import numpy as np

from bie.core.controls import ControlPoints
from bie.core.model import Variable
from bie.core.shape import TRACE_SAMPLES, Shape
from bie.inference import symmetric
from bie.inference.axes import PointAxes
from bie.inference.corners import Corners
from bie.inference.evidence import Evidence
from bie.numerics import polygon
from bie.numerics.arrays import Array
from bie.numerics.bending import Curvature

_SMALLEST_RADIUS = 0.7
"""In pixels. An outline that shrinks below it is dropped."""
_POINTS_PER_FREEDOM = 2.7
_UNSEEN = 0.3
_CLOSEST_POINTS = 1.5
"""In units of the stage's resolution."""


def revised(variable: Variable, evidence: Evidence, may_add_corners: bool) -> Shape:
    """Points in proportion to the detail that the data determine along each outline."""
    chart = evidence.chart
    point, axes, span = chart.point, chart.axes[variable.ref], chart.spans[variable.ref]
    assert isinstance(axes, PointAxes) and isinstance(axes.value, Shape)
    shape, layout = axes.value, axes.value.layout

    def per_length(per_coordinate: Array) -> Array:
        per_point = np.bincount(axes.points, per_coordinate[span], len(shape.data))
        local = _per_length(shape, per_point.astype(float))
        # Much of a section is unseen, and must not be remade so roughly that it comes into view.
        return np.maximum(local, _UNSEEN * local.mean()) if point.posterior.is_projection else local

    priors = [point.evaluation.terms[n] for n in chart.priors if chart.diagonal([n])[span].any()]
    if any(prior.roughness for prior in priors) and chart.likelihoods and not chart.is_matrix_free:
        density = _POINTS_PER_FREEDOM * per_length(evidence.leverage + 0.02)
        density = np.clip(
            density, 1e-3 * density.max() + 1e-30, 1 / (_CLOSEST_POINTS * point.resolution)
        )
    else:  # with no prior to hold them, more points would only follow the noise
        density = _spread_by_bending(shape)
    traces = shape.traces(density)

    is_sharp = point.scale.binning <= 2 and not point.scale.smoothing
    if is_sharp and any(prior.allows_corners for prior in priors):
        # A point's own curvature is about half of what its neighbours share with it.
        precisions = layout.split(2 * per_length(chart.diagonal(chart.likelihoods)))
        may_drop = not variable.has_marked_corners
        traces = [
            Corners(trace, own.repeat(TRACE_SAMPLES)).revised(may_add_corners, may_drop)
            for trace, own in zip(traces, precisions, strict=True)
        ]
    radii = shape.polygons.radii
    least = min(_SMALLEST_RADIUS * point.posterior.pixel, radii.max())
    kept = [trace for trace, radius in zip(traces, radii, strict=True) if radius >= least]
    if point.posterior.is_projection:
        return symmetric.along(shape, kept, variable.count)
    return shape.retraced(Shape.along(kept, variable.count))


def evened(polygons: ControlPoints, resolution: float) -> ControlPoints:
    """Even out polygons whose edges are too short for a coarse stage to see them zigzag."""
    loops = polygons.layout.split(polygons.data)
    for k, outline in enumerate(polygons.outlines()):
        count = len(outline.data)
        is_fine = count >= 24 and polygon.edge_lengths(outline.data).mean() < 2 * resolution
        if is_fine and not outline.locked and not outline.layout.corners:
            loop = polygon.resampled(outline.data, count)
            loops[k] = (np.roll(loop, 1, axis=0) + 2 * loop + np.roll(loop, -1, axis=0)) / 4
    return polygons.like(np.vstack(loops))


def _spread_by_bending(shape: Shape) -> Array:
    """As many points as now, closer together where the outline bends."""
    layout = shape.layout
    turns = np.abs(Curvature(shape.data, layout.offsets, layout.corner_mask).turns)
    lengths = np.add.reduceat(shape.spacings, layout.offsets[:-1])
    density = np.sqrt(_per_length(shape, turns, 1) + layout.per_point(np.pi / lengths))
    mass = (density + density[layout.neighbours[1]]) / 2 * shape.spacings
    return density * layout.per_point(layout.patches / np.add.reduceat(mass, layout.offsets[:-1]))


def _per_length(shape: Shape, per_point: Array, passes: int = 4) -> Array:
    """A local average of something that each point has, per unit length of outline."""
    before, after = shape.layout.neighbours
    both = np.stack([per_point, (shape.spacings + shape.spacings[before]) / 2])
    for _ in range(passes):
        both = (both[:, before] + both + both[:, after]) / 3
    return np.asarray(both[0] / both[1])
