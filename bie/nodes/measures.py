"""Quantities measured on a model. Results report each under its node's name."""

import numpy as np

from bie.core.curves import Curves
from bie.core.errors import BieError
from bie.core.fields import Choice, Count, Input
from bie.core.linear import Linear, Linearized, matrix, row
from bie.core.node import Node
from bie.core.values import Quantity
from bie.numerics import bezier, gauges, nearest, polygon
from bie.numerics.arrays import Array


class OutlineMeasure(Node):
    curves = Input(Curves, doc="The outlines.")
    output = Quantity


def outline_setting(doc: str = "Only this outline, counting from 0 as outlines.csv does.") -> Count:
    return Count(min=0, doc=doc)


class Area(OutlineMeasure, id="measure.area"):
    """The area inside the outlines, net of holes."""

    nested = Choice("holes", "regions", doc="With regions, it is the outermost outlines' area.")
    outline = outline_setting()

    @staticmethod
    def evaluate(curves: Curves, nested: str, outline: int | None = None) -> Linearized[Quantity]:
        curves, picking = curves.picked(outline)
        layout, polygons = curves.layout, curves.polygons
        counted = polygons.orientations
        if nested == "regions":
            counted = counted * (polygon.nesting(polygons.data, polygons.layout.offsets)[1] == 0)
        points = curves.data - curves.data.mean(axis=0)
        gradient = bezier.area_gradient(points, layout.degree, np.array(layout.patches))
        gradient *= layout.per_point(counted)[:, None]
        area = Quantity(np.sum(gradient * points) / 2, curves.unit and f"{curves.unit}²")
        return Linearized(area, curves=picking.then(row(lambda: gradient)))


class Volume(OutlineMeasure, id="measure.volume"):
    """The volume swept by the outlines, net of holes, as they turn about x = 0.

    They must lie right of that axis, as a Half Section does.
    """

    @staticmethod
    def evaluate(curves: Curves) -> Linearized[Quantity]:
        polygons, sampling = curves.sampled()
        points, layout = polygons.data, polygons.layout
        if points[:, 0].min() < -0.01 * points[:, 0].max():
            raise BieError("The outlines cross the axis. Take their Half Section first.")
        turns = 2 * np.pi * layout.per_point(polygons.orientations)
        swept, gradient = gauges.first_moment(points, *layout.neighbours, turns)
        volume = Quantity(swept, curves.unit and f"{curves.unit}³")
        return Linearized(volume, curves=sampling.then(row(lambda: gradient)))


class Perimeter(OutlineMeasure, id="measure.perimeter"):
    """The length of all the outlines."""

    outline = outline_setting()

    @staticmethod
    def evaluate(curves: Curves, outline: int | None = None) -> Linearized[Quantity]:
        chosen, picking = curves.picked(outline)
        polygons, sampling = chosen.sampled()
        before, after = polygons.layout.neighbours
        lengths = polygons.edge_lengths
        tangents = (polygons.data[after] - polygons.data) / (lengths[:, None] + 1e-100)
        return Linearized(
            Quantity(lengths.sum(), curves.unit),
            curves=picking.then(sampling).then(row(lambda: tangents[before] - tangents)),
        )


def distances(curves: Curves, reference: Curves) -> tuple[Array, Linear]:
    """How far points of the curves lie from the reference, scaled so that the norm is their RMS."""
    (polygons, sampling), other = curves.sampled(), reference.polygons
    ends = other.data[other.layout.neighbours[1]]
    gaps, directions = nearest.offsets(polygons.data, other.data, ends)
    scale, columns = len(gaps) ** -0.5, np.arange(directions.size)
    slopes = matrix(lambda: bezier.rows_matrix(scale * directions, columns, directions.size))
    return scale * gaps, sampling.then(slopes)


class Distance(OutlineMeasure, id="measure.distance"):
    """The RMS distance of outlines from a reference, such as the truth of a simulation."""

    reference = Input(Curves, gradient=False, doc="The outlines to compare with.")

    @staticmethod
    def evaluate(curves: Curves, reference: Curves) -> Linearized[Quantity]:
        gaps, by_curves = distances(curves, reference)
        rms = float(np.linalg.norm(gaps))
        return Linearized(
            Quantity(rms, curves.unit), curves=by_curves.then(row(lambda: gaps / (rms or 1.0)))
        )
