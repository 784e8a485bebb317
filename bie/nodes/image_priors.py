"""Priors Π on images, from the differences between neighbouring pixels."""

from functools import lru_cache
from math import sqrt

import numpy as np
from scipy import sparse

from bie.core.cost import Cost
from bie.core.fields import Input
from bie.core.image import Image
from bie.core.linear import Linear, Linearized, column, diagonal, matrix, row
from bie.nodes.costs import CostNode, weight_param
from bie.numerics.arrays import Array

_ROUNDING = 0.05
"""The cost of a step below which total variation is a parabola, so that it has a derivative."""


@lru_cache(maxsize=4)
def _differences(shape: tuple[int, int]) -> Linear:
    """Each pixel's step to the next row, then each one's to the next column; 0 at the frame."""
    rows, columns = (
        sparse.eye_array(n, k=1) - sparse.diags_array(1.0 * (np.arange(n) < n - 1)) for n in shape
    )
    parts = [
        sparse.kron(rows, sparse.eye_array(shape[1])),
        sparse.kron(sparse.eye_array(shape[0]), columns),
    ]
    both = sparse.vstack(parts, format="csr")
    return matrix(lambda: both)


def _steps(image: Image) -> Array:
    return np.asarray(_differences(image.grid.shape).push(image.data.reshape(1, -1))).reshape(2, -1)


def _first_weight(image: Image, power: int) -> float:
    step = float(np.abs(_steps(image)).mean()) or 0.01 * abs(float(image.data.mean()))
    return step**-power if step else 1e-30


class SmoothnessPrior(CostNode, id="prior.smoothness", symbol="Π"):
    """Smooth images: Π = ½ weight · Σ |step to the next pixel|²."""

    image = Input(Image, doc="A field or a pixel image.")
    weight = weight_param(lambda image: _first_weight(image, 2))

    @staticmethod
    def evaluate(image: Image, weight: float) -> Linearized[Cost]:
        steps, differences = _steps(image), _differences(image.grid.shape)
        squares = float(np.sum(steps**2))
        return Linearized(
            Cost(weight * squares / 2, unconstrained=1, roughness=squares, is_on_image=True),
            image=differences.then(row(lambda: weight * steps)),
            weight=column(lambda: squares / 2),
        ).with_curvature(image=differences.then(diagonal(lambda: sqrt(weight))))


class TotalVariationPrior(
    CostNode, id="prior.variation", title="Total Variation Prior", symbol="Π"
):
    """Images that are flat between sharp edges: Π = weight · Σ |step to the next pixel|.

    Steps that cost less than 0.05 are rounded off to a parabola.
    """

    image = Input(Image, doc="A field or a pixel image.")
    weight = weight_param(lambda image: _first_weight(image, 1))

    @staticmethod
    def evaluate(image: Image, weight: float) -> Linearized[Cost]:
        steps, differences = _steps(image), _differences(image.grid.shape)
        squares = np.einsum("ki,ki->i", steps, steps)
        costs = np.sqrt(weight**2 * squares + _ROUNDING**2)
        return Linearized(
            Cost(
                float(np.sum(costs - _ROUNDING)),
                unconstrained=1,
                roughness=float(np.sqrt(squares).sum()),
                is_on_image=True,
            ),
            image=differences.then(row(lambda: weight**2 * steps / costs)),
            weight=column(lambda: np.sum(weight * squares / costs)),
        ).with_curvature(
            image=differences.then(diagonal(lambda: np.tile(weight / np.sqrt(costs), 2)))
        )
