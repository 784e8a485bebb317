"""What passes through several materials, over a spectrum."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from bie.core.display import Exhibit, Panel, Picture
from bie.core.errors import BieError
from bie.core.fields import Input
from bie.core.image import Image
from bie.core.linear import Linear, Linearized, diagonal, once
from bie.core.node import Node
from bie.core.values import Value
from bie.numerics.arrays import Array
from bie_spectrum.coefficients import Coefficients, MadeOf, coefficients
from bie_spectrum.spectra import Spectrum

_CM = {"nm": 1e-7, "µm": 1e-4, "μm": 1e-4, "um": 1e-4, "mm": 0.1, "cm": 1.0, "m": 100.0}
_CHUNK = 1 << 17


@dataclass(frozen=True, eq=False)
class Layer(Value, Exhibit):
    """`data` holds the mass along each ray in g/cm², on the grid of `image`."""

    noun = "a material"
    image: Image
    table: Coefficients

    def binned(self, factor: int) -> "Layer":
        image = self.image.like(self.data).binned(factor)
        return replace(self, data=image.data, image=image)

    def panels(self, name: str) -> list[Panel]:
        return [Picture(f"{name}, g/cm²", self.image.like(self.data))]

    def __str__(self) -> str:
        return f"up to {self.data.max():.3g} g/cm²"


class Material(MadeOf, id="spectrum.material"):
    """Says what a projection is made of."""

    path = Input(Image, doc="Density in g/cm³, integrated along each ray in the image's unit.")
    output = Layer

    @staticmethod
    def evaluate(formula: str | None, file: Path | None, path: Image) -> Linearized[Layer]:
        if (cm := _CM.get(path.grid.unit)) is None:
            raise BieError(
                "It needs real lengths. Give the image a pixel_size, and a unit such as mm or µm."
            )
        layer = Layer(cm * path.data, path, coefficients(formula, file))
        return Linearized(layer, path=diagonal(lambda: cm))


class _Mixture:
    """exp(−Σ mu · mass) at each pixel and energy, a few pixels at a time."""

    def __init__(self, masses: Array, mu: Array) -> None:
        self._masses, self._mu = masses, mu

    def _chunks(self) -> Iterator[tuple[slice, Array]]:
        step = max(_CHUNK // self._mu.shape[1], 1)
        for first in range(0, self._masses.shape[1], step):
            depths = self._mu.T @ self._masses[:, first : first + step]
            yield slice(first, first + step), np.exp(np.minimum(-depths, 300))

    def over_energies(self, weights: Array) -> Array:
        return np.hstack([weights @ passed for _, passed in self._chunks()])

    def over_pixels(self, images: Array) -> Array:
        return np.asarray(sum(images[:, own] @ passed.T for own, passed in self._chunks()))


class Transmission(Node, id="spectrum.transmission"):
    """A beam behind several materials: flux · Σ share(E) · exp(−Σ mu(E) · mass)."""

    materials = Input(Layer, many=True, doc="Any number of materials, on one grid.")
    spectrum = Input(Spectrum, doc="As the detector weighs it.")
    flux = Input(Image, optional=True, doc="The signal with no materials. Else 1.")
    output = Image

    @staticmethod
    def evaluate(
        materials: list[Layer], spectrum: Spectrum, flux: Image | None
    ) -> Linearized[Image]:
        grid, (energies, weights) = materials[0].image.grid, spectrum.data
        for image in filter(None, (flux, *(layer.image for layer in materials))):
            grid.require_same(image.grid)
        shares, beam = weights / weights.sum(), flux.data.ravel() if flux else 1.0
        masses = np.array([layer.data.ravel() for layer in materials])
        mu = np.array([layer.table.at(energies) for layer in materials])
        mixture = _Mixture(masses, mu)
        passed, *slopes = mixture.over_energies(np.vstack([shares, -shares * mu]))
        hardening = once(lambda: [-shares * layer.table.slopes(energies) for layer in materials])

        def push(batch: Array) -> Array:
            shifts, gains = np.hsplit(batch, 2)
            change = (mixture.over_energies(gains) - np.outer(gains.sum(1), passed)) / weights.sum()
            for mass, own in zip(masses, hardening(), strict=True):
                change += mass * mixture.over_energies(shifts * own)
            return np.asarray(beam * change)

        def pull(batch: Array) -> Array:
            batch = beam * batch
            pairs = zip(masses, hardening(), strict=True)
            shifts = sum(mixture.over_pixels(batch * mass) * own for mass, own in pairs)
            gains = (mixture.over_pixels(batch) - (batch @ passed)[:, None]) / weights.sum()
            return np.hstack([shifts, gains])

        return Linearized(
            Image(np.reshape(beam * passed, grid.shape), grid),
            materials=[diagonal(partial(np.multiply, beam, own)) for own in slopes],
            spectrum=Linear(push, pull),
            **({"flux": diagonal(lambda: passed)} if flux else {}),
        )
