"""Measurements as the estimators need them: checked, merged, centred and rescaled."""

from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from bie.core.errors import BieError
from bie.numerics.arrays import Array, Mask
from bie_support.qp import Program, Solution
from bie_support.ring import Ring, best_shift, normals, require_surrounding, to_radians
from bie_support.vectors import SupportVector, as_column

_LEAST_NOISE = 1e-4
"""As a fraction of the object's size: what is assumed of lines that show no noise."""


class Problem:
    """Values `y` with `weights` 1/σ² on a `ring`, about the data's centre and in units of `scale`.

    A solver's tolerances hold in these terms wherever the object is and whatever its units. An
    unobserved angle has weight 0.
    """

    def __init__(
        self, angles: ArrayLike, h: ArrayLike, sigma: ArrayLike | None, at: ArrayLike | None = None
    ) -> None:
        self.angles = as_column("angles", angles)
        values = as_column("h", h, len(self.angles), gaps=True)
        seen = ~np.isnan(values)
        require_surrounding(self.angles[seen])
        sigmas = checked_sigmas(
            noise_level(angles, h) if sigma is None else sigma, self.angles, seen
        )
        more = np.empty(0) if at is None else as_column("at", at)
        self.ring, places = Ring.of(np.concatenate([self.angles, more]))
        self.places = places[: len(seen)][seen]
        self._radians = to_radians(self.angles[seen])

        directions, relative = normals(self._radians), (sigmas.min() / sigmas) ** 2
        self.origin = best_shift(directions, values[seen], relative)
        about_origin = values[seen] - directions @ self.origin
        if np.abs(about_origin).max() <= 1e-14 * np.abs(values[seen]).max():
            about_origin[:] = 0  # the lines meet in a point
        self.scale = _scale(about_origin, relative, float(sigmas.min()))
        self.measured = about_origin / self.scale
        """Each observed line's value, before repeats are merged."""
        self._precisions = (self.scale / sigmas) ** 2

        self.weights = self._merged(self._precisions)
        self.observed = self.weights > 0
        self.y = self._merged(self._precisions * self.measured / self.weights[self.places])
        self.observed_ring = Ring(self.ring.radians[self.observed])
        total = float(self.weights.sum())
        self.gap = min(1e-9, 1e-14 * total)
        """How far above its least an objective may be left. It keeps h within 1e-7 of the size."""

    def _merged(self, by_line: Array) -> Array:
        return np.bincount(self.places, by_line, len(self.ring)).astype(float)

    @property
    def tolerance(self) -> float:
        """A change of h that matters neither beside the object nor beside the noise."""
        return min(1e-8, 1e-5 / float(np.sqrt(self.weights.sum())))

    def misfit(self, h: Array) -> float:
        """Half of χ² for values on the ring, without the scatter among repeats."""
        return float(self.weights @ (h - self.y) ** 2) / 2

    def whole_misfit(self, h: Array) -> float:
        """Half of χ² over the lines as they were given."""
        residuals = self.ring.support(h, self._radians) - self.measured
        return float(self._precisions @ residuals**2) / 2

    def scatter(self, nearest: Array) -> tuple[float, float, int]:
        """χ² about the `closest` values, its likely degrees of freedom, and the most it has."""
        ring = self.observed_ring
        # The fit spends 1 to 2 degrees of freedom on each face that it keeps: 1.25 in simulations.
        count, faces = len(self.measured), int(np.count_nonzero(ring.faces(nearest) > 1e-6))
        freedom = max(count - 1.25 * faces, (count - faces) / 2, 1)
        chi2 = 2 * self.whole_misfit(ring.support(nearest, self.ring.radians))
        return chi2, freedom, max(count - faces, 1)

    def placed(self, h: Array) -> Array:
        """The same object, moved to where it fits best."""
        return h + self.ring.normals @ best_shift(self.ring.normals, self.y - h, self.weights)

    def closest(self) -> Solution:
        """The consistent values nearest the data, on `observed_ring`."""
        weights, y = self.weights[self.observed], self.y[self.observed]
        return Program(self.observed_ring, weights, weights * y).solve(self.gap)

    def vector(self, h: Array) -> SupportVector:
        """Values on the ring, in the caller's coordinates again."""
        return SupportVector(self.ring, self.scale * h, self.origin)


def _scale(values: Array, weights: Array, sigma: float) -> float:
    """The RMS of the values, unless that is lost beside sigma."""
    scale = sigma * float(np.sqrt(np.average((values / sigma) ** 2, weights=weights)))
    if scale > 1e9 * sigma:
        raise BieError(
            f"A sigma of {sigma:g} is under a billionth of the object's size, {scale:g}. "
            "Give sigma in the unit of h."
        )
    return max(scale, 1e-9 * sigma) if scale else sigma


def checked_sigmas(sigma: ArrayLike, angles: Array, seen: Mask) -> Array:
    """For each observed line."""
    each = np.full(len(angles), sigma) if np.ndim(sigma) == 0 else sigma
    sigmas = as_column("sigma", each, len(angles), gaps=True)[seen]
    if (bad := ~(sigmas > 0)).any():
        where = f" at {angles[seen][bad][0]:g}°" if np.ndim(sigma) else ""
        value = "missing" if np.isnan(sigmas[bad][0]) else f"{sigmas[bad][0]:g}"
        raise BieError(f"sigma must be positive, but is {value}{where}.")
    return sigmas


def noise_level(angles: ArrayLike, h: ArrayLike) -> float:
    """One sigma for all the lines, from how far they lie from the closest consistent ones."""
    values = as_column("h", h, len(as_column("angles", angles)), gaps=True)
    spread = float(np.nanmax(np.abs(values), initial=0.0)) or 1.0
    problem = Problem(angles, values, spread)
    chi2, freedom, _ = problem.scatter(problem.closest().x)
    return max(spread * sqrt(chi2 / freedom), _LEAST_NOISE * problem.scale)
