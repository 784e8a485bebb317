"""Places and sizes, measured on the curves themselves."""

import numpy as np

from bie.core.curves import Curves
from bie.core.errors import BieError
from bie.core.fields import Choice, Number
from bie.core.linear import Linearized, column, row
from bie.core.values import Quantity
from bie.nodes.measures import Area, OutlineMeasure, Perimeter, outline_setting
from bie.numerics import gauges, polygon
from bie.numerics.arrays import Array


def _direction(degrees: float) -> Array:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


class Centroid(OutlineMeasure, id="measure.centroid"):
    """One coordinate of the centre of the area inside the outlines, net of holes."""

    coordinate = Choice("x", "y", doc="Which.")
    outline = outline_setting()

    @staticmethod
    def evaluate(curves: Curves, coordinate: str, outline: int | None) -> Linearized[Quantity]:
        chosen, picking = curves.picked(outline)
        polygons, sampling = chosen.sampled()
        way, layout = (1 if coordinate == "x" else -1), polygons.layout
        signs = way * layout.per_point(polygons.orientations)
        area = Area.evaluate(polygons, "holes")
        moment, gradient = gauges.first_moment(polygons.data[:, ::way], *layout.neighbours, signs)
        centre, by_area = moment / area.value, area.by("curves").pull(np.ones((1, 1)))[0]
        slopes = row(lambda: (gradient[:, ::way].ravel() - centre * by_area) / area.value)
        return Linearized(Quantity(centre, curves.unit), curves=picking.then(sampling).then(slopes))


class Diameter(OutlineMeasure, id="measure.diameter"):
    """That of a circle of the same area, or else between the jaws of a caliper.

    The caliper's largest and smallest are pulled outward by noise if the outline is nearly round.
    """

    kind = Choice("equivalent", "largest", "smallest", doc="Holes count in none of them.")
    angle = Number(unit="degrees", doc="Instead, hold the caliper so that it opens this way.")
    outline = outline_setting()

    @staticmethod
    def evaluate(
        curves: Curves, kind: str, angle: float | None, outline: int | None
    ) -> Linearized[Quantity]:
        if kind == "equivalent" and angle is None:
            area = Area.evaluate(curves, "regions", outline)
            size = float(np.sqrt(4 * area.value / np.pi))
            slopes = area.by("curves").then(column(lambda: size / (2 * area.value)))
            return Linearized(Quantity(size, curves.unit), curves=slopes)
        chosen, picking = curves.picked(outline)
        polygons, sampling = chosen.sampled()
        if angle is not None:
            size, gradient = gauges.extent(polygons.data, _direction(angle))
        else:
            gauge = gauges.greatest_extent if kind == "largest" else gauges.least_extent
            size, gradient = gauge(polygons.data)
        slopes = picking.then(sampling).then(row(lambda: gradient))
        return Linearized(Quantity(size, curves.unit), curves=slopes)


class Roundness(OutlineMeasure, id="measure.roundness"):
    """4π · area / perimeter², which is 1 for a circle and less for all else."""

    outline = outline_setting()

    @staticmethod
    def evaluate(curves: Curves, outline: int | None) -> Linearized[Quantity]:
        area, length = Area.evaluate(curves, "holes", outline), Perimeter.evaluate(curves, outline)
        ratio = 4 * np.pi * area.value / length.value**2
        by_area = area.by("curves").then(column(lambda: ratio / area.value))
        by_length = length.by("curves").then(column(lambda: -2 * ratio / length.value))
        return Linearized(Quantity(ratio), curves=by_area.plus(by_length))


class WallThickness(OutlineMeasure, id="measure.wall"):
    """From the edge of a hole to the nearest other outline, or else along a ray.

    For a tube's section, give the angle 0 and a height y.
    """

    kind = Choice("mean", "least", "greatest", doc="Around the holes.")
    outline = outline_setting("Which outline to measure from, counting from 0. Else every hole.")
    angle = Number(unit="degrees", doc="Instead, the first wall that a ray this way crosses.")
    x = Number(0.0, unit="length", doc="Where the ray begins.")
    y = Number(0.0, unit="length", doc="Where the ray begins.")

    @staticmethod
    def evaluate(
        curves: Curves, kind: str, outline: int | None, angle: float | None, x: float, y: float
    ) -> Linearized[Quantity]:
        polygons, sampling = curves.finely_sampled()
        points, layout = polygons.data, polygons.layout
        if angle is not None:
            signs, origin = layout.per_point(polygons.orientations), np.array([x, y])
            found = gauges.first_wall(
                points, layout.neighbours[1], signs, origin, _direction(angle)
            )
            if found is None:
                raise BieError("The ray crosses no wall. Begin it outside the matter.")
        else:
            layout.require_outline(outline or 0)
            is_hole = polygon.nesting(points, layout.offsets)[1] % 2
            holes = np.flatnonzero(is_hole) if outline is None else np.array([outline])
            if not len(holes) or len(layout.ids) < 2:
                raise BieError("There is no hole. To measure along a ray, set angle, x and y.")
            gaps = gauges.Gaps(points, layout.offsets, holes)
            ends = {"least": gaps.sizes.argmin(), "greatest": gaps.sizes.argmax()}
            found = gaps.at(int(ends[kind])) if kind in ends else gaps.mean()
        size, gradient = found
        return Linearized(Quantity(size, curves.unit), curves=sampling.then(row(lambda: gradient)))
