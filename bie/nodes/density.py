"""Densities: what fills the outlines, and what lies behind them."""

from functools import lru_cache

import numpy as np
from scipy import sparse

from bie.core.array_settings import Coefficients, FreePixels, Numbers, OutlineNumbers, PerOutline
from bie.core.curves import Polygons
from bie.core.errors import BieError
from bie.core.fields import Choice, Count, Input, Number, Param
from bie.core.image import Grid, Image
from bie.core.linear import Linear, Linearized, column, columns, diagonal, identity
from bie.core.node import Node
from bie.nodes.imaging import drawn, smoothing_param
from bie.numerics import elementwise, field, polygon, raster
from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.compressed import Rows
from bie.numerics.selection import is_faint_object


def _contrast(start: Image, where: Indices) -> float:
    """A first guess at an object's level above the background, from the pixels that it covers.

    An outline that is far off would dilute the mean, so only pixels that look like an object count.
    """
    survey = start.survey
    values = start.data.ravel()[where] - survey.background.ravel()[where]
    known = np.isfinite(values)
    on_object = known & (survey.objects.labels.ravel()[where] > 0)
    if on_object.sum() > 0.1 * len(where):
        return float(values[on_object].mean())
    mean, typical = float(values[known].mean()) if known.any() else 0.0, survey.objects.contrast
    is_own = not on_object.any() and is_faint_object(mean, len(where), start.noise, typical)
    return (mean if is_own or not typical else typical) or 1.0


def _outside(start: Image | None) -> float:
    return 0.0 if start is None else float(start.survey.background.mean())


def _inside(coverage: Image, start: Image | None) -> float:
    if start is None:
        return 1.0
    start.grid.require_same(coverage.grid)
    return _outside(start) + _contrast(start, np.flatnonzero(coverage.data > 0.5))


class Levels(Node, id="density.levels"):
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
        return Linearized(
            coverage.like(elementwise.affine(coverage.data, inside - outside, outside)),
            coverage=diagonal(lambda: inside - outside),
            inside=column(lambda: coverage.data),
            outside=column(lambda: 1 - coverage.data),
        )


def _regions(polygons: Polygons, grid: Grid) -> Matrix:
    """A row for each outline: its coverage, less that of the outlines directly inside it."""
    layout = polygons.layout
    whole = raster.each_coverage(grid.to_pixels(polygons.data), layout.offsets, grid.shape)
    parents = polygon.nesting(polygons.data, layout.offsets)[0]
    inner = np.flatnonzero(parents >= 0)
    if not len(inner):
        return whole
    holds = sparse.csr_array((np.ones(len(inner)), (parents[inner], inner)), (len(parents),) * 2)
    return whole - holds @ whole


def _filled(depths: Indices, nested: str) -> Array:
    return np.where((depths % 2 == 1) & (nested == "holes"), 0.0, 1.0)


def _region_levels(polygons: Polygons, like: Image, nested: str) -> OutlineNumbers:
    regions = _regions(polygons, like.grid)
    parts = zip(
        *(np.split(a, regions.indptr[1:-1]) for a in (regions.indices, regions.data)), strict=True
    )
    levels = [_contrast(like, where[coverage > 0.5]) for where, coverage in parts]
    depths = polygon.nesting(polygons.data, polygons.layout.offsets)[1]
    return OutlineNumbers(_filled(depths, nested) * levels, polygons.layout.ids)


