"""The simulated measurement: from outlines to a predicted image."""

import numpy as np

from bie.core.curves import Polygons
from bie.core.errors import BieError
from bie.core.fields import Input, Param
from bie.core.image import Grid, Image
from bie.core.linear import Linear, Linearized, column, diagonal, matrix
from bie.core.node import Node
from bie.numerics import blur, pixels
from bie.numerics.arrays import Array, Matrix
from bie.numerics.raster import Raster


def _blurred(data: Array, grid: Grid, sigma: float) -> tuple[Array, Linear, Linear]:
    """A Gaussian blur, with its derivatives by the image and by sigma."""
    dx, dy = grid.spacing
    if sigma > 10 * max(dy * grid.shape[0], dx * grid.shape[1]):
        raise BieError(f"A blur of {sigma:g} is far wider than the image ({grid}).")
    down, across = blur.gaussian_taps(sigma / dy), blur.gaussian_taps(sigma / dx)

    def apply(batch: Matrix) -> Matrix:
        return blur.convolve_rows(batch, grid.shape, down.weights, across.weights)

    def by_sigma() -> Array:
        slope = blur.convolve(data, down.slopes / dy, across.weights)
        slope += blur.convolve(data, down.weights, across.slopes / dx)
        return slope

    blurred = blur.convolve(data, down.weights, across.weights)
    return blurred, Linear(apply, apply, takes_sparse=True), column(by_sigma)


class Rasterize(Node, id="imaging.rasterize"):
    """The exact fraction of each pixel that lies inside the outlines."""

    polygons = Input(Polygons, doc="The outlines. One inside another is a hole.")
    like = Input(Image, gradient=False, doc="The image whose grid to use.")
    smoothing = Param(
        0.0, min=0, unit="length", role="smoothing", doc="Gaussian smoothing of the model."
    )
    output = Image

    @staticmethod
    def evaluate(polygons: Polygons, like: Image, smoothing: float) -> Linearized[Image]:
        grid, layout = like.grid, polygons.layout
        before, after = layout.neighbours
        raster = Raster(grid.to_pixels(polygons.data), after, grid.shape)
        weights = layout.per_point(-polygons.orientations)  # rows run down, which flips winding
        scale = (1 / grid.spacing[0], -1 / grid.spacing[1])
        coverage = raster.coverage(weights)
        by_points = matrix(lambda: raster.jacobian(weights, before, scale))
        if not smoothing:
            return Linearized(Image(coverage, grid), polygons=by_points)
        smooth, smoother, by_width = _blurred(coverage, grid, smoothing)
        return Linearized(
            Image(smooth, grid), polygons=by_points.then(smoother), smoothing=by_width
        )


def _mean_under(weights: Array, start: Image, otherwise: float) -> float:
    weights = np.clip(weights, 0, 1) * (1 if start.counts is None else start.counts)
    total = weights.sum()
    return float(pixels.dot(weights.ravel(), start.filled.ravel()) / total) if total else otherwise


def _inside(coverage: Image, start: Image | None) -> float:
    if start is None:
        return 1.0
    start.grid.require_same(coverage.grid)
    return _mean_under(coverage.data, start, 1.0)


def _outside(coverage: Image, start: Image | None) -> float:
    if start is None:
        return 0.0
    start.grid.require_same(coverage.grid)
    return _mean_under(1 - coverage.data, start, 0.0)


class Levels(Node, id="imaging.levels"):
    """One value inside the outlines and another outside: outside + (inside − outside) · coverage.

    A level that you leave automatic is found by the fit.
    """

    coverage = Input(Image, doc="1 inside and 0 outside.")
    start = Input(Image, gradient=False, optional=True, doc="Data to take first guesses from.")
    inside = Param(auto=_inside, unit="level", role="level", doc="The value inside.")
    outside = Param(auto=_outside, unit="level", role="level", doc="The value outside.")
    output = Image

    @staticmethod
    def evaluate(
        coverage: Image, start: Image | None, inside: float, outside: float
    ) -> Linearized[Image]:
        levels = np.empty(coverage.data.size)
        pixels.affine(coverage.data.ravel(), inside - outside, outside, levels)
        return Linearized(
            coverage.like(levels),
            coverage=diagonal(lambda: inside - outside),
            inside=column(lambda: coverage.data),
            outside=column(lambda: 1 - coverage.data),
        )


class Blur(Node, id="imaging.blur"):
    """The instrument's blur, as a Gaussian. The frame's edge acts as a mirror.

    If you leave sigma automatic, the fit finds it.
    """

    image = Input(Image, doc="The sharp image.")
    sigma = Param(
        auto=lambda image: 0.7 * image.grid.pixel,
        min=0,
        unit="length",
        role="blur",
        doc="The Gaussian's standard deviation.",
    )
    output = Image

    @staticmethod
    def evaluate(image: Image, sigma: float) -> Linearized[Image]:
        blurred, by_image, by_sigma = _blurred(image.data, image.grid, sigma)
        return Linearized(image.like(blurred), image=by_image, sigma=by_sigma)
