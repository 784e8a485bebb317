"""Rays past an axis, from a point or parallel.

A ray passes the axis at a distance p. At a depth t beyond that closest point its radius is
√(p² + t²), and its height has changed in proportion to t.
"""

from typing import NamedTuple

import numpy as np

from bie.numerics.arrays import Array, Indices


class Rays(NamedTuple):
    """One for each pixel right of the axis, on a detector moved to the axis. Row 0 is on top."""

    rows: int
    columns: int
    dx: float
    dy: float
    top: float
    vergence: float
    """One over the distance from the source to the axis."""

    def passing(self, places: Array) -> tuple[Array, Array]:
        """For rays at these columns, p and the cosine of their angle to the central ray."""
        cosines = 1 / np.hypot(1, self.vergence * self.dx * places)
        return self.dx * places * cosines, cosines


class Mesh(NamedTuple):
    """Where a density's samples lie. Beyond the first and last of them it stays the same."""

    rows: int
    columns: int
    dx: float
    dy: float
    left: float
    """The first column's radius. Columns at negative radii are not used."""
    top: float
    """The first row's height."""

    def knots(self) -> tuple[Array, Indices]:
        """Squared radii, from within the axis to far outside, and the column for each."""
        radii = self.left + self.dx * np.arange(self.columns)
        used = np.flatnonzero(radii > -1e-6 * self.dx)
        squares = np.r_[-(self.dx**2), radii[used] ** 2, (1e6 * self.edge) ** 2]
        return squares, np.r_[used[0], used, used[-1]]

    @property
    def edge(self) -> float:
        return self.left + self.dx * (self.columns - 0.5)
