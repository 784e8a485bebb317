"""Ellipses: their support values, and the search for the one that fits best."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from bie.core.errors import BieError
from bie.numerics.arrays import Array
from bie_support.problem import Problem
from bie_support.ring import Ring, best_shift, normals, require_surrounding, to_radians
from bie_support.vectors import as_column

_RATIOS = (0.02, 0.15, 0.3, 0.45, 0.6, 0.8)
"""Of the short axis to the long, in the grid from which fits start."""
_TURNS = 36
_MOST_STARTS = 4

Cost = Callable[[Array], tuple[float, Array]]
"""From an ellipse's support values to a cost and its gradient."""


class Ellipse(NamedTuple):
    centre: Array
    size: float
    """The mean of its support values about the centre, as in eq. 37. It is not a semi-axis."""
    eccentricity: float
    orientation: float
    """Of the long axis, in degrees from 0 to 180."""
    semi_axes: tuple[float, float]

    @property
    def outline(self) -> Array:
        around = normals(np.linspace(0, 2 * np.pi, 256, endpoint=False)) * self.semi_axes
        cos, sin = normals(np.radians([self.orientation]))[0]
        return np.asarray(self.centre + around @ np.array([[cos, sin], [-sin, cos]]))


def ellipse_support(
    angles: ArrayLike,
    eccentricity: float,
    orientation: float = 0.0,
    size: float = 1.0,
    centre: ArrayLike = (0.0, 0.0),
) -> Array:
    """The support values of an ellipse (eq. 37). Angles are in degrees, and go all round."""
    degrees = as_column("angles", angles)
    require_surrounding(degrees)
    ring, radians = Ring.of(degrees)[0], to_radians(degrees)
    unit = ring.size(profile(ring.radians, eccentricity, orientation))
    shift = normals(radians) @ as_column("centre", centre)
    return size / unit * profile(radians, eccentricity, orientation) + shift


def profile(radians: Array, eccentricity: float, orientation: float) -> Array:
    """The support values of a centred ellipse whose long semi-axis is 1."""
    if not 0 <= eccentricity <= 1:
        raise BieError(f"eccentricity must be from 0 to 1, not {eccentricity:g}.")
    if not np.isfinite(orientation):
        raise BieError("orientation must be finite.")
    return np.asarray(np.sqrt(1 - (eccentricity * np.sin(radians - np.radians(orientation))) ** 2))


class Fitted(NamedTuple):
    cost: float
    parameters: Array
    h: Array


