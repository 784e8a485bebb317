"""Outlines with a few parameters of their own."""

from functools import cache
from math import degrees, radians, sqrt
from typing import Any

import numpy as np

from bie.core.curves import Curves, Layout, Polygons
from bie.core.fields import Param
from bie.core.linear import Linear, Linearized, column
from bie.nodes.outlines import DEFAULT_RADIUS, Geometry, circle_points, unit_of
from bie.numerics import polygon
from bie.numerics.arrays import Array
from bie.numerics.polygon import as_complex, as_points

_UNIT_SQUARE = Polygons(
    np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]),
    Layout((4,), (0,), corners=(0, 1, 2, 3)),
)


@cache
def _unit_circle() -> Curves:
    """32 cubic patches are round to two parts in a million."""
    return circle_points(1, (0, 0), 32).curves("")[0]


def placed(
    local: Any, x: float, y: float, angle: float, **slopes: Any
) -> tuple[Array, dict[str, Linear]]:
    """Complex points turned about the origin and shifted, with every derivative.

    `slopes` are those of `local` by further settings.
    """
    turn = np.exp(1j * radians(angle))
    slopes = {name: turn * slope for name, slope in slopes.items()}
    slopes |= {"x": 1 + 0 * local, "y": 1j + 0 * local, "angle": 1j * radians(1) * turn * local}
    columns = {name: column(as_points(slope).ravel) for name, slope in slopes.items()}
    return as_points(complex(x, y) + turn * local), columns


def _largest(start: Curves | None) -> Array:
    if start is None:
        return DEFAULT_RADIUS * _unit_circle().polygons.data
    return start.polygons.loops()[start.polygons.radii.argmax()]


def _deviation(start: Curves | None, angle: float) -> float:
    """The standard deviation of the start's area in one direction."""
    direction = np.array([np.cos(radians(angle)), np.sin(radians(angle))])
    return sqrt(direction @ polygon.moments(_largest(start))[1] @ direction)


def _long_axis(start: Curves | None) -> float:
    (xx, xy), (_, yy) = polygon.moments(_largest(start))[1]
    return degrees(np.arctan2(2 * xy, xx - yy) / 2) if start else 0.0


def _side_angle(start: Curves | None) -> float:
    """The edges' direction, give or take right angles. A square has no long axis to go by."""
    corners = as_complex(polygon.resampled(_largest(start), 60))
    return degrees(np.angle(np.sum((np.roll(corners, 2) - corners) ** 4)) / 4) if start else 0.0


def _size(auto: Any, doc: str) -> Param:
    return Param(auto=auto, positive=True, unit="length", doc=doc)


class Primitive(Geometry):
    x = Param(
        auto=lambda start: float(polygon.moments(_largest(start))[0][0]),
        unit="length",
        doc="Of the centre.",
    )
    y = Param(
        auto=lambda start: float(polygon.moments(_largest(start))[0][1]),
        unit="length",
        doc="Of the centre.",
    )


class Circle(Primitive, id="geometry.circle", symbol="P"):
    """A circle. It starts on the largest outline of its start."""

    radius = _size(lambda start: sqrt(polygon.area(_largest(start)) / np.pi), "The radius.")

    @staticmethod
    def evaluate(start: Curves | None, x: float, y: float, radius: float) -> Linearized[Curves]:
        unit = as_complex(_unit_circle().data)
        points, slopes = placed(radius * unit, x, y, 0, radius=unit)
        del slopes["angle"]
        return Linearized(Curves(points, _unit_circle().layout, unit_of(start)), **slopes)


class Ellipse(Primitive, id="geometry.ellipse", symbol="P"):
    """An ellipse. It starts on the largest outline of its start."""

    angle = Param(auto=_long_axis, unit="degrees", doc="Of the a axis, counter-clockwise from x.")
    a = _size(lambda start, angle: 2 * _deviation(start, angle), "The semi-axis along the angle.")
    b = _size(lambda start, angle: 2 * _deviation(start, angle + 90), "The other semi-axis.")

    @staticmethod
    def evaluate(
        start: Curves | None, x: float, y: float, angle: float, a: float, b: float
    ) -> Linearized[Curves]:
        along, across = _unit_circle().data.T * [[1], [1j]]
        points, slopes = placed(a * along + b * across, x, y, angle, a=along, b=across)
        return Linearized(Curves(points, _unit_circle().layout, unit_of(start)), **slopes)


class Rectangle(Primitive, id="geometry.rectangle", symbol="P"):
    """A rectangle. It starts on the largest outline of its start."""

    angle = Param(auto=_side_angle, unit="degrees", doc="Of the width, counter-clockwise from x.")
    width = _size(lambda start, angle: sqrt(12) * _deviation(start, angle), "Along the angle.")
    height = _size(lambda start, angle: sqrt(12) * _deviation(start, angle + 90), "Across it.")
    output = Polygons

    @staticmethod
    def evaluate(
        start: Curves | None, x: float, y: float, angle: float, width: float, height: float
    ) -> Linearized[Polygons]:
        along, across = _UNIT_SQUARE.data.T * [[1], [1j]]
        local = width * along + height * across
        points, slopes = placed(local, x, y, angle, width=along, height=across)
        return Linearized(Polygons(points, _UNIT_SQUARE.layout, unit_of(start)), **slopes)
