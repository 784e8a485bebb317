"""From line integrals to what a minus-logged detector reads."""

import numpy as np

from bie.core.array_settings import Coefficients, Numbers
from bie.core.curves import Traced
from bie.core.errors import BieError
from bie.core.fields import Count, Input, Param
from bie.core.image import Image
from bie.core.linear import Linear, Linearized, column, diagonal, once
from bie.core.node import Node
from bie.nodes.imaging import blur_map
from bie.numerics import blur, response
from bie.numerics.arrays import Array


def blurred_views(views: Array, sigma: float, width: float) -> tuple[Array, Linear, Linear]:
    """A blur along each view of bins so wide, with its derivatives by the views and by sigma."""
    if sigma / width > 10 * views.shape[1]:
        raise BieError(f"A blur of {sigma / width:g} bins is far wider than the detector.")
    (weights, slopes), none = blur.gaussian_taps(sigma / width), np.ones(1)
    by_sigma = column(lambda: blur.convolve(views, none, slopes) / width)
    return blur.convolve(views, none, weights), blur_map(views.shape, none, weights), by_sigma


class ScanResponse(Node, id="tomography.response"):
    """What a minus-logged detector reads behind one material: air + gain · (p − hardening · p²).

    p is the attenuation times the path. Each view's gain is 1 plus a sum of cosines over the
    views. What you leave automatic is found by the fit.
    """

    path = Input(Image, doc="The length of each ray in the material.")
    start = Input(Traced, gradient=False, optional=True, doc="For a first guess at attenuation.")
    attenuation = Param(
        auto=lambda start: start.density if start else 1.0,
        unit="per length",
        role="level",
        doc="Of a thin layer.",
    )
    hardening = Param(auto=lambda: 0.0, role="level", doc="0 for a beam of one energy.")
    air = Param(auto=lambda: 0.0, unit="level", role="level", doc="What an empty ray reads.")
    waves = Count(
        auto=lambda path: response.drift_count(len(path.data)),
        min=1,
        max=1000,
        restarts=True,
        doc="Cosines in the gain. With one fewer than the views, each view has a gain of its own.",
    )
    drift = Coefficients(
        auto=lambda waves: Numbers(np.zeros(waves)), role="level", doc="Each cosine's amplitude."
    )
    output = Image

    @staticmethod
    def evaluate(
        path: Image,
        start: Traced | None,
        attenuation: float,
        hardening: float,
        air: float,
        waves: int,
        drift: Numbers,
    ) -> Linearized[Image]:
        depth = attenuation * path.data
        basis = response.drift_basis(len(depth), drift.data.size)
        gains, hardened = 1 + (drift.data.ravel() @ basis)[:, None], depth * (1 - hardening * depth)
        slope = once(lambda: gains * (1 - 2 * hardening * depth))
        by_drift = Linear(
            lambda batch: ((batch @ basis)[:, :, None] * hardened).reshape(len(batch), -1),
            lambda batch: np.sum(batch.reshape(-1, *depth.shape) * hardened, axis=2) @ basis.T,
        )
        return Linearized(
            path.like(air + gains * hardened),
            path=diagonal(lambda: attenuation * slope()),
            attenuation=column(lambda: path.data * slope()),
            hardening=column(lambda: -gains * depth**2),
            air=column(lambda: np.ones(depth.size)),
            drift=by_drift,
        )


class DetectorBlur(Node, id="tomography.blur"):
    """A Gaussian blur along the detector. If you leave sigma automatic, the fit finds it."""

    sinogram = Input(Image, doc="The sharp views.")
    sigma = Param(
        auto=lambda sinogram: 0.5 * sinogram.grid.spacing[0],
        min=0,
        unit="length",
        role="blur",
        doc="The standard deviation, at the detector.",
    )
    output = Image

    @staticmethod
    def evaluate(sinogram: Image, sigma: float) -> Linearized[Image]:
        smooth, smoother, by_sigma = blurred_views(sinogram.data, sigma, sinogram.grid.spacing[0])
        return Linearized(sinogram.like(smooth), sinogram=smoother, sigma=by_sigma)
