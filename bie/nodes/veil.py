"""Scatter that is no plain blur."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np
import scipy
from scipy import sparse

from bie.core.curves import Curves
from bie.core.fields import Input
from bie.core.image import Grid, Image
from bie.core.placement import Placement
from bie.core.view import Axis, Beam, View
from bie.nodes.abel import Abel, SolidAbel
from bie.nodes.radiography import transmission
from bie.nodes.sections import Viewed
from bie.numerics import veil

_SIDE = 256
_CLEARANCE, _KNOT = 3, 5
"""In pixels of the binned image."""


@dataclass(frozen=True, eq=False)
class Surroundings(Image):
    sigmas: tuple[float, ...] = ()
    """Of the Gaussians that explain the shadow."""


class Veil(Viewed, id="radiography.veil"):
    """The shadow beside an object, as the line integrals of faint matter around it.

    It is zero if a round blur explains the shadow, which Scatter then undoes. Otherwise that blur
    would bend the density, so the shadow is treated as a CT reconstruction treats it.
    """

    start = Input(Curves, gradient=False, doc="The object's rough outlines.")
    output = Image

    @staticmethod
    def evaluate(axis: Axis, beam: Beam | None, start: Curves) -> Image:
        whole, small = axis.image, axis.image.at_most(_SIDE)
        coarse, solid = replace(axis, image=small), start.polygons
        path = SolidAbel.evaluate(coarse, beam, solid, None, 1.0, 0.0).value.data
        outside = ~scipy.ndimage.binary_dilation(
            path > 0.02 * path.max(), np.ones((3, 3)), _CLEARANCE
        )
        blank = np.zeros(whole.grid.shape)
        if np.mean(outside & np.isfinite(small.data)) < 0.05:
            return Image(blank, whole.grid)
        narrowest = max(max(small.grid.shape) / 50, 6 * whole.grid.pixel / small.grid.pixel)
        shadow = veil.Shadow(transmission(whole, small), outside, narrowest)
        if not shadow.is_odd_halo:
            return Surroundings(blank, whole.grid, sigmas=(*shadow.sigmas() * small.grid.pixel,))
        grid = _knots(View(coarse, beam))
        projection = Abel.evaluate(coarse, beam, Image(np.zeros(grid.shape), grid)).by("density")
        columns = (projection.sketch or projection).push(
            sparse.eye_array(grid.shape[0] * grid.shape[1], format="csr")
        )
        density = Image(veil.faint_density(columns, shadow.depth, grid.shape), grid)
        everywhere = Abel.evaluate(coarse, beam, density).value.data
        within = SolidAbel.evaluate(axis, beam, solid, density, 1.0, 0.0).value.data
        return Image(Placement(small.grid, whole.grid, 0, 0, 0).of(everywhere) - within, whole.grid)


def _knots(view: View) -> Grid:
    reach, low, high = np.divide(view.axis.bounds(), view.beam.magnification)
    reach /= np.hypot(1, reach * view.beam.vergence)
    step = _KNOT * view.grid.pixel / view.beam.magnification
    shape = ceil((high - low) / step) + 1, ceil(reach / step)
    return Grid(shape, (step, step), centre=((shape[1] - 1) * step / 2, float(low + high) / 2))
