"""What is made of estimated hulls: outlines, masks, numbers and comparisons."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bie.core.curves import Polygons
from bie.core.errors import BieError
from bie.core.fields import Input, Number, Text
from bie.core.image import Image
from bie.core.linear import Linearized
from bie.core.node import Node
from bie.core.values import Quantity
from bie.nodes.imaging import drawn
from bie.nodes.measures import Area
from bie_support.bootstrap import with_error
from bie_support.ellipses import Ellipse
from bie_support.values import Comparison, Hull, HullPolygons
from bie_support.vectors import SupportVector


def _polygons(hull: Hull, margin: float) -> Polygons:
    if (vector := hull.estimate.vector) is None:
        raise BieError("The intersection is empty, so it has no outline. Use another estimator.")
    if margin:
        # More angles, or a sharp corner would move out by far more than the margin.
        angles = np.concatenate([vector.angles, np.arange(0.0, 360, 10)])
        vector = SupportVector.of(angles, vector.at(angles))
        vector = replace(vector, local=vector.local + margin)
    corners = vector.outline
    return Polygons.of([np.resize(corners, (max(len(corners), 3), 2))], hull.lines.unit)


class HullOutline(Node, id="support.outline"):
    """The polygon that an estimate's lines enclose, as an ordinary outline.

    Wire it to a Spline's start to begin a fit from it.
    """

    hull = Input(Hull, gradient=False, doc="The estimate.")
    margin = Number(0.0, min=0, unit="length", doc="How far to move every side outward.")
    output = HullPolygons

    @staticmethod
    def evaluate(hull: Hull, margin: float) -> HullPolygons:
        own = _polygons(hull, margin)
        return HullPolygons(own.data, own.layout, own.unit, None if margin else hull.lines)


class HullArea(Node, id="support.area"):
    """The area of a Hull Outline, with its error and a 95% interval for the true area.

    An outline with a margin estimates nothing, so its area has neither.
    """

    curves = Input(HullPolygons, doc="A Hull Outline.")
    output = Quantity

    @staticmethod
    def evaluate(curves: HullPolygons) -> Linearized[Quantity]:
        area = Area.evaluate(curves, "holes")
        if curves.lines is None:
            return area
        bounded = with_error(area.value, area.value.unit, curves.lines.intervals.area)
        return Linearized(bounded, **area.partials)


def _margin(hull: Hull, like: Image) -> float:
    lines = hull.lines
    return like.grid.pixel if lines.sigma is None else 3 * float(np.median(lines.sigma[lines.seen]))


class HullMask(Node, id="support.mask"):
    """An image that is 1 wherever the object may be, and 0 elsewhere.

    Multiply a Pixel Image by it to confine a reconstruction to the hull.
    """

    hull = Input(Hull, gradient=False, doc="The estimate.")
    like = Input(Image, gradient=False, doc="The image whose grid to use.")
    margin = Number(
        auto=_margin, min=0, unit="length", doc="Room around the hull. Else 3 sigma, or a pixel."
    )
    output = Image

    @staticmethod
    def evaluate(hull: Hull, like: Image, margin: float) -> Image:
        covered = drawn(_polygons(hull, margin), 1.0, like.grid, 0)[0]
        return Image((covered > 1e-9).astype(float), like.grid)


def _ellipse(hull: Hull) -> Ellipse:
    if hull.estimate.ellipse is None:
        raise BieError("Wire 'hull' to a Closest Ellipse or a Joint Ellipse, or set 'value'.")
    return hull.estimate.ellipse


class EllipseNumber(Node):
    hull = Input(Hull, gradient=False, unless=("value",), doc="An estimate that has an ellipse.")
    output = float

    @staticmethod
    def evaluate(hull: Hull | None, value: float) -> float:
        return value


class Eccentricity(EllipseNumber, id="support.eccentricity"):
    """An eccentricity for ESIC: the one that you give, else a fitted ellipse's."""

    value = Number(
        auto=lambda hull: _ellipse(hull).eccentricity, min=0, max=1, doc="0 is a circle."
    )


class Orientation(EllipseNumber, id="support.orientation"):
    """An orientation for ESIC: the one that you give, else a fitted ellipse's."""

    value = Number(
        auto=lambda hull: _ellipse(hull).orientation,
        unit="degrees",
        doc="Of the long axis, counter-clockwise from x.",
    )


class CompareHulls(Node, id="support.compare"):
    """Estimates from the same lines, side by side.

    The results folder gains support.csv, with a row for each line and a column for each
    estimate; hulls.csv, with their outlines; and band.csv, with the true outline's 95% band.
    """

    hulls = Input(Hull, gradient=False, many=True, doc="The estimates, in the columns' order.")
    label = Text(doc="Goes before the title of each drawing.")
    output = Comparison

    @staticmethod
    def evaluate(hulls: Sequence[Hull], label: str | None) -> Comparison:
        first = hulls[0].lines
        for lines in (hull.lines for hull in hulls):
            if not np.array_equal([lines.angles, lines.h], [first.angles, first.h], equal_nan=True):
                raise BieError("The estimates come from different lines. Compare each set apart.")
        return Comparison(hulls, label or "")
