"""Line integrals through outlines or pixels, at the angles of a scan."""

from collections.abc import Callable
from functools import partial

import numpy as np

from bie.core.curves import Polygons
from bie.core.errors import BieError
from bie.core.fields import Input, Param
from bie.core.image import Image
from bie.core.linear import Linear, Linearized, column, each_image, matrix, stacked
from bie.core.node import Node
from bie.core.scan import Scan, Sinogram
from bie.nodes.imaging import smoothing_param
from bie.nodes.readings import blurred_views
from bie.numerics import bezier, chords, polygon
from bie.numerics.arrays import Array
from bie.numerics.strips import Strips

_NUDGE = 1e-6
"""In bins and in degrees."""


def _projection(
    scan: Scan, smoothing: float, sharp: Array, project: Callable[[Scan], Array], **slopes: Linear
) -> Linearized[Sinogram]:
    """Adds the smoothing, and the derivatives by the geometry."""

    def by_geometry(k: int) -> Array:
        above, below = (project(scan.like(scan.data + s * np.eye(2)[k])) for s in (_NUDGE, -_NUDGE))
        return (above - below) / (2 * _NUDGE)

    slopes["scan"] = stacked([partial(by_geometry, k) for k in range(2)])
    if smoothing:
        sharp, smoother, by_sigma = blurred_views(sharp, smoothing, scan.scanner.pitch)
        slopes = {name: own.then(smoother) for name, own in slopes.items()}
        slopes["smoothing"] = by_sigma
    return Linearized(Sinogram(sharp, scan.sinogram.grid, setup=scan.sinogram.setup), **slopes)


def _require_clear_of_source(points: Array, scan: Scan) -> None:
    if scan.vergence and np.hypot(*points.T).max() * scan.vergence >= 1:
        raise BieError(f"The object reaches the source, {1 / scan.vergence:g} from the axis.")


class ProjectOutlines(Node, id="tomography.outlines"):
    """Line integrals through outlines, averaged over each bin, with no pixels in between.

    For several materials, add a projection for each.
    """

    polygons = Input(Polygons, doc="The outlines. One inside another is a hole.")
    scan = Input(Scan, doc="The geometry.")
    density = Param(1.0, doc="What a unit of length inside counts for.")
    smoothing = smoothing_param()
    output = Sinogram

    @staticmethod
    def evaluate(
        polygons: Polygons, scan: Scan, density: float, smoothing: float
    ) -> Linearized[Sinogram]:
        points, layout, divide = polygons.data, polygons.layout, None
        after, weights = layout.neighbours[1], layout.per_point(polygons.orientations)
        _require_clear_of_source(points, scan)
        if (parts := chords.parts_needed(points, after, scan.scanner)).max() > 1:
            divide = bezier.subdivision(after, parts)
            points, weights = divide @ points, weights.repeat(parts)
            after = polygon.neighbours(np.r_[0, np.cumsum(parts)][layout.offsets])[1]
        unit = chords.Chords(points, after, weights, scan.scanner)
        by_points = Linear(
            lambda batch: unit.pushed(density * batch),
            lambda batch: density * np.array([unit.pulled(own).ravel() for own in batch]),
            takes_sparse=True,
        )
        if divide is not None:
            by_points = matrix(lambda: bezier.on_both_coordinates(divide)).then(by_points)
        return _projection(
            scan,
            smoothing,
            unit.lengths if density == 1 else density * unit.lengths,
            lambda own: density * chords.Chords(points, after, weights, own.scanner).lengths,
            polygons=by_points,
            density=column(lambda: unit.lengths),
        )


class ProjectImage(Node, id="tomography.image"):
    """Line integrals through a pixel image, averaged over each bin."""

    image = Input(Image, doc="The object, with the rotation axis at its origin.")
    scan = Input(Scan, doc="The geometry.")
    smoothing = smoothing_param()
    output = Sinogram

    @staticmethod
    def evaluate(image: Image, scan: Scan, smoothing: float) -> Linearized[Sinogram]:
        grid, (left, right, bottom, top) = image.grid, image.grid.bounds
        _require_clear_of_source(np.array([[max(-left, right), max(-bottom, top)]]), scan)

        def strips(own: Scan) -> Strips:
            return Strips(own.scanner, grid.shape, (left, top), grid.spacing)

        rays = strips(scan)
        return _projection(
            scan,
            smoothing,
            rays.project(image.filled),
            lambda own: strips(own).project(image.filled),
            image=each_image((-1,), rays.project, rays.transposed),
        )
