"""What a beam meets between its source and the image: collimators, matter and the detector."""

import numpy as np

from bie.core.array_settings import Coefficients, Numbers
from bie.core.curves import Polygons
from bie.core.errors import BieError
from bie.core.fields import Count, Input, Number, Param
from bie.core.image import Image
from bie.core.linear import Linearized, column, diagonal, each_image, identity, once
from bie.core.node import Node
from bie.nodes.density import smooth_field
from bie.nodes.imaging import drawn
from bie.numerics import elementwise, field, partial, section
from bie.numerics.arrays import Array


def open_beam(like: Image, size: int) -> Numbers:
    small = like.at_most(128)
    bases = (field.basis(t, size) for t in small.grid.fractions())
    return Numbers(section.open_beam(small.data, *bases))


def transmission(whole: Image, binned: Image) -> Array:
    """A binned radiograph over a first guess at its open beam."""
    flux = smooth_field(binned.grid, "spline", open_beam(whole, 3)).value.data
    if not flux.min() > 0:
        raise BieError("The open beam is not above 0. For line integrals, use the abel template.")
    return binned.data / flux


class BeamProfile(Node, id="radiography.profile", symbol="P"):
    """The beam with nothing in it, as a smooth image.

    It starts as the brightest parts of its input. Left automatic, it is found by the fit.
    """

    like = Input(Image, gradient=False, doc="The data, for their grid and a first guess.")
    size = Count(3, min=1, max=24, restarts=True, doc="Coefficients along each side: 1 is flat.")
    coefficients = Coefficients(auto=open_beam, role="field", doc="Row by row from the top left.")
    output = Image

    @staticmethod
    def evaluate(like: Image, size: int, coefficients: Numbers) -> Linearized[Image]:
        return smooth_field(like.grid, "spline", coefficients)


class Collimator(Node, id="radiography.collimator"):
    """A beam after a plate with an opening."""

    flux = Input(Image, doc="The beam before it.")
    polygons = Input(Polygons, doc="The opening, as its shadow falls on the image.")
    leak = Param(0.0, min=0, max=1, doc="The share that passes through the plate itself.")
    penumbra = Param(0.0, min=0, unit="length", role="smoothing", doc="The σ of the shadow's edge.")
    output = Image

    @staticmethod
    def evaluate(
        flux: Image, polygons: Polygons, leak: float, penumbra: float
    ) -> Linearized[Image]:
        opening, partials, _ = drawn(polygons, 1.0, flux.grid, penumbra)
        passed, by_opening = leak + (1 - leak) * opening, diagonal(lambda: (1 - leak) * flux.data)
        slopes = {"polygons": partials["polygons"].then(by_opening)}
        if penumbra:
            slopes["penumbra"] = partials["smoothing"].then(by_opening)
        return Linearized(
            flux.like(flux.data * passed),
            flux=diagonal(lambda: passed),
            leak=column(lambda: flux.data * (1 - opening)),
            **slopes,
        )


class PartialVolume(Node, id="radiography.partial"):
    """The optical depth that passes as much as a pixel does whose depth varies within it.

    A detector averages intensities, not depths, so an edge's pixel is brighter than its mean depth
    suggests. It gives depth − log cosh(s), with the spread s judged from the neighbouring pixels.
    """

    depth = Input(Image, doc="Attenuation integrated along each ray, averaged over each pixel.")
    output = Image

    @staticmethod
    def evaluate(depth: Image) -> Linearized[Image]:
        slopes = each_image(
            depth.grid.shape,
            lambda change: partial.pushed(depth.data, change),
            lambda slope: partial.pulled(depth.data, slope),
        )
        slopes.sketch = identity
        return Linearized(depth.like(partial.lessened(depth.data)), depth=slopes)


