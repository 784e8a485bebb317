"""The Gaussian that stands for a posterior near its peak."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import linalg
from scipy.linalg import lapack
from scipy.sparse.linalg import LinearOperator, cg

from bie.core.errors import BieError
from bie.inference.uncertainty.neighbourhood import Neighbourhood
from bie.numerics.arrays import Array, Indices
from bie.numerics.krylov import solved_together

_LARGEST_FACTORED = 6000
_TOLERANCE, _LOOSE_TOLERANCE = 1e-3, 0.02
"""Of a solve's residual. A variance is then wrong by about the square."""
_MOST_ITERATIONS = 2000
_NUMBERS_TOGETHER = 1 << 21


class Gaussian:
    """Its covariance is about R Rᵀ, where R whitens the approximate curvature, or its diagonal."""

    def __init__(self, around: Neighbourhood, typical: Sequence[Array] = ()) -> None:
        self.around, self.size = around, around.size
        curvature = around.approximate(_LARGEST_FACTORED, typical)
        if not np.isfinite(curvature).all():
            raise BieError("The cost has no finite curvature at the fit.")
        self.is_factored = curvature.ndim == 2
        self._scale = (curvature.diagonal() if self.is_factored else curvature) ** -0.5
        self._factor = _factored(curvature, self._scale) if self.is_factored else np.zeros((0, 0))
        self._responses: dict[int, Array] = {}
        self.is_accurate = True
        """Whether every solve so far has converged."""

    def coloured(self, white: Array) -> Array:
        """R applied to a vector, or to each row."""
        return np.asarray(self._scale * self._divided(white, True))

    def uncoloured(self, step: Array) -> Array:
        """The inverse of that, for one step."""
        scaled = step / self._scale
        return np.asarray(scaled @ self._factor if self.is_factored else scaled)

    def whitened(self, gradient: Array) -> Array:
        """Rᵀ likewise."""
        return self._divided(self._scale * gradient, False)

    def _divided(self, rows: Array, transposed: bool) -> Array:
        if not (self.is_factored and rows.size):
            return rows
        return np.asarray(lapack.dtrtrs(self._factor, rows.T, True, transposed)[0].T)

    def response(self, force: Array, is_exact: bool = True) -> Array:
        """The covariance times a gradient: how far that force would move the fit."""
        pull = self.whitened(force)
        if is_exact or not self.is_factored:
            is_loose = not is_exact or (self.is_factored and self.around.is_costly)
            system = LinearOperator((self.size,) * 2, self._whitened_times, dtype=float)
            tolerance = _LOOSE_TOLERANCE if is_loose else _TOLERANCE
            pull, failure = cg(system, pull, rtol=tolerance, maxiter=_MOST_ITERATIONS)
            self.is_accurate &= not failure
        return self.coloured(pull)

    def response_to(self, coordinate: int) -> Array:
        """To a unit force on one coordinate."""
        if coordinate not in self._responses:
            force, is_rough = self._units(np.array([coordinate]))[0], self.around.is_costly
            self._responses[coordinate] = self.response(force, not (is_rough and self.is_factored))
        return self._responses[coordinate]

    def _whitened_times(self, white: Array) -> Array:
        return self.whitened(self.around.times(self.coloured(white)))

    def draws(self, count: int) -> Iterator[Array]:
        """Seeded steps with this covariance."""
        random = np.random.default_rng(0)
        if self.is_factored:
            yield from self.coloured(random.standard_normal((count, self.size)))
            return
        together = max(_NUMBERS_TOGETHER // self.size, 1)
        for first in range(0, count, together):
            pulls = [self.around.random_pull(random) for _ in range(min(together, count - first))]
            sides = self.whitened(np.array(pulls))
            found, is_accurate = solved_together(
                self._whitened_times, sides, _LOOSE_TOLERANCE, _MOST_ITERATIONS
            )
            self.is_accurate &= is_accurate
            yield from self.coloured(found)

    def draws_holding(self, held: Indices, count: int) -> Array:
        """The same, given that some coordinates stay at zero. It must be factored."""
        white = np.random.default_rng(0).standard_normal((count, self.size))
        fixed = np.linalg.qr(self.whitened(self._units(held)).T)[0]
        return self.coloured(white - white @ fixed @ fixed.T)

    def _units(self, coordinates: Indices) -> Array:
        return np.asarray(1.0 * (coordinates[:, None] == np.arange(self.size)))

    def root_of(self, coordinates: Indices) -> Array:
        """Steps in some coordinates alone, whose outer products sum to their covariance."""
        units = self._units(coordinates)
        steps = np.zeros_like(units)
        steps[:, coordinates] = np.linalg.qr(self.whitened(units).T, "r")
        return steps

    def spreads(self, coordinates: Indices) -> Array:
        """Roughly, their standard deviations."""
        if not self.is_factored:
            return np.asarray(self._scale[coordinates])
        return np.asarray(np.linalg.norm(self.root_of(coordinates), axis=0)[coordinates])


def _factored(curvature: Array, scale: Array) -> Array:
    """Parts that come from different binnings may fall just short of being positive together."""
    curvature *= scale
    curvature *= scale[:, None]
    for damping in 10.0 ** np.arange(-12, 1, 1.5):
        try:
            return np.asarray(linalg.cholesky(curvature, lower=True, check_finite=False))
        except linalg.LinAlgError:
            curvature.flat[:: len(scale) + 1] += damping
    raise BieError("The cost has no minimum at the fit.")
