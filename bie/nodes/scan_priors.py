"""Priors Π on polygons with evenly spaced vertices, which an Outline Search understands."""

from math import sqrt

import numpy as np

from bie.core.cost import Cost
from bie.core.curves import Polygons, Traced
from bie.core.fields import Input, Number, Param
from bie.core.linear import Linear, Linearized, column, matrix, row
from bie.inference import reconstruction
from bie.nodes.costs import CostNode
from bie.numerics.turning import Roundness, Turning


def _penalised(
    cost: Cost, prior: Turning | Roundness, weight: float, /, **others: Linear
) -> Linearized[Cost]:
    slope = row(lambda: weight * prior.gradient())
    root = matrix(lambda: sqrt(weight) * prior.root())
    return Linearized(cost, polygons=slope, **others).with_curvature(polygons=root)


class TurningPrior(CostNode, id="tomography.turning", symbol="Π"):
    """Outlines of arcs, lines and corners, with few hollows, as evenly spaced vertices.

    Π = weight · Σ (|turn| + a little for each change in the turn). All convex outlines turn by
    the same 360°, so corners cost no more than curves, and each outline has its price.
    """

    polygons = Input(Polygons, doc="The outlines.")
    weight = Param(auto=lambda: 2.0, positive=True, role="weight", doc="How much it counts.")

    @staticmethod
    def evaluate(polygons: Polygons, weight: float) -> Linearized[Cost]:
        turning = Turning(polygons.data, *polygons.layout.neighbours)
        cost = reconstruction.TurningCost(
            weight * turning.energy,
            unconstrained=3 * len(polygons.layout.ids),
            roughness=2 * turning.energy,
            weight=weight,
        )
        return _penalised(cost, turning, weight, weight=column(lambda: turning.energy))


class RoundPrior(CostNode, id="tomography.round", symbol="Π"):
    """The largest outline is a circle: Π = ½ (RMS distance from the best circle / σ)²."""

    polygons = Input(Polygons, doc="The outlines.")
    start = Input(Traced, gradient=False, doc="A circle of about the right size.")
    tolerance = Number(2e-4, positive=True, max=0.1, doc="σ as a share of the start's radius.")

    @staticmethod
    def evaluate(polygons: Polygons, start: Traced, tolerance: float) -> Linearized[Cost]:
        largest = int(np.argmax(polygons.radii))
        own = slice(*polygons.layout.offsets[largest : largest + 2])
        roundness = Roundness(polygons.data, own, tolerance * start.radii.max())
        cost = reconstruction.RoundCost(roundness.energy, tolerance=tolerance)
        return _penalised(cost, roundness, 1.0)