class Regions(Node, id="density.regions"):
    """A constant level of its own inside each outline, on top of a background.

    Levels that you leave automatic are found by the fit.
    """

    polygons = Input(Polygons, doc="The outlines.")
    like = Input(Image, gradient=False, doc="The data, for their grid and first guesses.")
    background = Input(Image, optional=True, doc="What the levels add to. Else zero.")
    nested = Choice("holes", "regions", restarts=True, doc="What outlines inside others are.")
    levels = PerOutline(auto=_region_levels, role="level", doc="Each outline's, such as 1,0.5.")
    smoothing = smoothing_param()
    output = Image

    @staticmethod
    def evaluate(
        polygons: Polygons,
        like: Image,
        background: Image | None,
        nested: str,
        levels: OutlineNumbers,
        smoothing: float,
    ) -> Linearized[Image]:
        parents, depths = polygon.nesting(polygons.data, polygons.layout.offsets)
        place = {id: index for index, id in enumerate(levels.ids)}
        # An outline that a fit has only just made, as a mirror can, borrows the first level.
        own = np.array([place.get(id, 0) for id in polygons.layout.ids])
        filled = _filled(depths, nested)
        inside = filled * levels.data[own]
        steps = (inside - np.where(parents < 0, 0, inside[parents])) * (-1.0) ** depths
        image, partials, smoother = drawn(polygons, steps, like.grid, smoothing)

        def by_levels() -> Rows:
            regions = _regions(polygons, like.grid)
            if not filled.all() or not np.array_equal(own, np.arange(len(place))):
                picks = (filled, (own, np.arange(len(own))))
                regions = sparse.csr_array(picks, (len(place), len(own))) @ regions
            return Rows.of(regions)

        partials["levels"] = columns(by_levels).then(smoother)
        if background is not None:
            like.grid.require_same(background.grid)
            elementwise.add_to(image, background.data)
            partials["background"] = identity
        return Linearized(Image(image, like.grid), **partials)


@lru_cache(maxsize=16)
def _bases(grid: Grid, side: int, basis: str) -> list[Array]:
    return [field.basis(t, side, basis == "polynomial") for t in grid.fractions()]


def smooth_field(grid: Grid, basis: str, coefficients: Numbers) -> Linearized[Image]:
    side = round(coefficients.data.size**0.5)
    if side**2 != coefficients.data.size:
        raise BieError(f"{coefficients.data.size} coefficients do not make a square.")
    down, across = _bases(grid, side, basis)

    def push(batch: Array) -> Array:
        return field.spread(batch.reshape(-1, side, side), down, across).reshape(len(batch), -1)

    def pull(batch: Array) -> Array:
        return (down.T @ (batch.reshape(-1, *grid.shape) @ across)).reshape(len(batch), -1)

    values = push(coefficients.data.reshape(1, -1)).reshape(grid.shape)
    return Linearized(Image(values, grid), coefficients=Linear(push, pull))


def _background(like: Image, basis: str, size: int) -> Numbers:
    t, found = np.linspace(0, 1, 100), like.survey.coefficients
    old, new = field.basis(t, len(found)), field.basis(t, size, basis == "polynomial")
    change = np.linalg.lstsq(new, old)[0]
    return Numbers(change @ found @ change.T)


class SmoothField(Node, id="density.field", symbol="P"):
    """A smooth image, such as uneven light: a coarse grid of cubic splines, or a polynomial.

    It starts as the background of its input. Left automatic, it is found by the fit.
    """

    like = Input(Image, gradient=False, doc="The data, for their grid and a first guess.")
    basis = Choice("spline", "polynomial", restarts=True, doc="They differ above size 4.")
    size = Count(
        auto=lambda like: len(like.survey.coefficients),
        min=1,
        max=24,
        restarts=True,
        doc="Coefficients along each side: 1 is flat, 2 bilinear. Else as the background needs.",
    )
    coefficients = Coefficients(auto=_background, role="field", doc="Row by row from the top left.")
    output = Image

    @staticmethod
    def evaluate(like: Image, basis: str, size: int, coefficients: Numbers) -> Linearized[Image]:
        return smooth_field(like.grid, basis, coefficients)


def _first_pixels(start: Image, lower: float | None, upper: float | None) -> Image:
    known = np.isfinite(start.data)
    return start.like(np.clip(np.where(known, start.data, start.data[known].mean()), lower, upper))


class PixelImage(Node, id="density.pixels", symbol="P"):
    """An image whose every pixel a solver may vary."""

    start = Input(Image, gradient=False, doc="The grid, and the values to begin with.")
    lower = Number(unit="level", restarts=True, doc="A fit keeps every pixel at or above this.")
    upper = Number(unit="level", restarts=True, doc="A fit keeps every pixel at or below this.")
    pixels = FreePixels(auto=_first_pixels, doc="The values.")
    output = Image

    @staticmethod
    def evaluate(
        start: Image, lower: float | None, upper: float | None, pixels: Image
    ) -> Linearized[Image]:
        if pixels.grid.shape != start.grid.shape:
            raise BieError(f"Its pixels are {pixels.grid}, but its start is {start.grid}.")
        return Linearized(Image(pixels.data, start.grid), pixels=identity)
