"""Projections of axially symmetric objects."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from math import hypot

import numpy as np

from bie.core.curves import Polygons
from bie.core.errors import BieError
from bie.core.fields import Input, Param
from bie.core.image import Grid, Image
from bie.core.linear import Linear, Linearized, column, diagonal, matrix, stacked
from bie.core.node import Node
from bie.core.placement import Placement
from bie.core.view import Axis, Beam, View
from bie.nodes.imaging import blurred, smoothing_param
from bie.numerics.arrays import Array
from bie.numerics.integrals import ParallelIntegrals
from bie.numerics.rays import Mesh, Rays
from bie.numerics.revolution import Solid

Half = tuple[Rays, Array, dict[str, Linear]]
"""Rays, the integrals along them, and the derivatives of those."""


class Projection(Node):
    axis = Input(Axis, doc="Where the object's axis lies in the image, and the image's grid.")
    beam = Input(Beam, optional=True, doc="Else the rays are parallel.")
    output = Image


def _mesh(density: Image) -> Mesh:
    grid = density.grid
    left, top = grid.from_pixels(np.full(2, 0.5)).tolist()
    mesh = Mesh(*grid.shape, float(grid.spacing[0]), float(grid.spacing[1]), left, top)
    if mesh.edge < 0.499 * mesh.dx:
        raise BieError("The density lies wholly left of the axis, which is at x = 0.")
    if not np.isfinite(density.data).all():
        raise BieError("The density has pixels with no value.")
    return mesh


def _rays(view: View, radius: float) -> Rays:
    if radius * view.beam.vergence >= 1:
        raise BieError(
            f"The object's radius, {radius:.4g}, reaches the source. Are the beam's distances in "
            "the same unit as the pixel size?"
        )
    return view.rays(radius)


def _on_detector(view: View, half: Callable[[View], Half]) -> Linearized[Image]:
    """Read the right half of an upright projection at each of the image's pixels."""
    rays, values, partials = half(view)
    (dx, dy), (x, y, tilt) = view.grid.spacing, view.axis.data
    top = rays.top * view.beam.magnification
    centre = rays.columns * dx / 2, top - rays.rows * dy / 2
    source = Grid((rays.rows, rays.columns), (dx, dy), centre=centre)
    placement = Placement(source, view.grid, x, y, tilt, 1.0, rays.columns - 1)

    def by_beam(step: Array) -> Array:
        views = [View(view.axis, Beam(view.beam.data + way * step)) for way in (1, -1)]
        above, below = (_on_detector(own, half).value.data for own in views)
        return np.asarray((above - below) / (2 * step.sum()))

    steps = 1e-7 * view.beam.magnification * np.diag([1, 1 / hypot(*source.shape) / dx])
    return Linearized(
        Image(placement.of(values), view.grid),
        axis=matrix(lambda: np.eye(4, 3)).then(placement.slopes(values)),
        beam=stacked([lambda: by_beam(steps[0]), lambda: by_beam(steps[1])]),
        **{name: own.then(placement.linear) for name, own in partials.items()},
    )


def _by_density(solid: Solid) -> Linear:
    return Linear(solid.push_density, solid.pull_density, takes_sparse=True)


@lru_cache(maxsize=2)
def _integrals(rays: Rays, mesh: Mesh) -> Linear:
    if rays.vergence:
        return _by_density(Solid.filling(rays, mesh))
    whole = ParallelIntegrals(rays, mesh)
    return Linear(whole.push, whole.pull, takes_sparse=True)


class Abel(Projection, id="radiography.abel"):
    """The line integrals of a density that is given as an image of radius and height.

    The image's x is the radius, and what lies left of x = 0 is not used. Above and below the image
    the density goes on unchanged, so a single row is a radial profile.
    """

    density = Input(Image, doc="At the object's scale, on any grid.")

    @staticmethod
    def evaluate(axis: Axis, beam: Beam | None, density: Image) -> Linearized[Image]:
        mesh = _mesh(density)

        def half(view: View) -> Half:
            rays = _rays(view, mesh.edge)
            integrals = _integrals(rays, mesh)
            return rays, integrals.push(density.data.reshape(1, -1)), {"density": integrals}

        return _on_detector(View(axis, beam), half)


class SolidAbel(Projection, id="radiography.solid"):
    """The line integrals of a solid of revolution, straight from its outline.

    The outline's x is the radius and its y the height. What lies left of x = 0 is not used, so let
    it cross the axis where the solid does. An outline inside another is a cavity.
    """

    polygons = Input(Polygons, doc="The outlines, at the object's scale.")
    field = Input(Image, optional=True, doc="A factor on the density, by radius and height.")
    density = Param(1.0, doc="Mass, or attenuation, per volume.")
    smoothing = smoothing_param()

    @staticmethod
    def evaluate(
        axis: Axis,
        beam: Beam | None,
        polygons: Polygons,
        field: Image | None,
        density: float,
        smoothing: float,
    ) -> Linearized[Image]:
        signs = polygons.layout.per_point(polygons.orientations)
        mesh, values = (_mesh(field), field.data) if field else (None, np.zeros(0))

        def half(view: View) -> Half:
            rays = _rays(view, float(polygons.data[:, 0].max()))
            outline = polygons.data, polygons.layout.neighbours[1]
            solid = Solid(*outline, density * signs, rays, mesh)
            by_points = partial(solid.push_points, values), partial(solid.pull_points, values)
            partials = {
                "polygons": Linear(*by_points, takes_sparse=True),
                "density": column(lambda: Solid(*outline, signs, rays, mesh).paths(values)),
            }
            if field:
                partials["field"] = _by_density(solid)
            return rays, solid.paths(values), partials

        view = View(axis, beam)
        sharp = _on_detector(view, half)
        return _smoothed(sharp, smoothing, view.beam) if smoothing else sharp


def _smoothed(sharp: Linearized[Image], smoothing: float, beam: Beam) -> Linearized[Image]:
    """`smoothing` is a length at the object."""
    image, scale = sharp.value, beam.magnification
    smooth, smoother, by_sigma = blurred(image.data, image.grid, smoothing * scale)
    partials = {name: sharp.by(name).then(smoother) for name in sharp.partials}
    by_scale = matrix(lambda: np.array([[smoothing, 0.0]])).then(by_sigma)
    partials["beam"] = partials["beam"].plus(by_scale)
    partials["smoothing"] = diagonal(lambda: scale).then(by_sigma)
    return Linearized(replace(image, data=smooth), **partials)
