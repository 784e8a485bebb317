"""Likelihoods Φ: how badly a prediction fits data. Pixels that are NaN in the data are left out."""

from functools import lru_cache, partial
from math import lgamma, log, pi, sqrt

import numpy as np

from bie.core.cost import Comparison, Cost
from bie.core.errors import BieError
from bie.core.fields import Input, Number, Param
from bie.core.image import Image
from bie.core.linear import Linear, Linearized, column, diagonal, row
from bie.nodes.costs import CostNode
from bie.numerics import deviance, elementwise
from bie.numerics.arrays import Array


class Likelihood(CostNode):
    prediction = Input(Image, doc="The model's image.")
    data = Input(Image, gradient=False, doc="The measured image. Use a Mask to leave parts out.")


def _misfit_param() -> Param:
    return Param(
        auto=lambda: 1.0,
        positive=True,
        role="misfit",
        doc="Widens the noise's variance. A fit that chooses a prior's weight raises it where the "
        "model plainly does not fit, so that the outline does not chase the misfit.",
    )


def _noise(data: Image, sigma_image: Image | None = None) -> float:
    if sigma_image is not None:
        return 1.0
    if not data.noise:
        raise BieError("The data are flat, so their noise cannot be estimated. Set sigma.")
    return data.noise


@lru_cache(maxsize=6)
def _precisions(data: Image, sigmas: Image | None = None) -> tuple[Array, int, float]:
    """Each pixel's weight; how many have any; and the sum of their log σ."""
    weights, spread = np.ones(data.grid.shape) if data.counts is None else data.counts, 0.0
    if sigmas is not None:
        data.grid.require_same(sigmas.grid)
        own = np.where(sigmas.filled > 0, sigmas.filled, np.inf)
        weights = weights / own**2
        spread = float(np.log(own[weights > 0]).sum())
    return weights, int(np.count_nonzero(weights)), spread


def _finite(energy: float) -> float:
    if not np.isfinite(energy):
        raise BieError("The prediction has NaN or infinite pixels where there are data.")
    return energy


def _with_noise_slopes(
    result: Linearized[Cost], by_log_variance: float, count: int, **settings: tuple[float, int]
) -> Linearized[Cost]:
    """Add the derivatives by settings that each scale the variance by a power of their value."""

    def each(factor: float) -> dict[str, Linear]:
        return {
            name: column(partial(float, factor * power / value))
            for name, (value, power) in settings.items()
        }

    result.partials.update(each(by_log_variance))
    return result.with_curvature(**each(sqrt(count / 2)))


class GaussianLikelihood(Likelihood, id="likelihood.gaussian", symbol="Φ"):
    """Gaussian noise: Φ = ½ Σ (prediction − data)² / σ²."""

    sigma_image = Input(
        Image, gradient=False, optional=True, doc="Each pixel's own σ. Where not above 0, no data."
    )
    sigma = Param(
        auto=_noise,
        positive=True,
        unit="level",
        role="noise",
        doc="The noise in one pixel, or a factor on the sigma image. Else estimated from the "
        "data's finest detail.",
    )
    misfit = _misfit_param()

    @staticmethod
    def evaluate(
        prediction: Image, data: Image, sigma_image: Image | None, sigma: float, misfit: float
    ) -> Linearized[Cost]:
        prediction.grid.require_same(data.grid)
        variance, count, spread, weights = misfit * sigma**2, data.data.size, 0.0, None
        if data.counts is not None or sigma_image is not None:
            weights, count, spread = _precisions(data, sigma_image)
        squares, slope = deviance.gaussian(prediction.data, data.data, 1 / variance, weights)

        def sigmas() -> Array | float:
            if sigma_image is None:
                return sigma
            own = sigma * sigma_image.filled
            own[own <= 0] = np.inf
            return own

        comparison = Comparison(data, prediction, sigmas, squares * misfit, count, misfit)
        cost = Cost(
            _finite(squares / 2), count * log(2 * pi * variance) / 2 + spread, (comparison,)
        )
        result = Linearized(cost, prediction=row(slope))
        result.with_curvature(
            prediction=diagonal(lambda: np.sqrt((1 if weights is None else weights) / variance))
        )
        return _with_noise_slopes(
            result, (count - squares) / 2, count, sigma=(sigma, 2), misfit=(misfit, 1)
        )


