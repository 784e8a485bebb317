"""The posterior around an Inversion's answer, whose prior is the solver's and not the graph's."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse.linalg import LinearOperator

from bie.core.errors import BieError
from bie.core.study import Study
from bie.inference.axes import Axes
from bie.inference.inversion import Inverted, Process
from bie.inference.uncertainty.neighbourhood import Neighbourhood
from bie.numerics.arrays import Array


def neighbourhood_of(study: Study) -> Neighbourhood:
    if not isinstance(study.fit, Inverted):
        return Neighbourhood(study)
    if study.fit.process is None:
        raise BieError("Run the Inversion again first.")
    return _InProcess(study, study.fit.process)


class _InProcess(Neighbourhood):
    """In the prior's own coordinates, where it is the vague one. Bounds are left out."""

    def __init__(self, study: Study, process: Process) -> None:
        super().__init__(study)
        self._process, (ref, prior, factor, _) = process, process
        axes: Axes = self.axes[ref]
        axes.rows = LinearOperator(
            (len(prior.stiffness), factor.size),
            lambda pull: prior.transposed(factor * pull.reshape(factor.shape)),
            lambda coordinates: factor * prior.image(coordinates.ravel()),
            dtype=float,
        )
        self._arrange({ref: axes})

    @cached_property
    def limits(self) -> tuple[Array, Array]:
        return np.full(self.size, -np.inf), np.full(self.size, np.inf)

    @cached_property
    def vague(self) -> Array:
        return np.ones(self.size)

    @cached_property
    def unfounded(self) -> Array:
        return np.zeros(self.size)

    @property
    def expected(self) -> Array:
        return -self._process.coordinates

    def times(self, step: Array) -> Array:
        return step + self._times(list(self.point.evaluation.terms), step)

    def approximate(self, typical: Sequence[Array] = ()) -> Array:
        return 1 + self._process.prior.stiffness * float(np.mean(self._process.factor**2))

    @property
    def freedoms(self) -> float:
        return float(np.sum(1 - 1 / self.approximate()))

    def pixel_variances(self) -> Array:
        return self._process.prior.variances(self._process.factor)


def found_only_noise(study: Study) -> bool:
    """Its prior then allows nothing but zero, which would give error bars of zero."""
    process = study.fit.process if isinstance(study.fit, Inverted) else None
    return process is not None and not process.prior.bands
