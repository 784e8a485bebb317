"""The simulated scan: from outlines or pixels to what a minus-logged detector reads."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from bie.core.array_settings import Coefficients, Numbers
from bie.core.curves import Polygons, Traced
from bie.core.errors import BieError
from bie.core.fields import Count, Input, Param
from bie.core.image import Image
from bie.core.linear import Linear, Linearized, column, diagonal, matrix, once, stacked
from bie.core.node import Node
from bie.core.scan import Scan, Sinogram
from bie.nodes.imaging import smoothing_param
from bie.numerics import bezier, blur, chords, polygon, response
from bie.numerics.arrays import Array, Matrix
from bie.numerics.strips import Strips

_NUDGE = 1e-6
"""In bins and in degrees."""


def _blurred(views: Array, sigma: float) -> tuple[Array, Linear, Array]:
    """A blur of sigma bins along each view, with its derivatives by the views and by sigma."""
    if sigma > 10 * views.shape[1]:
        raise BieError(f"A blur of {sigma:g} bins is far wider than the detector.")
    taps, none = blur.gaussian_taps(sigma), np.ones(1)

    def apply(batch: Matrix) -> Matrix:
        return blur.convolve_rows(batch, views.shape, none, taps.weights)

    smooth, slope = (blur.convolve(views, none, own) for own in taps)
    return smooth, Linear(apply, apply, takes_sparse=True), slope


def _projection(
    scan: Scan, smoothing: float, sharp: Array, project: Callable[[Scan], Array], **slopes: Linear
) -> Linearized[Sinogram]:
    """Adds the smoothing, and the derivatives by the geometry."""

    def by_geometry(k: int) -> Array:
        above, below = (project(scan.like(scan.data + s * np.eye(2)[k])) for s in (_NUDGE, -_NUDGE))
        return (above - below) / (2 * _NUDGE)

    slopes["scan"] = stacked([partial(by_geometry, k) for k in range(2)])
    if smoothing:
        sharp, smoother, by_sigma = _blurred(sharp, smoothing / scan.scanner.pitch)
        slopes = {name: own.then(smoother) for name, own in slopes.items()}
        slopes["smoothing"] = column(lambda: by_sigma / scan.scanner.pitch)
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
            divide = chords.subdivision(after, parts)
            points, weights = divide @ points, weights.repeat(parts)
            after = polygon.neighbours(np.r_[0, np.cumsum(parts)][layout.offsets])[1]
        unit = chords.Chords(points, after, weights, scan.scanner)

        @once
        def jacobian() -> Matrix:
            both = sparse.vstack([unit.rows(way + 0 * points).scipy for way in np.eye(2)], "csr")
            return density * both[np.arange(points.size).reshape(2, -1).T.ravel()]

        by_points = Linear(
            lambda batch: batch @ jacobian(),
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
        by_image = Linear(
            lambda batch: np.array([rays.project(own).ravel() for own in batch]),
            lambda batch: np.array([rays.transposed(own).ravel() for own in batch]),
        )
        return _projection(
            scan,
            smoothing,
            rays.project(image.filled),
            lambda own: strips(own).project(image.filled),
            image=by_image,
        )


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
        width = sinogram.grid.spacing[0]
        smooth, smoother, by_sigma = _blurred(sinogram.data, sigma / width)
        return Linearized(
            sinogram.like(smooth), sinogram=smoother, sigma=column(lambda: by_sigma / width)
        )
