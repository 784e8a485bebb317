"""The section of an axially symmetric object: its x is the radius, and its y the height."""

from dataclasses import replace
from math import ceil

import numpy as np
from scipy import sparse

from bie.core.curves import Layout, Polygons
from bie.core.display import Exhibit, Line, Panel, Picture, Plot
from bie.core.errors import BieError
from bie.core.fields import Input, Number
from bie.core.image import Grid, Image
from bie.core.linear import Linear, Linearized, diagonal, each_image, matrix
from bie.core.node import Node
from bie.core.view import Axis, Beam, View
from bie.io.images import tiff_bytes
from bie.nodes.imaging import drawn
from bie.numerics import clipping
from bie.numerics.arrays import Array
from bie.numerics.field import interpolation

_BEYOND = 0.3


class Viewed(Node):
    axis = Input(Axis, gradient=False, doc="The axis, with its image.")
    beam = Input(Beam, gradient=False, optional=True, doc="Else the rays are parallel.")


def _beyond(axis: Axis) -> float:
    """None is needed if the image has faded to its noise where it ends farthest from the axis."""
    small = axis.image.at_most(128)
    left, right = replace(axis, image=small).halves()
    both = np.fmax(np.abs(left.data), np.abs(right.data))
    rim = [row[known][-1] for row in both if (known := np.isfinite(row)).any()]
    faint = max(3.5 * small.noise, 2 * axis.image.noise)
    return _BEYOND if rim and np.percentile(rim, 90) > faint else 0.0


class SectionGrid(Viewed, id="radiography.grid"):
    """An empty section: a row for each of the image's, a column for each pixel of radius."""

    beyond = Number(
        auto=_beyond,
        min=0,
        max=3,
        doc="How far it goes on past the frame, as a share. Else 0.3 if the object does.",
    )
    output = Image

    @staticmethod
    def evaluate(axis: Axis, beam: Beam | None, beyond: float) -> Image:
        grid = View(axis, beam).section()
        (rows, columns), (x, y) = grid.shape, grid.centre
        more = ceil(beyond * columns)
        grid = replace(
            grid, shape=(rows, columns + more), centre=(x + more * grid.spacing[0] / 2, y)
        )
        return Image(np.zeros(grid.shape), grid)


class HalfSection(Viewed, id="radiography.section"):
    """The part of some outlines that is right of the axis and within the image's height."""

    polygons = Input(Polygons, doc="The outlines of a solid of revolution.")
    output = Polygons

    @staticmethod
    def evaluate(axis: Axis, beam: Beam | None, polygons: Polygons) -> Linearized[Polygons]:
        grid = View(axis, beam).section()
        low, high = np.array([[0, grid.bounds[2]], [np.inf, grid.bounds[3]]])
        clipped = clipping.clipped(
            polygons.data, polygons.layout.offsets, low, high, 2 * grid.pixel
        )
        if not clipped.sizes:
            raise BieError("None of the outlines is right of the axis and within the image.")
        layout = Layout(clipped.sizes, tuple(polygons.layout.ids[k] for k in clipped.sources))
        return Linearized(
            Polygons(clipped.points, layout, grid.unit), polygons=matrix(lambda: clipped.jacobian)
        )


class Section(Image, Exhibit):
    def panels(self, name: str) -> list[Panel]:
        (x, y), totals = self.grid.coordinates(), np.abs(self.data).sum(axis=1).cumsum()
        rows = dict.fromkeys(np.searchsorted(totals, totals[-1] * np.array([0.25, 0.5, 0.75])))
        lines = [Line(f"height {y[row, 0]:.4g}", x[0], self.data[row]) for row in rows]
        return [Picture("Density", self), Plot("Density", "radius", lines)]

    def files(self) -> dict[str, bytes]:
        return {"density.tif": tiff_bytes(self)}


class DensityMap(Viewed, id="radiography.map"):
    """A density on the grid of Section Grid, and zero outside any outlines: `density.tif`."""

    density = Input(Image, doc="By radius and height.")
    polygons = Input(Polygons, optional=True, doc="The solid that it fills.")
    output = Section

    @staticmethod
    def evaluate(
        axis: Axis, beam: Beam | None, density: Image, polygons: Polygons | None
    ) -> Linearized[Section]:
        grid, own = View(axis, beam).section(), density.grid
        (x, y), (left, top) = grid.coordinates(), own.from_pixels(np.full(2, 0.5))
        down = interpolation((top - y[:, 0]) / own.spacing[1], own.shape[0])
        across = interpolation((x[0] - left) / own.spacing[0], own.shape[1])
        values, partials = down @ (density.data @ across.T), {}
        if polygons is None:
            coverage = np.broadcast_to(1.0 * (x <= own.bounds[1]), grid.shape)
        else:
            coverage, by_polygons = _half_coverage(polygons, grid)
            partials["polygons"] = _gathered(by_polygons.then(diagonal(lambda: values)), polygons)
        partials["density"] = each_image(
            (-1,),
            lambda flat: coverage * (down @ (flat.reshape(own.shape) @ across.T)),
            lambda flat: down.T @ (coverage * flat.reshape(grid.shape)) @ across,
        )
        return Linearized(Section(values * coverage, grid), **partials)


def _gathered(slopes: Linear, polygons: Polygons) -> Linear:
    """As one sparse matrix, since error bars push hundreds of draws through it."""
    return matrix(lambda: slopes.push(sparse.eye_array(polygons.data.size, format="csr")).T)


def _half_coverage(polygons: Polygons, grid: Grid) -> tuple[Array, Linear]:
    """The first column straddles the axis, and only its right half counts."""
    (rows, columns), (dx, dy) = grid.shape, grid.spacing
    halves = Grid((rows, 1), (dx / 2, dy), centre=(dx / 4, grid.centre[1]))
    (coverage, by_rest, _), (first, by_first, _) = (
        drawn(polygons, 1.0, g, 0) for g in (grid, halves)
    )
    coverage[:, :1] = first
    others = diagonal(lambda: np.tile(1.0 * (np.arange(columns) > 0), rows))
    placing = matrix(lambda: sparse.kron(sparse.eye_array(rows), np.eye(columns, 1), format="csr"))
    slopes = by_rest["polygons"].then(others).plus(by_first["polygons"].then(placing))
    return np.clip(coverage.round(12), 0, 1), slopes