class Attenuate(Node, id="radiography.attenuate"):
    """A beam behind an object: flux · exp(−mu · path). For several materials, chain one for each.

    With hardening h it is flux · (1 + h · mu · path)^(−1 / h), which is exact for a beam whose
    coefficients have a gamma distribution of mean mu and variance h · mu².
    """

    path = Input(Image, doc="Density integrated along each ray.")
    flux = Input(Image, optional=True, doc="The beam before it. Else 1.")
    mu = Param(1.0, min=0, doc="The attenuation coefficient, per unit of the path.")
    hardening = Param(0.0, min=0, max=2, doc="0 for a beam of one energy.")
    output = Image

    @staticmethod
    def evaluate(path: Image, flux: Image | None, mu: float, hardening: float) -> Linearized[Image]:
        def excess() -> Array | float:
            return np.maximum(hardening * mu * path.data, -0.9) if hardening else 0.0

        def passed() -> Array:
            if hardening:
                return np.asarray(np.exp(np.log1p(excess()) / -hardening))
            exponent = elementwise.affine(path.data, -mu, 0.0)
            return np.exp(np.minimum(exponent, 300, out=exponent), out=exponent)

        behind, partials = passed(), {}
        if flux is not None:
            path.grid.require_same(flux.grid)
            behind *= flux.data
            partials["flux"] = diagonal(passed)

        def by_hardening() -> Array:
            if hardening < 1e-5:
                return behind * (mu * path.data) ** 2 / 2
            own = excess()
            return np.asarray(behind * (np.log1p(own) - own / (1 + own)) / hardening**2)

        return Linearized(
            Image(behind, path.grid),
            path=diagonal(lambda: behind * (-mu / (1 + excess()))),
            mu=column(lambda: behind * path.data / (-1 - excess())),
            hardening=column(by_hardening),
            **partials,
        )


class Detector(Node, id="radiography.detector"):
    """What a detector records: dark + offset + S(gain · (flat − dark) · image).

    S(x) = x / (1 + |x / saturation|^sharpness)^(1 / sharpness) levels off at the saturation.
    """

    image = Input(Image, doc="What reaches it; with a flat frame, as a share of the open beam.")
    flat = Input(Image, optional=True, doc="A frame of the open beam.")
    dark = Input(Image, optional=True, doc="A frame with no beam.")
    gain = Param(1.0, doc="The factor.")
    offset = Param(0.0, unit="level", doc="What is added.")
    saturation = Param(positive=True, unit="level", doc="The most that it gives. Else no limit.")
    sharpness = Number(4.0, min=1, max=100, doc="1 bends gently, and 100 all but clips.")
    output = Image

    @staticmethod
    def evaluate(
        image: Image,
        flat: Image | None,
        dark: Image | None,
        gain: float,
        offset: float,
        saturation: float | None,
        sharpness: float,
    ) -> Linearized[Image]:
        for frame in filter(None, (flat, dark)):
            image.grid.require_same(frame.grid)
            if frame.counts is not None and not frame.counts.all():
                raise BieError("A flat or dark frame has pixels with no value. Use Flat Field.")
        floor = dark.data if dark else 0.0
        response = flat.data - floor if flat else 1.0
        exposure = gain * response * image.data
        load = np.minimum(np.abs(exposure / saturation), 1e3) ** sharpness if saturation else 0.0
        kept = (1 + load) ** (-1 / sharpness)
        slope = once(lambda: kept / (1 + load))
        partials = {
            "image": diagonal(lambda: slope() * gain * response),
            "gain": column(lambda: slope() * response * image.data),
            "offset": column(lambda: np.ones(image.data.size)),
        }
        if flat:
            partials["flat"] = diagonal(lambda: slope() * gain * image.data)
        if dark:
            partials["dark"] = (
                diagonal(lambda: 1 - slope() * gain * image.data) if flat else identity
            )
        if saturation:
            partials["saturation"] = column(lambda: exposure * slope() * load / saturation)
        signal = exposure * kept
        if saturation:
            signal = np.clip(signal, -saturation, saturation)
        return Linearized(image.like(signal + floor + offset), **partials)