class RobustLikelihood(Likelihood, id="likelihood.robust", symbol="Φ"):
    """Noise with outliers, such as hot pixels: Student's t, Φ = ½ (ν + 1) Σ log(1 + r² / ν σ²)."""

    sigma = Param(
        auto=lambda data: _noise(data),
        positive=True,
        unit="level",
        role="noise",
        doc="The noise in an ordinary pixel. Else estimated from the data's finest detail.",
    )
    nu = Number(4.0, positive=True, doc="Degrees of freedom. The fewer, the less outliers count.")
    misfit = _misfit_param()

    @staticmethod
    def evaluate(
        prediction: Image, data: Image, sigma: float, nu: float, misfit: float
    ) -> Linearized[Cost]:
        prediction.grid.require_same(data.grid)
        (weights, count, _), variance = _precisions(data), misfit * sigma**2
        energy, trusted, trust = deviance.student(prediction.data, data.data, variance, nu, weights)
        per_pixel = log(nu * pi * variance) / 2 + lgamma(nu / 2) - lgamma((nu + 1) / 2)

        def drawn(random: np.random.Generator) -> Array:
            return prediction.data + sigma * random.standard_t(nu, data.grid.shape)

        comparison = Comparison(
            data, prediction, lambda: sigma, trusted * misfit, count, misfit, trust, drawn
        )

        def slope() -> Array:
            return np.where(weights > 0, trust * (prediction.data - data.data) / variance, 0.0)

        result = Linearized(
            Cost(_finite(energy), count * per_pixel, (comparison,)), prediction=row(slope)
        ).with_curvature(prediction=diagonal(lambda: np.sqrt(trust / variance)))
        return _with_noise_slopes(
            result, (count - trusted) / 2, count, sigma=(sigma, 2), misfit=(misfit, 1)
        )


@lru_cache(maxsize=6)
def _counts(data: Image, gain: float, read_noise: float) -> Array:
    if not read_noise and data.filled.min() < 0:
        raise BieError(
            f"The data go down to {data.filled.min():g}, and counts cannot be negative. If a "
            "dark level was subtracted, set read_noise."
        )
    return np.maximum(data.filled / gain + (read_noise / gain) ** 2, 0)


class PoissonLikelihood(Likelihood, id="likelihood.poisson", symbol="Φ"):
    """Counting noise: Φ = Σ μ − n + n log(n / μ), for n counts where μ are predicted.

    Read noise adds its variance to both n and μ, which gives the right mean and variance. Below
    μ = 0.001 the cost goes on as a parabola, so a fit is led back to positive counts.
    """

    gain = Number(1.0, positive=True, unit="level", doc="What one count adds to a pixel's value.")
    read_noise = Number(0.0, min=0, unit="level", doc="The σ of added Gaussian noise.")
    misfit = _misfit_param()

    @staticmethod
    def evaluate(
        prediction: Image, data: Image, gain: float, read_noise: float, misfit: float
    ) -> Linearized[Cost]:
        prediction.grid.require_same(data.grid)
        (weights, measured, _), counts = _precisions(data), _counts(data, gain, read_noise)
        shift = (read_noise / gain) ** 2
        cost, chi2, telling, slope = deviance.poisson(
            elementwise.affine(prediction.data, 1 / gain, shift), counts, weights
        )
        energy = _finite(cost / misfit)

        def expected() -> Array:
            return np.where(weights > 0, prediction.data / gain + shift, 1.0)

        def sigmas() -> Array:
            return gain * np.sqrt(np.maximum(expected(), deviance.FEWEST_COUNTS))

        def root() -> Array:
            means, least = expected(), deviance.FEWEST_COUNTS
            with np.errstate(divide="ignore"):
                curvature = np.where(means < least, np.maximum(counts, least) / least**2, 1 / means)
            return np.asarray(np.sqrt(weights * curvature / misfit) / gain)

        def drawn(random: np.random.Generator) -> Array:
            photons = random.poisson(np.maximum(expected() - shift, 0))
            return random.normal(gain * photons, read_noise)

        comparison = Comparison(data, prediction, sigmas, chi2, telling or 1, misfit, drawn=drawn)
        result = Linearized(
            Cost(energy, measured * log(misfit) / 2, (comparison,)),
            prediction=row(lambda: slope / (gain * misfit)),
        ).with_curvature(prediction=diagonal(root))
        return _with_noise_slopes(result, measured / 2 - energy, measured, misfit=(misfit, 1))
