"""The Gaussian that stands for a posterior near its peak."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

from bie.core.errors import BieError
from bie.inference.uncertainty.neighbourhood import Neighbourhood
from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.factors import DenseFactor, SparseFactor, units
from bie.numerics.krylov import solved_together

_TOLERANCE, _LOOSE_TOLERANCE = 1e-3, 0.02
"""Of a solve's residual. A variance is then wrong by about the square."""
_MOST_ITERATIONS = 2000
_NUMBERS_TOGETHER = 1 << 21


class Gaussian:
    """Its covariance is about R Rᵀ, where R whitens the approximate curvature, or its diagonal."""

    def __init__(self, around: Neighbourhood, typical: Sequence[Array] = ()) -> None:
        self.around, self.size = around, around.size
        curvature = around.approximate(typical)
        if not np.isfinite(curvature.sum()):
            raise BieError("The cost has no finite curvature at the fit.")
        self.is_factored = curvature.ndim == 2
        self._scale = (curvature.diagonal() if self.is_factored else curvature) ** -0.5
        self._factor = _factored(curvature, self._scale) if self.is_factored else None
        self._responses: dict[int, Array] = {}
        self.is_accurate = True
        """Whether every solve so far has converged."""

    def coloured(self, white: Array) -> Array:
        """R applied to a vector, or to each row."""
        return np.asarray(self._scale * (self._factor.coloured(white) if self._factor else white))

    def uncoloured(self, step: Array) -> Array:
        """The inverse of that."""
        scaled: Array = step / self._scale
        return self._factor.uncoloured(scaled) if self._factor else scaled

    def whitened(self, gradient: Array) -> Array:
        """Rᵀ likewise."""
        scaled: Array = self._scale * gradient
        return self._factor.whitened(scaled) if self._factor else scaled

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
            force, is_rough = self.unit(coordinate), self.around.is_costly
            self._responses[coordinate] = self.response(force, not (is_rough and self.is_factored))
        return self._responses[coordinate]

    def unit(self, coordinate: int) -> Array:
        return np.asarray(units(np.array([coordinate]), self.size)[0])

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
        assert self._factor
        white = np.random.default_rng(0).standard_normal((count, self.size))
        return np.asarray(self._scale * self._factor.coloured_holding(held, white))

    def probes(self, count: int) -> Array:
        """Steps whose outer products sum to about the covariance. It must be factored.

        Each moves every `count`th coordinate either way, so they are exact where only neighbours
        interact, and no worse than draws elsewhere.
        """
        index, white = np.arange(self.size), np.zeros((min(count, self.size), self.size))
        white[index % count, index] = np.random.default_rng(0).choice([-1, 1], self.size)
        return self.coloured(white)

    def root_of(self, coordinates: Indices) -> Array:
        """Steps in some coordinates alone, whose outer products sum to their covariance."""
        steps = np.zeros((len(coordinates), self.size))
        steps[:, coordinates] = np.linalg.qr(self.whitened(units(coordinates, self.size)).T, "r")
        return steps

    def spreads(self, coordinates: Indices) -> Array:
        """Roughly, their standard deviations."""
        if not self.is_factored:
            return np.asarray(self._scale[coordinates])
        return np.asarray(np.linalg.norm(self.root_of(coordinates), axis=0)[coordinates])


def _factored(curvature: Matrix, scale: Array) -> DenseFactor | SparseFactor:
    """Parts that come from different binnings may fall just short of being positive together."""
    if is_dense := isinstance(curvature, np.ndarray):
        curvature *= scale
        curvature *= scale[:, None]
    else:
        curvature = sparse.diags_array(scale) @ curvature @ sparse.diags_array(scale)
    diagonal = np.diag_indices(len(scale))
    for damping in 10.0 ** np.arange(-12, 1, 1.5):
        try:
            return DenseFactor(curvature) if is_dense else SparseFactor(curvature)
        except linalg.LinAlgError:
            curvature[diagonal] += damping
    raise BieError("The cost has no minimum at the fit.")