class EllipseSearch:
    """Fits of ellipses to a problem's lines.

    An ellipse is the unit disc under a symmetric matrix A, moved to v, so h = |A n| + v · n. Its
    five parameters have no bounds and, unlike axes and an angle, no singularity at a circle.
    """

    def __init__(self, problem: Problem) -> None:
        if (count := len(problem.observed_ring)) < 5:
            raise BieError(
                f"Too few lines: an ellipse takes 5 or more at different angles, not {count}."
            )
        self.problem, self.ring = problem, problem.ring
        self.y, self.weights = problem.y, problem.weights

    def support(self, parameters: Array) -> tuple[Array, Array]:
        """The values, and a row of their derivatives for each parameter."""
        xx, xy, yy, x, y = parameters
        cos, sin = self.ring.normals.T
        along, across = xx * cos + xy * sin, xy * cos + yy * sin
        reach = np.hypot(along, across)
        along, across = np.array([along, across]) / np.maximum(reach, 1e-300)
        slopes = np.array([along * cos, along * sin + across * cos, across * sin, cos, sin])
        return reach + x * cos + y * sin, slopes

    def closest(self) -> list[Fitted]:
        """The distinct local minima of the misfit, best first."""

        def misfit(h: Array) -> tuple[float, Array]:
            pull = self.weights * (h - self.y)
            return float(pull @ (h - self.y)) / 2, pull

        return self.minima(misfit, self.weights)

    def minima(self, cost: Cost, stiffness: Array) -> list[Fitted]:
        """The distinct ends of descents, best first. `stiffness` is about the cost's curvature."""
        ends = [self._descend(cost, start, stiffness) for start in self._starts()]
        found: list[Fitted] = []
        for fit in sorted(ends, key=lambda end: end.cost):
            if all(np.abs(fit.h - other.h).max() > 1e-3 for other in found):
                found.append(fit)
        return found

    def has_one_best(self, fits: list[Fitted]) -> bool:
        """False if two minima tie, or the best can slide without moving an observed line."""
        best = fits[0]
        if len(fits) > 1 and fits[1].cost - best.cost < 1e-7 * abs(best.cost) + 1e-9:
            return False
        long, short = np.divide(self.ellipse(best.parameters).semi_axes, self.problem.scale)
        slopes = self.support(best.parameters)[1][:, self.problem.observed]
        freedoms = 2 if long < 1e-4 else 4 if short < 1e-3 * long else 5  # a point, a segment
        return bool(np.linalg.matrix_rank(slopes, rtol=1e-6) >= freedoms)

    def _descend(self, cost: Cost, start: Array, stiffness: Array) -> Fitted:
        """By BFGS, since Gauss-Newton stalls as an ellipse flattens to a segment."""
        slopes, total = self.support(start)[1], stiffness.sum()
        curvatures, axes = np.linalg.eigh((slopes * stiffness) @ slopes.T / total)
        whitening = axes / np.sqrt(np.maximum(curvatures, 1e-6))

        def whitened(step: Array) -> tuple[float, Array]:
            h, slopes = self.support(start + whitening @ step)
            value, gradient = cost(h)
            return value / total, slopes @ gradient @ whitening / total

        options = {"gtol": self.problem.tolerance, "maxiter": 200}
        end = scipy.optimize.minimize(
            whitened, np.zeros(5), jac=True, method="BFGS", options=options
        )
        parameters = start + whitening @ end.x
        return Fitted(float(end.fun * total), parameters, self.support(parameters)[0])

    def _starts(self) -> list[Array]:
        """The best dips on a grid of shapes. For each shape, size and centre have a closed form."""
        directions, weights = self.ring.normals, self.weights
        to_shift = np.linalg.solve((directions.T * weights) @ directions, directions.T * weights)
        y = self.y - directions @ (to_shift @ self.y)
        turns = np.arange(_TURNS) * np.pi / _TURNS
        sizes, gains = np.empty((2, _TURNS, len(_RATIOS)))
        for k, turn in enumerate(turns):
            across = (directions @ (-np.sin(turn), np.cos(turn))) ** 2
            shapes = np.sqrt(1 - np.outer(1 - np.square(_RATIOS), across))
            shapes -= shapes @ to_shift.T @ directions.T
            overlaps = shapes @ (weights * y)
            sizes[k] = overlaps / (shapes**2 @ weights)
            gains[k] = overlaps * np.abs(sizes[k])
        best = gains.max(axis=1)
        is_peak = (best >= np.roll(best, 1)) & (best >= np.roll(best, -1))
        starts = []
        for k in sorted(np.flatnonzero(is_peak).tolist(), key=lambda k: -best[k])[:_MOST_STARTS]:
            column, axis = gains[k].argmax(), normals(turns[k : k + 1])
            ratio = _RATIOS[column]
            matrix = max(sizes[k, column], 1e-6) * (ratio * np.eye(2) + (1 - ratio) * axis.T @ axis)
            reach = np.hypot(*(matrix @ directions.T))
            centre = best_shift(directions, self.y - reach, weights)
            starts.append(np.concatenate([matrix[np.triu_indices(2)], centre]))
        return starts

    def ellipse(self, parameters: Array) -> Ellipse:
        """In the caller's coordinates."""
        scale, origin = self.problem.scale, self.problem.origin
        xx, xy, yy = scale * parameters[:3]
        values, axes = np.linalg.eigh([[xx, xy], [xy, yy]])
        short, long = np.sort(np.abs(values)).tolist()
        dx, dy = axes[:, np.abs(values).argmax()]
        about_centre = self.support(np.array([xx, xy, yy, 0, 0]))[0]
        return Ellipse(
            origin + scale * parameters[3:],
            self.ring.size(about_centre),
            float(np.sqrt(1 - (short / long) ** 2)) if long else 0.0,
            float(np.degrees(np.arctan2(dy, dx)) % 180),
            (long, short),
        )
