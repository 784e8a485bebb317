"""Attenuation that depends on energy: spectra, materials and what passes through them."""

from bie_spectrum.attenuation import Material, Transmission
from bie_spectrum.spectra import Bremsstrahlung, Filter, LoadSpectrum, Response, SingleEnergy

__all__ = [
    "Bremsstrahlung",
    "Filter",
    "LoadSpectrum",
    "Material",
    "Response",
    "SingleEnergy",
    "Transmission",
]
