"""Blurs beyond one Gaussian. For all of them the frame's edge acts as a mirror."""

from functools import partial, reduce

import numpy as np

from bie.core.array_settings import Coefficients, Numbers
from bie.core.errors import BieError
from bie.core.fields import Input, Param
from bie.core.image import Grid, Image
from bie.core.linear import (
    Linear,
    Linearized,
    column,
    diagonal,
    each_image,
    identity,
    matrix,
    row,
    stacked,
)
from bie.core.node import Node
from bie.core.view import Beam
from bie.nodes.imaging import blurred
from bie.nodes.veil import Surroundings
from bie.numerics import halo
from bie.numerics.arrays import Array
from bie.numerics.elementwise import add_scaled
from bie.numerics.field import interpolation

_MOST_GAUSSIANS = 32


class SourceBlur(Node, id="radiography.source", title="Source Blur"):
    """The blur from a Gaussian source: σ = size · (magnification − 1)."""

    image = Input(Image, doc="The image from a point source.")
    beam = Input(Beam, doc="For its magnification.")
    size = Param(0.0, min=0, unit="length", doc="The source's standard deviation.")
    output = Image

    @staticmethod
    def evaluate(image: Image, beam: Beam, size: float) -> Linearized[Image]:
        lever = beam.magnification - 1
        smooth, by_image, by_sigma = blurred(image.data, image.grid, size * lever)
        return Linearized(
            image.like(smooth),
            image=by_image,
            beam=matrix(lambda: np.array([[size, 0.0]])).then(by_sigma),
            size=diagonal(lambda: lever).then(by_sigma),
        )


class GaussianSum(Node, id="imaging.gaussians", title="Sum of Gaussians"):
    """A blur with a sharp core and wide skirts: a sum of Gaussians that keeps the total."""

    image = Input(Image, doc="The sharp image.")
    sigmas = Coefficients(
        auto=lambda image: Numbers(image.grid.pixel * np.array([0.7, 3.0])),
        doc="Each one's standard deviation, as a length, such as 0.7,3.",
    )
    shares = Coefficients(
        auto=lambda sigmas: Numbers(np.full(max(sigmas.data.size - 1, 1), 0.1)),
        doc="The share of each but the first, which has the rest.",
    )
    output = Image

    @staticmethod
    def evaluate(image: Image, sigmas: Numbers, shares: Numbers) -> Linearized[Image]:
        if not shares.data.size + 1 == sigmas.data.size <= _MOST_GAUSSIANS:
            raise BieError(f"Give 2 to {_MOST_GAUSSIANS} sigmas, and one share fewer.")
        weights, widths = np.r_[1 - shares.data.sum(), shares.data.ravel()], sigmas.data.ravel()
        images, blurs, slopes = zip(
            *(blurred(image.data, image.grid, abs(float(own))) for own in widths), strict=True
        )
        scaled = [diagonal(own.item).then(blur) for own, blur in zip(weights, blurs, strict=True)]
        moves = (weights * np.sign(widths)).reshape(-1, 1, 1)
        return Linearized(
            image.like(np.tensordot(weights, images, 1)),
            image=reduce(Linear.plus, scaled),
            sigmas=stacked([partial(s.push, m) for s, m in zip(slopes, moves, strict=True)]),
            shares=stacked([partial(np.subtract, own, images[0]) for own in images[1:]]),
        )


def _weights(kernel: Image, grid: Grid) -> Array:
    """A kernel that sums to one, moved onto whole offsets of a grid that may be binned."""
    whole, own = grid.unbinned or grid, kernel.grid.unbinned or kernel.grid
    masses = kernel.filled * (1 if kernel.counts is None else kernel.counts)
    if not masses.sum() > 0:
        raise BieError("The kernel must sum to more than 0.")
    spreads = []
    for fractions, size in zip(kernel.grid.fractions(), own.shape, strict=True):
        offsets = (fractions - 0.5) * size * whole.pixel / grid.pixel
        reach = int(np.ceil(np.abs(offsets).max() - 1e-9))
        spreads.append(interpolation(offsets + reach, 2 * reach + 1))
    return np.asarray(spreads[0].T @ masses @ spreads[1] / masses.sum())


