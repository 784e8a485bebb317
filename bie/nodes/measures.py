"""Quantities measured on a model. Results report each under its node's name."""

import numpy as np

from bie.core.curves import Curves
from bie.core.fields import Input
from bie.core.linear import Linearized, row
from bie.core.node import Node
from bie.core.values import Quantity
from bie.numerics import bezier


class Area(Node, id="measure.area"):
    """The area inside the outlines, net of holes."""

    curves = Input(Curves, doc="The outlines.")
    output = Quantity

    @staticmethod
    def evaluate(curves: Curves) -> Linearized[Quantity]:
        layout = curves.layout
        points = curves.data - curves.data.mean(axis=0)
        gradient = bezier.area_gradient(points, layout.degree, np.array(layout.patches))
        gradient *= layout.per_point(curves.polygons.orientations)[:, None]
        area = Quantity(np.sum(gradient * points) / 2, curves.unit and f"{curves.unit}²")
        return Linearized(area, curves=row(lambda: gradient))
