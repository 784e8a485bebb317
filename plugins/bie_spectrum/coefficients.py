"""Mass attenuation coefficients in cm²/g, at energies in keV. No table is used beyond its range."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from bie.core.errors import BieError
from bie.core.fields import File, Text
from bie.core.files import content_hash
from bie.core.node import Node
from bie.io.tables import PATTERNS, Table
from bie.numerics.arrays import Array

MAX_ROWS = 20_000
_KEV = {"ev": 1e-3, "kev": 1.0, "mev": 1e3}
_XRAYDB_RANGE = 0.5, 800.0
_HEAVIEST = 98
_LOOKS_LIKE_MEV, _LOOKS_LIKE_EV = 25, 30_000


def read_by_energy(path: Path, column: str) -> tuple[Array, Array]:
    """Energies in keV, rising, and another column. The heading may say eV or MeV instead."""
    table = Table(path, ["energy", column], max_rows=MAX_ROWS)
    energies, values = table.values[np.argsort(table.values[:, 0], kind="stable")].T
    units = set(re.findall(r"(?<![a-z])(?<!/)(?<!per )[km]?ev\b", table.heading.lower()))
    if len(units) > 1 or not (units or _LOOKS_LIKE_MEV < energies[-1] < _LOOKS_LIKE_EV):
        raise BieError(
            f"Cannot read {path}: energies up to {energies[-1]:g} may not be in keV. Head their "
            "column 'energy (keV)', 'energy (MeV)' or 'energy (eV)'."
        )
    if energies[0] < 0 or values.min() < 0 or not values[energies > 0].any():
        raise BieError(f"Cannot read {path}: its numbers must be 0 or more, and not all 0.")
    return energies * _KEV[units.pop() if units else "kev"], values


@dataclass(frozen=True, eq=False)
class Coefficients:
    source: str
    lowest: float
    highest: float
    lookup: Callable[[Array], Array]
    density: float | None = None
    """In g/cm³, for an element."""

    def at(self, energies: Array) -> Array:
        beyond = (energies < self.lowest * (1 - 1e-9)) | (energies > self.highest * (1 + 1e-9))
        if beyond.any():
            furthest = energies.max() if energies.max() > self.highest else energies.min()
            raise BieError(
                f"{self.source} covers {self.lowest:g} to {self.highest:g} keV, but the spectrum "
                f"reaches {furthest:.4g} keV. Set file to a table that covers it."
            )
        return self.lookup(np.clip(energies, self.lowest, self.highest))

    def slopes(self, energies: Array) -> Array:
        below, above = (
            np.clip(energies * own, self.lowest, self.highest) for own in (1 - 1e-7, 1 + 1e-7)
        )
        return (self.lookup(above) - self.lookup(below)) / (above - below)


class MadeOf(Node):
    formula = Text(doc="Such as Al or C2H3Cl, from xraydb, which covers 0.5 to 800 keV.")
    file = File(PATTERNS, doc="Instead, a table with columns energy and mu (cm²/g).")


def coefficients(formula: str | None, file: Path | None) -> Coefficients:
    if file:
        return _tabulated(file, content_hash(file))
    if not formula or not formula.strip():
        raise BieError("Set its formula, or its file.")
    return _of_formula(formula.strip())


@lru_cache(maxsize=32)
def _tabulated(path: Path, _content: str) -> Coefficients:
    energies, mu = read_by_energy(path, "mu")
    if not (energies[0] > 0 and mu.min() > 0 and energies[-1] > energies[0]):
        raise BieError(
            f"Cannot read {path}: it needs two or more energies, and all numbers above 0."
        )
    order = np.lexsort([mu, energies])  # an absorption edge is two rows, and mu jumps up at it
    x, y = np.log(energies[order]), np.log(mu[order])
    return Coefficients(
        path.name, energies[0], energies[-1], lambda at: np.exp(np.interp(np.log(at), x, y))
    )


@lru_cache(maxsize=32)
def _of_formula(formula: str) -> Coefficients:
    import xraydb  # it takes a second to load

    try:
        atoms = xraydb.chemparse(formula)
    except (ValueError, RecursionError) as error:
        raise BieError(
            f"{formula!r:.60} is not a formula such as H2O. Letter case matters."
        ) from error
    if not sum(atoms.values()) > 0 or max(map(xraydb.atomic_number, atoms)) > _HEAVIEST:
        raise BieError(f"xraydb has no coefficients for {formula!r:.60}. Set file instead.")
    if re.search("D(?![a-z])", formula):
        raise BieError("xraydb gives deuterium the mass of hydrogen. Set file instead.")
    masses = {element: count * xraydb.atomic_mass(element) for element, count in atoms.items()}

    @lru_cache(maxsize=8)
    def mixed(energies: bytes) -> Array:
        ev = 1e3 * np.frombuffer(energies)
        each = [xraydb.mu_elam(element, ev) for element in masses]
        return np.asarray(np.average(each, axis=0, weights=list(masses.values())))

    density = xraydb.atomic_density(*atoms) if len(atoms) == 1 else None
    return Coefficients("xraydb", *_XRAYDB_RANGE, lambda at: mixed(at.tobytes()), density)
