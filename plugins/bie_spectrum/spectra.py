"""Spectra, and what shapes them on the way to the detector."""

from pathlib import Path

import numpy as np
from scipy import sparse

from bie.core.display import Exhibit, Line, Panel, Plot
from bie.core.errors import BieError
from bie.core.fields import Choice, Count, File, Input, Number, Param
from bie.core.linear import Linearized, column, matrix
from bie.core.node import Node
from bie.core.values import Value
from bie.io.tables import PATTERNS
from bie.numerics.arrays import Array
from bie_spectrum.coefficients import MadeOf, coefficients, read_by_energy

_CM_PER_MM = 0.1


class Spectrum(Value, Exhibit):
    """`data` holds a row of energies in keV, and a row of how much each counts."""

    noun = "a spectrum"

    def panels(self, name: str) -> list[Panel]:
        energies, weights = self.data
        return [Plot(name, "keV", [Line("", energies, weights / weights.sum())])]

    def __str__(self) -> str:
        return f"mean {np.average(self.data[0], weights=self.data[1]):.4g} keV"


class SingleEnergy(Node, id="spectrum.single"):
    """A beam of one energy."""

    energy = Param(100.0, positive=True, unit="keV", doc="Of every photon.")
    output = Spectrum

    @staticmethod
    def evaluate(energy: float) -> Linearized[Spectrum]:
        return Linearized(
            Spectrum(np.array([[energy], [1.0]])), energy=column(lambda: np.eye(2)[0])
        )


class Bremsstrahlung(Node, id="spectrum.bremsstrahlung"):
    """Kramers' law for a thick target: photons per energy ∝ peak / energy − 1.

    It has no characteristic lines. Add a Filter for the tube's own window.
    """

    peak = Param(150.0, positive=True, unit="keV", doc="The electrons' energy.")
    cutoff = Number(0.1, min=0.001, max=0.9, doc="The least energy, as a share of the peak.")
    count = Count(32, min=2, max=2000, doc="Of evenly spaced energies.")
    output = Spectrum

    @staticmethod
    def evaluate(peak: float, cutoff: float, count: int) -> Linearized[Spectrum]:
        shares = cutoff + (1 - cutoff) * np.arange(0.5, count) / count
        return Linearized(
            Spectrum(np.array([peak * shares, 1 / shares - 1])),
            peak=column(lambda: np.array([shares, 0 * shares])),
        )


class LoadSpectrum(Node, id="spectrum.file"):
    """A spectrum from a table with columns energy and photons."""

    file = File(PATTERNS, doc="Energies are in keV unless their heading says otherwise.")
    rows = Choice(
        "auto",
        "bins",
        "density",
        doc="For uneven energies: whether photons are counted in each row, or are per keV.",
    )
    output = Spectrum

    @staticmethod
    def evaluate(file: Path | None, rows: str) -> Spectrum:
        if file is None:
            raise BieError("Set its file.")
        energies, photons = read_by_energy(file, "photons")
        steps = np.diff(energies)
        if len(steps) > 1 and np.ptp(steps) > 0.05 * steps.mean():
            if rows == "auto":
                raise BieError(f"The energies in {file} are uneven. Set rows to bins or density.")
            photons = photons * (np.gradient(energies) if rows == "density" else 1)
        return Spectrum(np.array([energies, photons])[:, (photons > 0) & (energies > 0)])


class Slab(MadeOf):
    spectrum = Input(Spectrum, doc="What falls on it.")
    thickness = Param(1.0, min=0, unit="mm", doc="Along the beam.")
    density = Number(positive=True, unit="g/cm³", doc="Else that of the pure element.")
    output = Spectrum


def _depths(
    spectrum: Spectrum, formula: str | None, file: Path | None, density: float | None
) -> tuple[Array, Array]:
    """The attenuation per mm at each energy, and its slope by the energy."""
    table = coefficients(formula, file)
    if not (density := density or table.density):
        raise BieError("Set its density.")
    energies = spectrum.data[0]
    return _CM_PER_MM * density * table.at(energies), _CM_PER_MM * density * table.slopes(energies)


def _reweighted(
    spectrum: Spectrum, factors: Array, by_energy: Array, by_thickness: Array
) -> Linearized[Spectrum]:
    energies, weights = spectrum.data
    if not (weights * factors).sum() > 0:
        raise BieError("Nothing of the spectrum is left.")

    bands = [np.r_[factors**0, factors], weights * by_energy]
    return Linearized(
        Spectrum(np.array([energies, weights * factors])),
        spectrum=matrix(lambda: sparse.diags_array(bands, offsets=[0, -len(weights)])),
        thickness=column(lambda: np.array([0 * energies, weights * by_thickness])),
    )


class Filter(Slab, id="spectrum.filter"):
    """A spectrum after a plate, which hardens it."""

    @staticmethod
    def evaluate(
        formula: str | None,
        file: Path | None,
        spectrum: Spectrum,
        thickness: float,
        density: float | None,
    ) -> Linearized[Spectrum]:
        depths, slopes = _depths(spectrum, formula, file, density)
        passed = np.exp(-thickness * depths)
        return _reweighted(spectrum, passed, -thickness * slopes * passed, -depths * passed)


class Response(Slab, id="spectrum.response"):
    """A spectrum as a detector weighs it: by the share that its screen stops, and by energy.

    With no formula or file, the screen stops everything.
    """

    signal = Choice("energy", "count", doc="What it adds up of each photon that it stops.")

    @staticmethod
    def evaluate(
        formula: str | None,
        file: Path | None,
        spectrum: Spectrum,
        thickness: float,
        density: float | None,
        signal: str,
    ) -> Linearized[Spectrum]:
        energies, power = spectrum.data[0], signal == "energy"
        depths = slopes = passed = 0 * energies
        if formula or file:
            depths, slopes = _depths(spectrum, formula, file, density)
            passed = np.exp(-thickness * depths)
        gains = energies**power
        by_energy = power * (1 - passed) + gains * thickness * slopes * passed
        return _reweighted(spectrum, gains * (1 - passed), by_energy, gains * depths * passed)
