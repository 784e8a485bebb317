"""Outlines shaped by control points."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from bie.core.array_settings import Points
from bie.core.controls import ControlPoints
from bie.core.curves import Curves, Layout, Polygons
from bie.core.errors import BieError, unknown
from bie.core.fields import Count, Input, Text
from bie.core.linear import Linear, Linearized, identity, matrix
from bie.core.node import Node
from bie.core.shape import Shape
from bie.numerics import bezier, joints, polygon
from bie.numerics.arrays import Array

DEFAULT_RADIUS = 32
"""Of an outline that has no start."""


def circle_points(radius: float, centre: tuple[float, float], count: int) -> Shape:
    angles = 2 * np.pi * np.arange(count) / count
    # The curve runs inside its control points, by this factor on average.
    reach = radius / np.sinc(1 / count) ** 4
    return Shape.single(centre + reach * np.column_stack([np.cos(angles), np.sin(angles)]))


def _spline_points(start: Curves | None, count: int | None) -> Shape:
    if start is None:
        return circle_points(DEFAULT_RADIUS, (0, 0), count or 12)
    return Shape.following(start, count)


class Geometry(Node):
    start = Input(Curves, gradient=False, optional=True, doc="Outlines to take the start from.")
    output: ClassVar[type] = Curves


def unit_of(start: Curves | None) -> str:
    return start.unit if start else ""


class Spline(Geometry, id="geometry.spline", symbol="P"):
    """Closed cubic B-splines, shaped by control points that you can drag.

    An outline inside another is a hole. Points that you have drawn stand. Fitted points stand
    until the start changes, as it does with a new data file.
    """

    count = Count(
        min=4, max=10_000, restarts=True, doc="Points on each outline. Else the fit adapts them."
    )
    points = Points(Shape, auto=_spline_points, doc="The control points.")

    @classmethod
    def circle(cls, radius: float, centre: tuple[float, float] = (0, 0), **others: Any) -> "Spline":
        return cls(points=circle_points(radius, centre, others.get("count") or 12), **others)

    @staticmethod
    def evaluate(start: Curves | None, count: int | None, points: Shape) -> Linearized[Curves]:
        curves, conversion = points.curves(unit_of(start))
        return Linearized(curves, points=conversion)


def _vertices(start: Curves | None, count: int | None) -> ControlPoints:
    outlines = (start or _spline_points(None, None).curves("")[0]).polygons
    loops = outlines.layout.split(outlines.data)
    count = count or (None if start else 6)
    if count and start is not None and start.layout.degree > 1 and not start.layout.corners:
        loops = [polygon.resampled(loop, count) for loop in loops]
    elif count or len(outlines.data) > 64 * len(loops):
        loops = [polygon.simplified(loop, count) for loop in loops]
    return ControlPoints.joined(list(map(ControlPoints.single, loops, outlines.layout.ids)))


class Polygon(Geometry, id="geometry.vertices", symbol="P"):
    """Simple polygons, shaped by vertices that you can drag."""

    count = Count(
        min=3, max=10_000, restarts=True, doc="Vertices on each. Else as the start needs."
    )
    points = Points(ControlPoints, auto=_vertices, doc="The vertices.")
    output = Polygons

    @staticmethod
    def evaluate(
        start: Curves | None, count: int | None, points: ControlPoints
    ) -> Linearized[Polygons]:
        return Linearized(Polygons(points.data, points.layout, unit_of(start)), points=identity)


def _bezier_points(start: Curves | None, degree: int, count: int | None) -> ControlPoints:
    is_coarse = start is not None and (start.layout.degree > 1 or max(start.layout.patches) <= 24)
    if start is None or count or not is_coarse:
        start = _spline_points(start, count or 8).curves("")[0]
    layout = start.layout
    points = bezier.recut_matrix(layout.degree, np.array(layout.patches), degree) @ start.data
    return ControlPoints(points, Layout(tuple(degree * n for n in layout.patches), layout.ids))


@lru_cache(maxsize=16)
def _continuity(points: Layout, degree: int, text: str | None) -> tuple[Layout, Linear, Any]:
    """The curves' layout, the map that makes joints C1 and C2, and the joints to make G1."""
    words = re.split(r"[\s,;]+", (text or ("C1" if degree > 1 else "C0")).upper().strip(" ,;"))
    for word in words:
        if word not in joints.LEAST_DEGREE:
            raise unknown("continuity", word, joints.LEAST_DEGREE)
        if degree < joints.LEAST_DEGREE[word]:
            raise BieError(f"{word} joints need degree {joints.LEAST_DEGREE[word]} or more.")
    if any(count % degree or count > 3000 for count in points.patches):
        raise BieError(f"Each outline needs a multiple of {degree} points, and at most 3,000.")
    patches = tuple(count // degree for count in points.patches)
    if len(words) not in (1, sum(patches)):
        raise BieError(f"Give one continuity, or one for each of the {sum(patches)} joints.")
    each = np.resize(words, sum(patches))
    layout = Layout(patches, points.ids, degree, tuple(np.flatnonzero(each == "C0").tolist()))
    blocks = [
        joints.projector(degree, own.tolist()) for own in np.split(each, np.cumsum(patches)[:-1])
    ]
    projector = bezier.on_both_coordinates(sparse.block_diag(blocks))
    return layout, matrix(lambda: projector), degree * np.flatnonzero(each == "G1")


def _continuous(
    points: ControlPoints, degree: int, continuity: str | None
) -> tuple[Array, Layout, Linear]:
    layout, project, tangent = _continuity(points.layout, degree, continuity)
    smooth = project.push(points.data.reshape(1, -1)).reshape(-1, 2)
    if len(tangent):
        smooth, jacobian = joints.aligned(smooth, tangent, *layout.neighbours)
        project = project.then(matrix(lambda: jacobian))
    return smooth, layout, project


class _BezierPoints(Points):
    """Carry their continuity with them, so that a fit keeps it in the points themselves."""

    def completed(self, value: ControlPoints, arguments: Mapping[str, Any]) -> ControlPoints:
        rule = arguments["degree"], arguments["continuity"]
        return replace(value, constraint=lambda data: _continuous(value.like(data), *rule)[0])

    def automatic(self, arguments: Mapping[str, Any]) -> ControlPoints:
        points = super().automatic(arguments)
        smooth = _continuous(points, arguments["degree"], arguments["continuity"])[0]
        return self.completed(points.like(smooth), arguments)


class Bezier(Geometry, id="geometry.bezier", symbol="P"):
    """Closed piecewise Bezier outlines of any degree, with a continuity for each joint.

    C0 is a corner, G1 keeps the tangent's direction, C1 also its length, and C2 also the
    curvature. The curve uses the nearest control points that keep these. Each patch has as many
    points as the degree, the first being its joint.
    """

    degree = Count(3, min=1, max=9, restarts=True, doc="Of every patch.")
    count = Count(
        min=3, max=300, restarts=True, doc="Patches on each. Else as the start has, or 8."
    )
    continuity = Text(doc="One of C0, G1, C1, C2, or a list with one for each joint. Else C1.")
    points = _BezierPoints(ControlPoints, auto=_bezier_points, doc="The control points.")

    @staticmethod
    def evaluate(
        start: Curves | None,
        degree: int,
        count: int | None,
        continuity: str | None,
        points: ControlPoints,
    ) -> Linearized[Curves]:
        smooth, layout, project = _continuous(points, degree, continuity)
        return Linearized(Curves(smooth, layout, unit_of(start)), points=project)
