"""The mass of a solid of revolution, as a line integral around its section.

As in a projection, the density is linear in the height and in the square of the radius between its
samples, and level beyond them.
"""

import numpy as np

from bie.numerics import bezier
from bie.numerics.arrays import Array, Indices
from bie.numerics.field import interpolation

_GAUSS = 0.5 + np.array([-0.5, 0.5]) / np.sqrt(3)


class Mass:
    """π ∮ G dz, where G integrates the density by r² from the axis. Rows run down from `top`."""

    def __init__(
        self,
        points: Array,
        after: Indices,
        signs: Array,
        radii: Array,
        top: float,
        step: float,
        rows: int,
    ) -> None:
        edges = points[after] - points
        pieces = np.clip(np.ceil(np.abs(edges[:, 1]) / step * 2), 1, 8 * rows).astype(np.int64)
        self._own = np.repeat(np.arange(len(points)), 2 * pieces)
        self._next, self._count = after[self._own], len(points)
        within = np.arange(len(self._own)) - np.repeat(2 * (np.cumsum(pieces) - pieces), 2 * pieces)
        self._t = (within // 2 + _GAUSS[within % 2]) / pieces[self._own]
        r, z = (points[self._own] + self._t[:, None] * edges[self._own]).T
        self._shares = np.pi * signs[self._own] / (2 * pieces[self._own])
        self._r, self._rises, self._step = np.maximum(r, 0), edges[self._own, 1], step
        self._levels, self._squares = (top - z) / step, radii**2
        self._down = interpolation(self._levels, rows)

    def _across(self, radii: Array) -> Array:
        """For each radius, what each column's density adds to G."""
        knots, s = self._squares, radii[:, None] ** 2
        covered = np.clip(s - knots[:-1], 0, np.diff(knots))
        outer = covered**2 / (2 * np.diff(knots))
        first, last = np.minimum(s, knots[0]), np.maximum(s - knots[-1], 0)
        return np.asarray(np.hstack([first, outer]) + np.hstack([covered - outer, last]))

    def by_density(self) -> Array:
        """The mass is the sum of this times the density."""
        radii, which = np.unique(self._r, return_inverse=True)  # few, for a whole frame
        weights = bezier.rows_matrix(
            (self._shares * self._rises)[:, None], which[:, None], len(radii)
        )
        return np.asarray(self._down.T @ weights @ self._across(radii))

    def by_points(self, density: Array) -> Array:
        rows, across, profiles = len(density), self._across(self._r), self._down @ density
        above = np.clip(np.floor(self._levels), 0, max(rows - 2, 0)).astype(np.int64)
        slopes = (density[above] - density[np.minimum(above + 1, rows - 1)]) / self._step
        by_z = np.sum(slopes * across, axis=1) * ((self._levels > 0) & (self._levels < rows - 1))
        places = np.interp(self._r**2, self._squares, np.arange(len(self._squares)))
        by_r = (
            2 * self._r * interpolation(places, len(self._squares)).multiply(profiles).sum(axis=1)
        )
        moved = (self._shares * self._rises)[:, None] * np.column_stack([by_r, by_z])
        rising = (self._shares * np.sum(profiles * across, axis=1))[:, None] * (0, 1)
        both = np.hstack(
            [(1 - self._t)[:, None] * moved - rising, self._t[:, None] * moved + rising]
        )
        ends = np.column_stack([self._own, self._next])
        return np.asarray(bezier.point_rows_matrix(both, ends, self._count).sum(axis=0))
