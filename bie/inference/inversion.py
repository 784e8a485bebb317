"""The most probable image under a Gaussian-process prior that the data choose."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from bie.core.errors import BieError
from bie.core.image import Image
from bie.core.linear import dense
from bie.core.model import FULL_SCALE, Fit, Model, Ref, Step
from bie.inference.posterior import Point, Posterior
from bie.numerics import pixels
from bie.numerics.arrays import Array, Matrix
from bie.numerics.process import Family, Prior, envelope

_PRIOR_ROUNDS, _ROUNDS, _MOST_STEPS = 4, 30, 100
_SETTLED = 0.02
"""As a share of the noise in what the data determine."""
_SPRING = 3.0


class Process(NamedTuple):
    """The prior that was chosen: the image is factor · prior.image(coordinates)."""

    ref: Ref
    prior: Prior
    factor: Array
    coordinates: Array


@dataclass(frozen=True, eq=False)
class Inverted(Fit):
    process: Process | None = field(default=None, metadata={"stored": False})


def invert(model: Model, length: float | None) -> Generator[Step, None, Fit]:
    inversion = _Inversion(model, length)
    for is_settled in inversion.run():
        yield (step := inversion.point.step())
        if is_settled:
            break
    reason = (
        "Converged: further steps would be far smaller than the noise."
        if is_settled
        else "Not converged. The measurement may be too far from linear."
    )
    return Inverted(step, is_settled, reason, process=inversion.process())


class _Inversion:
    def __init__(self, model: Model, length: float | None) -> None:
        images = [v for v in model.variables if isinstance(v.start, Image)]
        if len(images) != 1 or any(v.role == "plain" for v in model.variables if v not in images):
            raise BieError("It varies one Pixel Image, and nothing else.")
        (self.variable,), self.held = images, {v.ref: v.start for v in model.variables}
        self.ref, self.posterior = self.variable.ref, Posterior(model)
        # From nothing, so that running it again gives the same answer.
        self.image = np.zeros(self.variable.start.grid.shape)
        self.point, self.noise = self._at(self.image), 1.0
        self.coordinates = np.zeros(0)
        """The image in the prior's own terms, from which each solve starts."""
        self.enough = 0.0
        """The χ² of a change too small to matter."""
        self.terms = list(self.point.evaluation.terms)
        if not self.point.evaluation.cost.comparisons:
            raise BieError("Its cost has no likelihood.")
        step = model.at(self.held).value(self.ref.node).grid.spacing[0] if length else 1.0
        self.family = Family(self._row_curvature(), length and length / step)

    def _at(self, image: Array) -> Point:
        return self.posterior.at(
            {**self.held, self.ref: self.variable.start.like(image)}, FULL_SCALE
        )

    def _curvature(self, directions: Matrix) -> Matrix:
        return sum(self.point.evaluation.curvatures({self.ref: directions}, self.terms).values())

    def _row_curvature(self) -> Array:
        """Of a row that is measured better than most, since some may be masked or cut short."""
        rows, columns = self.image.shape
        comb = np.arange(columns)[None] % max(columns // 6, 1) == 0
        combs = sparse.kron(sparse.eye_array(rows), 1.0 * comb, format="csr")
        firmness = self._curvature(combs).diagonal()
        if not firmness.any():
            raise BieError(f"The data say nothing about {self.ref}.")
        row = np.argsort(firmness)[-1 - np.count_nonzero(firmness) // 10]
        return dense(
            self._curvature(sparse.eye_array(columns, rows * columns, k=row * columns).tocsr())
        )

    def _slope(self) -> Array:
        return self.point.evaluation.gradient([self.ref])[0].reshape(self.image.shape)

    def _pull(self, slope: Array) -> Array:
        """That of data measured alike in every row, whose cost has the same slope here."""
        return self.image @ self.family.curvature - slope

    def _move_to(self, image: Array) -> float:
        """Returns the χ² between the old image's prediction and the new one's."""
        change, self.image, self.point = image - self.image, image, self._at(image)
        return float(np.sum(change @ self.family.curvature * change))

    def run(self) -> Iterator[bool]:
        """Yield at each new image whether it is the answer."""
        yield False
        # The pull of the first guess is marred by whatever the one row's curvature leaves out.
        for _ in range(_PRIOR_ROUNDS):
            slope = self._slope()
            prior = self.family.best(self._pull(slope), self.noise)
            freedoms = max(float(np.sum(prior.stiffness / (1 + prior.stiffness))), 1.0)
            self.enough = _SETTLED * freedoms * self.noise
            self.coordinates = prior.estimate(self._pull(slope))
            is_settled = self._move_to(self._solved(prior, 1.0, slope)) < self.enough
            self.noise = _noise_factor(self.point)
            yield False
            if is_settled:
                break
        factor, bounds = envelope(self.image), (self.variable.lower, self.variable.upper)
        self._chosen = prior, factor
        self.coordinates = prior.estimate(self.image @ self.family.curvature / factor)
        for _ in range(_ROUNDS):
            if self._move_to(self._solved(prior, factor, self._slope(), bounds)) < self.enough:
                self._move_to(np.clip(self.image, *bounds))
                yield True
            yield False

    def process(self) -> Process:
        return Process(self.ref, *self._chosen, self.coordinates)

    def _solved(
        self,
        prior: Prior,
        factor: Array | float,
        slope: Array,
        bounds: tuple[float, float] = (-inf, inf),
    ) -> Array:
        """The minimum for the graph's own curvature, by conjugate gradients.

        Pixels that are out of bounds are pulled back, about as firmly as the data hold them.
        """
        scale, nearest = (1 + prior.stiffness) ** -0.5, np.clip(self.image, *bounds)
        springs = _SPRING * self.family.curvature.diagonal() * (nearest != self.image)

        def curved(image: Array) -> Array:
            evaluation, tangent = self.point.evaluation, {self.ref: image.reshape(1, -1)}
            parts = [evaluation.curvature_times(own, tangent, [self.ref])[0] for own in self.terms]
            return np.asarray(np.sum(parts, axis=0)).reshape(image.shape)

        def times(vector: Array) -> Array:
            image = factor * prior.image(scale * vector)
            pull = prior.transposed(factor * (curved(image) + springs * image))
            return scale * (scale * vector + pull)

        if len(scale):
            pull = prior.transposed(factor * (curved(self.image) - slope + springs * nearest))
            system = LinearOperator((len(scale),) * 2, times, dtype=float)
            limits = {"rtol": 1e-9, "atol": np.sqrt(self.enough) / 3, "maxiter": _MOST_STEPS}
            self.coordinates = (
                scale * cg(system, scale * pull, self.coordinates / scale, **limits)[0]
            )
        return factor * prior.image(self.coordinates)


def _noise_factor(point: Point) -> float:
    """How much noisier blocks of the residual are than if pixels shared no noise."""
    factors = [1.0]
    for comparison in point.evaluation.cost.comparisons:
        blocks = comparison.residual.data
        for _ in range(2 * (min(blocks.shape) >= 64)):
            blocks = pixels.block_sums(blocks) / 2
        factors.append(pixels.noise_level(blocks) ** 2)
    return max(factors) if max(factors) > 1.3 else 1.0