class KernelBlur(Node, id="imaging.kernel"):
    """A blur by a measured point spread function, scaled to keep the total."""

    image = Input(Image, doc="The sharp image.")
    kernel = Input(Image, gradient=False, doc="The image of a point, centred, in the same pixels.")
    output = Image

    @staticmethod
    def evaluate(image: Image, kernel: Image) -> Linearized[Image]:
        grid, weights = image.grid, _weights(kernel, image.grid)
        blur = halo.Kernel(grid.shape, weights)
        linear = each_image(grid.shape, blur.applied, blur.transposed)
        # The Gaussian that lets as much noise through holds an edge about as firmly.
        sigma = grid.pixel * np.sqrt(max(1 / np.sum(weights**2) - 1, 0) / (4 * np.pi))
        linear.sketch = blurred(image.data, grid, float(sigma))[1]
        return Linearized(image.like(blur.applied(image.data)), image=linear)


def _mixed(arrays: Array) -> Linear:
    """From a weight for each array to their sum."""
    flat = arrays.reshape(len(arrays), -1)
    return Linear(lambda batch: batch @ flat, lambda batch: batch @ flat.T)


def _first_sigmas(image: Image, start: Image | None) -> Numbers:
    found = start.sigmas if isinstance(start, Surroundings) else ()
    return Numbers(np.array(found or [image.grid.pixel * max(*image.grid.shape, 96) / 12]))


class Scatter(Node, id="radiography.scatter"):
    """Radiation that arrives far from its ray: a wide halo of the image, and a smooth field.

    The halo is a sum of Gaussians that each take a share of the image, worked out on at most 128
    pixels a side. Left automatic, the shares are found by the fit.
    """

    image = Input(Image, doc="The direct radiation.")
    field = Input(Image, optional=True, doc="Smooth scatter from elsewhere, such as the room.")
    start = Input(Image, gradient=False, optional=True, doc="A Veil, for the widths that it saw.")
    sigmas = Coefficients(auto=_first_sigmas, min=0, doc="As lengths. Else a twelfth of the frame.")
    shares = Coefficients(
        auto=lambda sigmas: Numbers(np.zeros(sigmas.data.size)),
        min=0,
        role="field",
        doc="Each one's.",
    )
    stretch = Param(1.0, positive=True, doc="A factor on every sigma, for a fit to vary.")
    output = Image

    @staticmethod
    def evaluate(
        image: Image,
        field: Image | None,
        start: Image | None,
        sigmas: Numbers,
        shares: Numbers,
        stretch: float,
    ) -> Linearized[Image]:
        grid, direct = image.grid, image.data
        widths, own = stretch * sigmas.data.ravel(), shares.data.ravel()
        if len(own) != len(widths) or len(own) > _MOST_GAUSSIANS or own.sum() >= 1:
            raise BieError(f"Give up to {_MOST_GAUSSIANS} sigmas, with shares that sum to under 1.")
        wide = halo.Halo(grid.shape, grid.spacing)
        each, cosines, kept = wide.gains(widths), wide.cosines(direct), 1 - own.sum()
        gains = np.tensordot(own, each, 1)
        seen = add_scaled(wide.image(gains * cosines), kept, direct)

        def push(change: Array) -> Array:
            return add_scaled(wide.image(gains * wide.cosines(change)), kept, change)

        def pull(slope: Array) -> Array:
            spread = wide.cosines_transposed(gains * wide.image_transposed(slope))
            return add_scaled(spread, kept, slope)

        by_image = each_image(grid.shape, push, pull)
        by_image.sketch = identity
        by_cosines = each_image(
            (-1,),
            lambda change: wide.image(change.reshape(gains.shape)),
            lambda slope: wide.image_transposed(slope.reshape(grid.shape)),
        )
        taken_away = row(lambda: np.full(len(own), -1.0)).then(column(lambda: direct))
        rates = -stretch * (own * widths)[:, None, None] * wide.squares
        by_sigmas = _mixed(rates * each * cosines).then(by_cosines)
        partials = {
            "image": by_image,
            "shares": _mixed(each * cosines).then(by_cosines).plus(taken_away),
            "sigmas": by_sigmas,
            "stretch": column(lambda: sigmas.data / stretch).then(by_sigmas),
        }
        if field is not None:
            grid.require_same(field.grid)
            seen, partials["field"] = seen + field.data, identity
        return Linearized(image.like(seen), **partials)
