"""Outlines."""

from typing import Any

import numpy as np

from bie.core.curves import Curves, Polygons
from bie.core.fields import Count, Input, Points
from bie.core.image import Image
from bie.core.linear import Linearized, diagonal
from bie.core.node import Node
from bie.core.shape import Shape


def _circle(radius: float, centre: tuple[float, float], count: int) -> Shape:
    angles = 2 * np.pi * np.arange(count) / count
    # The curve runs inside its control points, by this factor on average.
    reach = radius / np.sinc(1 / count) ** 4
    return Shape.single(centre + reach * np.column_stack([np.cos(angles), np.sin(angles)]))


def _starting_points(start: Curves | None, count: int | None) -> Shape:
    return Shape.following(start.polygons, count) if start else _circle(32, (0, 0), count or 12)


class Spline(Node, id="geometry.spline", symbol="P"):
    """Closed cubic splines, shaped by control points that you can drag.

    An outline inside another is a hole. Points that you have drawn stand. Fitted points stand
    until `start` changes, as it does with a new data file.
    """

    start = Input(Curves, gradient=False, optional=True, doc="Where the points begin.")
    count = Count(min=4, max=10_000, doc="Points on each outline. Else the fit adapts them.")
    points = Points(auto=_starting_points, count="count", doc="The control points.")
    output = Curves

    @classmethod
    def circle(cls, radius: float, centre: tuple[float, float] = (0, 0), **others: Any) -> "Spline":
        return cls(points=_circle(radius, centre, others.get("count") or 12), **others)

    @staticmethod
    def evaluate(start: Curves | None, count: int | None, points: Shape) -> Linearized[Curves]:
        curves, conversion = points.curves(start.unit if start else "")
        return Linearized(curves, points=conversion)


class ToPolygon(Node, id="geometry.polygon", title="Bezier to Polygon"):
    """Polygons that follow curves, sampled evenly along each Bezier patch."""

    curves = Input(Curves, doc="The outlines.")
    samples = Count(min=1, max=10_000, doc="Vertices on each patch. Else 256 or more an outline.")
    output = Polygons

    @staticmethod
    def evaluate(curves: Curves, samples: int | None) -> Linearized[Polygons]:
        polygons, sampling = curves.sampled(samples)
        return Linearized(polygons, curves=sampling)


class ClipToFrame(Node, id="geometry.clip", title="Clip to Frame"):
    """The part of each outline that an image shows: vertices beyond the frame move onto it."""

    polygons = Input(Polygons, doc="The outlines.")
    like = Input(Image, gradient=False, doc="The image whose frame to use.")
    output = Polygons

    @staticmethod
    def evaluate(polygons: Polygons, like: Image) -> Linearized[Polygons]:
        left, right, bottom, top = like.grid.bounds
        clipped = np.clip(polygons.data, (left, bottom), (right, top))
        return Linearized(
            Polygons(clipped, polygons.layout, like.grid.unit),
            polygons=diagonal(lambda: 1.0 * (clipped == polygons.data)),
        )
