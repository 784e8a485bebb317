"""Measures of a density."""

import numpy as np

from bie.core.curves import Curves, Polygons
from bie.core.errors import BieError
from bie.core.fields import Input, Param
from bie.core.image import Grid, Image
from bie.core.linear import Linearized, column, row
from bie.core.node import Node
from bie.core.values import Quantity
from bie.nodes.imaging import drawn
from bie.numerics import mass


class Mass(Node, id="measure.mass"):
    """The integral of a density over the solid that outlines sweep as they turn about x = 0.

    What lies left of that axis is not used. With a radiograph's density, which is attenuation per
    length, set `density` to one over the mass attenuation coefficient to get a true mass.
    """

    curves = Input(Curves, optional=True, doc="The outlines. Else the whole of the field.")
    field = Input(Image, optional=True, doc="A factor on the density, by radius and height.")
    density = Param(1.0, doc="Mass per volume.")
    output = Quantity

    @staticmethod
    def evaluate(
        curves: Curves | None, field: Image | None, density: float
    ) -> Linearized[Quantity]:
        if field is None:
            if curves is None:
                raise BieError("Wire 'curves', 'field' or both.")
            field = Image(np.ones((1, 1)), Grid((1, 1), (float(np.ptp(curves.data)) / 100,) * 2))
        (x,), y = field.grid.coordinates()
        is_right = x > -1e-6 * field.grid.pixel
        if not is_right.any() or not np.isfinite(field.data).all():
            raise BieError("The field has pixels with no value, or none right of x = 0.")
        values, rows = field.data[:, is_right], (y[0, 0], field.grid.spacing[1], len(y))
        polygons, sampling = (curves or _frame(field)).sampled()
        layout = polygons.layout
        signs = layout.per_point(polygons.orientations)
        solid = mass.Mass(polygons.data, layout.neighbours[1], signs, x[is_right], *rows)
        weights = solid.by_density()
        total, unused = float(np.sum(weights * values)), int(np.sum(~is_right))
        return Linearized(
            Quantity(density * total),
            curves=sampling.then(row(lambda: density * solid.by_points(values))),
            field=row(lambda: density * np.pad(weights, ((0, 0), (unused, 0)))),
            density=column(lambda: total),
        )


def _frame(field: Image) -> Polygons:
    _, right, bottom, top = field.grid.bounds
    return Polygons.of([np.array([(0, bottom), (right, bottom), (right, top), (0, top)])])


class MeanDensity(Node, id="measure.mean"):
    """The mean of an image inside outlines, each pixel counting as far as they cover it."""

    image = Input(Image, doc="A density, or any image.")
    region = Input(Curves, doc="The outlines.")
    output = Quantity

    @staticmethod
    def evaluate(image: Image, region: Curves) -> Linearized[Quantity]:
        polygons, sampling = region.sampled()
        coverage, partials, _ = drawn(polygons, 1.0, image.grid, 0)
        known = np.isfinite(image.data)
        if not (total := float(np.sum(coverage * known))) > 1e-9:
            raise BieError("The region covers no pixel that has a value.")
        mean = float(np.sum(coverage * image.filled)) / total
        by_coverage = row(lambda: known * (image.filled - mean) / total)
        return Linearized(
            Quantity(mean),
            image=row(lambda: known * coverage / total),
            region=sampling.then(partials["polygons"]).then(by_coverage),
        )
