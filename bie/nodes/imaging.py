"""The simulated measurement: from outlines to a predicted image."""

from math import inf

from bie.core.curves import Polygons
from bie.core.errors import BieError
from bie.core.fields import Input, Number, Param
from bie.core.image import Grid, Image
from bie.core.linear import Linear, Linearized, column, columns, identity
from bie.core.node import Node
from bie.numerics import blur, elementwise
from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.raster import Raster


def blur_map(shape: tuple[int, ...], down: Array, across: Array) -> Linear:
    def apply(batch: Matrix, at: Indices | None = None) -> Matrix:
        return blur.convolve_rows(batch, shape, down, across, at)

    return Linear(apply, apply, takes_sparse=True, pull_at=apply)


def blurred(data: Array, grid: Grid, sigma: float) -> tuple[Array, Linear, Linear]:
    """A Gaussian blur, with its derivatives by the image and by sigma."""
    dx, dy = grid.spacing
    if sigma > 10 * max(dy * grid.shape[0], dx * grid.shape[1]):
        raise BieError(f"A blur of {sigma:g} is far wider than the image ({grid}).")
    down, across = blur.gaussian_taps(sigma / dy), blur.gaussian_taps(sigma / dx)

    def by_sigma() -> Array:
        slope = blur.convolve(data, down.slopes / dy, across.weights)
        elementwise.add_to(slope, blur.convolve(data, down.weights, across.slopes / dx))
        return slope

    smooth = blur.convolve(data, down.weights, across.weights)
    return smooth, blur_map(grid.shape, down.weights, across.weights), column(by_sigma)


def drawn(
    polygons: Polygons, heights: Array | float, grid: Grid, smoothing: float
) -> tuple[Array, dict[str, Linear], Linear]:
    """Outlines filled to their `heights` and smoothed; the derivatives; and the smoothing."""
    layout = polygons.layout
    before, after = layout.neighbours
    raster = Raster(grid.to_pixels(polygons.data), after, grid.shape)
    weights = layout.per_point(-heights * polygons.orientations)  # rows run down: winding flips
    scale = (1 / grid.spacing[0], -1 / grid.spacing[1])
    coverage = raster.coverage(weights)
    by_points = columns(lambda: raster.jacobian(weights, before, scale), reads_few=True)
    if not smoothing:
        return coverage, {"polygons": by_points}, identity
    smooth, smoother, by_width = blurred(coverage, grid, smoothing)
    return smooth, {"polygons": by_points.then(smoother), "smoothing": by_width}, smoother


def smoothing_param() -> Param:
    doc = "Gaussian smoothing of the model. A fit adds to it in its coarse stages."
    return Param(0.0, min=0, unit="length", role="smoothing", doc=doc)


class Rasterize(Node, id="imaging.rasterize"):
    """The exact fraction of each pixel that lies inside the outlines."""

    polygons = Input(Polygons, doc="The outlines. One inside another is a hole.")
    like = Input(Image, gradient=False, doc="The image whose grid to use.")
    smoothing = smoothing_param()
    output = Image

    @staticmethod
    def evaluate(polygons: Polygons, like: Image, smoothing: float) -> Linearized[Image]:
        coverage, partials, _ = drawn(polygons, 1.0, like.grid, smoothing)
        return Linearized(Image(coverage, like.grid), **partials)


def _first_sigma(image: Image, start: Image | None) -> float:
    reach = start.edge_reach if start else inf
    return reach / 2 if reach < inf else 0.7 * image.grid.pixel


def _widest_sigma(start: Image | None) -> float | None:
    return 2 * start.edge_reach if start and start.edge_reach < inf else None


class Blur(Node, id="imaging.blur"):
    """The instrument's blur, as a Gaussian. The frame's edge acts as a mirror.

    If you leave sigma automatic, the fit finds it.
    """

    image = Input(Image, doc="The sharp image.")
    start = Input(Image, gradient=False, optional=True, doc="Data, to judge their edges' width.")
    sigma = Param(
        auto=_first_sigma,
        min=0,
        unit="length",
        role="blur",
        bounded=True,
        doc="The Gaussian's standard deviation.",
    )
    upper = Number(
        auto=_widest_sigma,
        positive=True,
        unit="length",
        doc="The most that a fit may make it, lest it imitate shading inside an object. Else "
        "about three times what the start's edges show.",
    )
    output = Image

    @staticmethod
    def evaluate(
        image: Image, start: Image | None, sigma: float, upper: float | None
    ) -> Linearized[Image]:
        smooth, by_image, by_sigma = blurred(image.data, image.grid, sigma)
        return Linearized(image.like(smooth), image=by_image, sigma=by_sigma)
