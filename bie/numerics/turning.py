"""Priors on polygons with evenly spaced vertices, from the angles through which they turn."""

import numpy as np
from scipy import sparse

from bie.numerics import bezier, polygon
from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.jit import kernel

_GENTLE = 0.1
"""In radians. Smaller turns cost their square, and larger ones their size."""
_STEADY = 0.05
"""In radians. Larger changes from one turn to the next cost only their logarithm."""
_STEADINESS = 0.1


class Turning:
    """The total turning, which is the same for all convex outlines, and how unsteady it is."""

    def __init__(
        self, points: Array, before: Indices, after: Indices, tension: float = 0.0
    ) -> None:
        self._before, self._after, self._tension = before, after, tension
        self._edges = polygon.as_complex(points[after] - points) + 1e-100
        self._turns = np.angle(self._edges / self._edges[before])
        self._changes = self._turns[after] - self._turns
        self._sizes = np.hypot(self._turns, _GENTLE)
        self._surprise = 1 + (self._changes / _STEADY) ** 2
        self.energy = float(
            np.sum(self._sizes - _GENTLE + self._tension * abs(self._edges))
            + _STEADINESS / 2 * np.log(self._surprise).sum()
        )

    def _linearized(self) -> tuple[Array, Array, Indices]:
        """Residuals, and for each its slopes by the four vertices that it depends on."""
        before, after, count = self._before, self._after, len(self._after)
        # How each edge's direction changes as its end moves.
        swing = polygon.as_points(1j / self._edges.conj())
        turn = np.hstack([swing[before], -swing[before] - swing, swing])
        none = np.zeros((count, 2))
        change = np.hstack([none, turn[after]]) - np.hstack([turn, none])
        trust = np.r_[self._sizes**-0.5, np.sqrt(_STEADINESS / self._surprise) / _STEADY]
        near = np.column_stack([before, np.arange(count), after, after[after]])
        slopes = trust[:, None] * np.vstack([np.hstack([turn, none]), change])
        strains = np.sqrt(2 * self._tension * abs(self._edges))
        stretch = polygon.as_points(strains / 2 / self._edges.conj())
        slopes = np.vstack([slopes, np.hstack([none, -stretch, stretch, none])])
        residuals = np.r_[trust * np.r_[self._turns, self._changes], strains]
        return residuals, slopes, np.vstack([near] * 3)

    def gradient(self) -> Array:
        by_change = _STEADINESS / _STEADY**2 * self._changes / self._surprise
        by_turn = self._turns / self._sizes + by_change[self._before] - by_change
        by_direction = by_turn - by_turn[self._after]
        by_edge = (1j * by_direction + self._tension * abs(self._edges)) / self._edges.conj()
        return polygon.as_points(by_edge[self._before] - by_edge)

    def root(self) -> Matrix:
        """Its curvature is about root.T @ root."""
        return bezier.point_rows_matrix(*self._linearized()[1:], len(self._after))

    def add_along(self, normals: Array, weight: float, gradient: Array, curvature: Array) -> None:
        """Add its gradient and curvature for moves of the vertices along their normals."""
        _add_squares(*self._linearized(), normals, weight, gradient, curvature)


@kernel
def _add_squares(
    residuals: Array,
    slopes: Array,
    near: Indices,
    normals: Array,
    weight: float,
    gradient: Array,
    curvature: Array,
) -> None:
    own = np.empty(near.shape[1])
    for row in range(len(near)):
        for k, i in enumerate(near[row]):
            own[k] = slopes[row, 2 * k] * normals[i, 0] + slopes[row, 2 * k + 1] * normals[i, 1]
        for k, i in enumerate(near[row]):
            gradient[i] += weight * residuals[row] * own[k]
            for m, j in enumerate(near[row]):
                curvature[i, j] += weight * own[k] * own[m]


class Roundness:
    """Half the mean squared distance of one loop from its best circle, over a tolerance squared."""

    def __init__(self, points: Array, own: slice, tolerance: float) -> None:
        self._own, self._count, loop = own, len(points), points[own]
        centre = loop.mean(axis=0)
        for _ in range(4):
            radii = np.hypot(*(loop - centre).T)
            self._outward = (loop - centre) / radii[:, None]
            design = np.column_stack([self._outward, np.ones(len(loop))])
            step = np.linalg.solve(design.T @ design, design.T @ radii)
            centre = centre + step[:2]
        self._basis, self._scale = np.linalg.qr(design)[0], 1 / (tolerance * np.sqrt(len(loop)))
        self._residuals = self._scale * (radii - design @ step)
        self.energy = float(self._residuals @ self._residuals) / 2

    def gradient(self) -> Array:
        """The circle is the best one, so its own motion adds nothing."""
        slopes = np.zeros((self._count, 2))
        slopes[self._own] = self._scale * self._residuals[:, None] * self._outward
        return slopes

    def root(self) -> Matrix:
        """Its curvature is about root.T @ root. Every vertex moves the circle, so it is full."""
        unexplained = self._scale * (np.eye(len(self._basis)) - self._basis @ self._basis.T)
        members = np.arange(self._count)[self._own, None]
        radial = bezier.point_rows_matrix(self._outward, members, self._count)
        return sparse.csr_array(unexplained @ radial)

    def add_along(self, normals: Array, weight: float, gradient: Array, curvature: Array) -> None:
        own, slopes = self._own, self._scale * np.sum(self._outward * normals[self._own], axis=1)
        free = self._basis * slopes[:, None]
        gradient[own] += weight * slopes * self._residuals
        curvature[own, own] += weight * (np.diag(slopes**2) - free @ free.T)
