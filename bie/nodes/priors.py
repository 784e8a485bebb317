"""Priors Π on outlines and numbers."""

from math import log, pi, sqrt

import numpy as np

from bie.core.cost import Cost
from bie.core.curves import Curves
from bie.core.fields import Input, Param
from bie.core.linear import Linear, Linearized, column, diagonal, matrix, row
from bie.nodes.costs import CostNode, weight_param
from bie.nodes.measures import Area, Perimeter, distances
from bie.numerics import bezier
from bie.numerics.bending import Curvature, Unevenness, Variation

_LEAST_ROUGHNESS = 1e-3
"""Keeps the evidence's weight finite for a perfect circle, as if it were a little out of round."""


class OutlinePrior(CostNode):
    curves = Input(Curves, doc="The outlines.")


def _curvature(curves: Curves, samples: int) -> tuple[Curvature, Linear]:
    polygons, sampling = curves.sampled(samples)
    return Curvature(polygons.data, polygons.layout.offsets, polygons.layout.corner_mask), sampling


class CurvaturePrior(OutlinePrior, id="prior.curvature", symbol="Π"):
    """Smooth outlines: Π = ½ weight · L ∮ (κ − mean κ)² ds, summed over outlines of length L.

    It is zero for a circle, and the same at any size, in any unit and with any number of points.
    Turning at a marked corner is free.
    """

    weight = weight_param()

    @staticmethod
    def evaluate(curves: Curves, weight: float) -> Linearized[Cost]:
        layout = curves.layout
        curvature, sampling = _curvature(curves, layout.degree)
        uneven = Unevenness(curvature)
        squares = float(np.sum(uneven.residuals**2))
        # Place and size are free, and so is each corner's place along and across the outline.
        free = 3 * len(layout.ids) + 2 * len(layout.corners)
        return Linearized(
            Cost(weight * squares / 2, unconstrained=free, roughness=squares + _LEAST_ROUGHNESS),
            curves=sampling.then(row(lambda: weight * uneven.gradient())),
            weight=column(lambda: squares / 2),
        ).with_curvature(curves=sampling.then(matrix(lambda: uneven.jacobian(sqrt(weight)))))


class KinkyPrior(OutlinePrior, id="prior.kinky", symbol="Π"):
    """Outlines whose curvature changes gradually, except at corners.

    Where they are smooth, Π = ½ weight · (L/2π)³ ∮ (dκ/ds)² ds, which is zero for arcs and lines.
    Each step in curvature, costing u / 2 by that formula, counts as log(1 + u) / 2, so abrupt
    changes are cheap. Marked corners are free, and a fit marks more on a spline where the data
    call for them.
    """

    weight = weight_param()

    @staticmethod
    def evaluate(curves: Curves, weight: float) -> Linearized[Cost]:
        layout = curves.layout
        curvature, sampling = _curvature(curves, 1 if layout.is_spline else layout.degree)
        variation = Variation(curvature)
        residuals = variation.residuals
        trust = 1 / (1 + weight * residuals**2)
        squares = float(trust @ residuals**2)
        # A circle has three freedoms, and so has each arc between corners.
        corners = np.add.reduceat(layout.corner_mask, layout.offsets[:-1])
        cost = Cost(
            float(-np.log(trust).sum() / 2),
            unconstrained=3 * int(np.maximum(corners, 1).sum()),
            roughness=squares + _LEAST_ROUGHNESS,
            allows_corners=True,
        )
        return Linearized(
            cost,
            curves=sampling.then(row(lambda: variation.gradient(weight * trust * residuals))),
            weight=column(lambda: squares / 2),
        ).with_curvature(
            curves=sampling.then(matrix(lambda: variation.jacobian(np.sqrt(weight * trust))))
        )


class LengthPrior(OutlinePrior, id="prior.length", symbol="Π"):
    """Short outlines, as under tension: Π = tension · length. It shrinks them a little."""

    tension = Param(1.0, min=0, unit="per length", doc="The cost of a unit of length.")

    @staticmethod
    def evaluate(curves: Curves, tension: float) -> Linearized[Cost]:
        length = Perimeter.evaluate(curves)
        polygons, sampling = curves.sampled()
        after, lengths = polygons.layout.neighbours[1], polygons.edge_lengths + 1e-100
        normals = (polygons.data[after] - polygons.data)[:, ::-1] * (1, -1)
        normals *= (sqrt(tension) * lengths**-1.5)[:, None]
        ends = np.column_stack([np.arange(len(after)), after])
        root = bezier.point_rows_matrix(np.hstack([-normals, normals]), ends, len(after))
        return Linearized(
            Cost(tension * length.value),
            curves=length.by("curves").then(column(lambda: tension)),
            tension=column(lambda: length.value),
        ).with_curvature(curves=sampling.then(matrix(lambda: root)))


class GaussianPrior(CostNode, id="prior.gaussian", symbol="Π"):
    """What is known of a Parameter or a measure: Π = ½ (value − mean)² / σ²."""

    value = Input(float, doc="The number.")
    mean = Param(0.0, doc="Its expected value.")
    sigma = Param(1.0, positive=True, doc="Its standard deviation.")

    @staticmethod
    def evaluate(value: float, mean: float, sigma: float) -> Linearized[Cost]:
        z = (value - mean) / sigma
        return (
            Linearized(
                Cost(z**2 / 2, log(sigma * sqrt(2 * pi))),
                value=column(lambda: z / sigma),
                mean=column(lambda: -z / sigma),
                sigma=column(lambda: (1 - z**2) / sigma),
            )
            .with_curvature(value=column(lambda: 1 / sigma), mean=column(lambda: -1 / sigma))
            .with_curvature(sigma=column(lambda: sqrt(2) / sigma))
        )


class AreaPrior(OutlinePrior, id="prior.area", symbol="Π"):
    """What is known of the area, net of holes: Π = ½ (area − mean)² / σ²."""

    mean = Param(1.0, unit="area", doc="The expected area.")
    sigma = Param(1.0, positive=True, unit="area", doc="Its standard deviation.")

    @staticmethod
    def evaluate(curves: Curves, mean: float, sigma: float) -> Linearized[Cost]:
        area = Area.evaluate(curves, "holes")
        prior = GaussianPrior.evaluate(area.value, mean, sigma)
        prior.partials["curves"] = area.by("curves").then(prior.by("value"))
        prior.roots[0]["curves"] = area.by("curves").then(prior.roots[0].pop("value"))
        del prior.partials["value"]
        return prior


class DistancePrior(OutlinePrior, id="prior.distance", symbol="Π"):
    """Outlines near a reference, such as a drawing: Π = ½ (RMS distance / σ)²."""

    reference = Input(Curves, gradient=False, doc="The outlines to stay near.")
    sigma = Param(1.0, positive=True, unit="length", doc="The RMS distance that costs ½.")

    @staticmethod
    def evaluate(curves: Curves, reference: Curves, sigma: float) -> Linearized[Cost]:
        gaps, by_curves = distances(curves, reference)
        energy = float(gaps @ gaps) / (2 * sigma**2)
        return Linearized(
            Cost(energy),
            curves=by_curves.then(row(lambda: gaps / sigma**2)),
            sigma=column(lambda: -2 * energy / sigma),
        ).with_curvature(curves=by_curves.then(diagonal(lambda: 1 / sigma)))
