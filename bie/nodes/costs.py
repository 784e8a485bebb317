"""Likelihoods Φ, priors Π and their sum."""

from math import log, pi, sqrt

import numpy as np

from bie.core.cost import Comparison, Cost
from bie.core.curves import Curves
from bie.core.errors import BieError
from bie.core.fields import Input, Param
from bie.core.image import Image
from bie.core.linear import Linearized, column, diagonal, identity, matrix, row
from bie.core.node import Node
from bie.numerics import pixels
from bie.numerics.bending import Bending


class CostNode(Node):
    """A likelihood or a prior. In a script, `a + b` wires both into a `Sum`."""

    output = Cost

    def __add__(self, other: "CostNode") -> "Sum":
        return Sum([self, other])


class Sum(CostNode, id="cost.sum", symbol="Σ"):
    """The sum of likelihoods and priors: the minus log posterior."""

    terms = Input(Cost, many=True, doc="Any number of costs.")

    @staticmethod
    def evaluate(terms: list[Cost]) -> Linearized[Cost]:
        total = Cost(
            sum(term.energy for term in terms),
            sum(term.normaliser for term in terms),
            tuple(comparison for term in terms for comparison in term.comparisons),
        )
        return Linearized(total, terms=[identity] * len(terms))


def _noise(data: Image) -> float:
    if not (sigma := pixels.noise_level(data.data)):
        raise BieError("The data are flat, so their noise cannot be estimated. Set sigma.")
    return sigma


class GaussianLikelihood(CostNode, id="cost.likelihood", symbol="Φ"):
    """How badly a prediction fits data with Gaussian noise: Φ = ½ Σ (prediction − data)² / σ²."""

    prediction = Input(Image, doc="The model's image.")
    data = Input(Image, doc="The measured image. NaN pixels are left out.")
    sigma = Param(
        auto=_noise,
        positive=True,
        unit="level",
        role="noise",
        doc="The noise in one pixel. Else estimated from the data's finest detail.",
    )

    @staticmethod
    def evaluate(prediction: Image, data: Image, sigma: float) -> Linearized[Cost]:
        prediction.grid.require_same(data.grid)
        counts, slope = data.counts, np.empty(data.data.size)
        if counts is None:
            count = slope.size
            chi2 = pixels.misfit(prediction.data.ravel(), data.data.ravel(), sigma**-2, slope)
        else:
            count = int(np.count_nonzero(counts))
            difference = np.where(counts > 0, prediction.data - data.filled, 0).ravel()
            slope = difference * counts.ravel() / sigma**2
            chi2 = pixels.dot(slope, difference)
        if not np.isfinite(chi2):
            raise BieError("The prediction has NaN or infinite pixels. Are its inputs swapped?")
        comparison = Comparison(data, prediction, sigma, chi2, count)
        whiten = diagonal(lambda: (1.0 if counts is None else np.sqrt(counts)) / sigma)
        return (
            Linearized(
                Cost(chi2 / 2, count * log(sigma * sqrt(2 * pi)), (comparison,)),
                prediction=row(lambda: slope),
                data=row(lambda: -slope),
                sigma=column(lambda: (count - chi2) / sigma),
            )
            .with_curvature(prediction=whiten, data=whiten.then(diagonal(lambda: -1.0)))
            .with_curvature(sigma=column(lambda: sqrt(2 * count) / sigma))
        )


class CurvaturePrior(CostNode, id="cost.prior", symbol="Π"):
    """A preference for smooth outlines: Π = ½ weight · L ∮ (κ − mean κ)² ds, summed over outlines.

    It is zero for a circle, and the same at any size, in any unit and with any number of points.
    Turning at a corner is free. If you leave the weight automatic, the fit chooses the one that
    makes the data most probable.
    """

    curves = Input(Curves, doc="The outlines.")
    weight = Param(auto=lambda: 1.0, min=0, role="weight", doc="How much smoothness counts.")

    @staticmethod
    def evaluate(curves: Curves, weight: float) -> Linearized[Cost]:
        polygons, sampling = curves.sampled(curves.layout.degree)
        layout = polygons.layout
        bending = Bending(polygons.data, layout.offsets, layout.corner_mask)
        energy = pixels.dot(bending.residuals, bending.residuals) / 2
        # Place and size are free, and so is each corner's place along and across the outline.
        free = 3 * len(layout.ids) + 2 * len(layout.corners)
        return Linearized(
            Cost(weight * energy, unconstrained=free),
            curves=sampling.then(row(lambda: weight * bending.gradient())),
            weight=column(lambda: energy),
        ).with_curvature(curves=sampling.then(matrix(lambda: sqrt(weight) * bending.jacobian)))
