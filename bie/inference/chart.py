"""The posterior near one point, as a function of a flat vector."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse.linalg import LinearOperator

from bie.core.errors import BieError
from bie.core.image import Image
from bie.core.model import Ref, Variable
from bie.inference.axes import axes_of
from bie.inference.curvature import curvatures
from bie.inference.posterior import Point
from bie.numerics.arrays import Array, Mask, Matrix

_MOST_DIRECT_PIXELS = 600
_WIDE = ("field", "density")


class Chart:
    """Flat coordinates for the `free` variables, with zero at `point`.

    The likelihoods' curvature, which is costly, is taken from any `nearby` chart.
    """

    def __init__(
        self, point: Point, free: Sequence[Variable], nearby: "Chart | None" = None
    ) -> None:
        self.point = point
        self.free = sorted(free, key=lambda variable: variable.role in _WIDE)
        self.axes = {variable.ref: axes_of(variable, point) for variable in self.free}
        self.spans: dict[Ref, slice] = {}
        self.size = 0
        for ref, axes in self.axes.items():
            self.spans[ref] = slice(self.size, self.size + axes.rows.shape[0])
            self.size += axes.rows.shape[0]
        terms = point.evaluation.terms
        self.likelihoods = [name for name, cost in terms.items() if cost.comparisons]
        self.priors = [name for name in terms if name not in self.likelihoods]
        self._borrowed: dict[str, Matrix] = {}
        if nearby and nearby.spans == self.spans:
            self._borrowed = {name: nearby.curvatures[name] for name in self.likelihoods}
        self.is_matrix_free = any(
            isinstance(v.start, Image) and v.start.data.size > _MOST_DIRECT_PIXELS for v in free
        )

    @cached_property
    def gradient(self) -> Array:
        return self._projected(self.point.evaluation.gradient(list(self.axes)))

    def _projected(self, parts: Sequence[Array]) -> Array:
        pairs = zip(self.axes.values(), parts, strict=True)
        return np.concatenate([axes.rows @ part.ravel() for axes, part in pairs])

    @cached_property
    def blocked(self) -> Mask:
        parts = [axes.blocked(self.gradient[self.spans[ref]]) for ref, axes in self.axes.items()]
        return np.concatenate(parts)

    @cached_property
    def curvatures(self) -> dict[str, Matrix]:
        """Each term's: an array, a sparse array, or for many pixels a likelihood's operator."""
        directions = {ref: axes.rows for ref, axes in self.axes.items()}
        if self.is_matrix_free or self._borrowed:
            known = self._borrowed or {name: self._operator(name) for name in self.likelihoods}
            return self.point.evaluation.curvatures(directions, self.priors) | known
        wide = {v.ref for v in self.free if v.role in _WIDE}
        return curvatures(self.point, directions, wide)

    def _operator(self, term: str) -> LinearOperator:
        def times(vector: Array) -> Array:
            tangents = {
                r: (a.rows.T @ vector.ravel()[self.spans[r]])[None] for r, a in self.axes.items()
            }
            return self._projected(
                self.point.evaluation.curvature_times(term, tangents, [*self.axes])
            )

        return LinearOperator((self.size, self.size), times, dtype=np.float64)

    def times(self, vector: Array) -> Array:
        """The whole curvature applied to a vector."""
        return sum((own @ vector for own in self.curvatures.values()), np.zeros(self.size))

    def diagonal(self, terms: Sequence[str]) -> Array:
        """Of the sum of the terms' curvatures."""
        return sum((self._diagonals[name] for name in terms), np.zeros(self.size))

    @cached_property
    def _diagonals(self) -> dict[str, Array]:
        return {
            name: self._probed_diagonal(own) if isinstance(own, LinearOperator) else own.diagonal()
            for name, own in self.curvatures.items()
        }

    def _probed_diagonal(self, operator: LinearOperator) -> Array:
        """Its mean over each variable, from one probe."""
        means = np.zeros(self.size)
        for span in self.spans.values():
            probe = np.zeros(self.size)
            probe[span] = np.random.default_rng(0).choice([-1, 1], span.stop - span.start)
            means[span] = probe @ (operator @ probe) / (probe @ probe)
        return means

    @cached_property
    def stiffness(self) -> Array:
        """How firmly the data hold each coordinate: the yardstick that makes steps unit-free."""
        stiffness, from_priors = self.diagonal(self.likelihoods), self.diagonal(self.priors)
        for variable in self.free:
            own = stiffness[self.spans[variable.ref]]
            if own.size:
                held = from_priors[self.spans[variable.ref]].mean()
                typical = (own.mean() + held if own.size == 1 else own.mean() or held) or 1.0
                np.maximum(own, (1e-6 if variable.role == "level" else 0.3) * typical, out=own)
        return stiffness

    @cached_property
    def drag(self) -> Array:
        return np.concatenate([a.drag + np.zeros(a.rows.shape[0]) for a in self.axes.values()])

    def worthwhile(self, tolerance: float) -> float:
        """The least gain in cost that counts, for a `tolerance` per coordinate."""
        return tolerance * max(self.size, 10) * self.point.excess

    def allowed(self, step: Array) -> Array:
        """A step clipped to the bounds."""
        return np.concatenate([a.allowed(step[self.spans[ref]]) for ref, a in self.axes.items()])

    def moved(self, step: Array) -> tuple[Point | None, Array]:
        """The point after as much of `step` as is allowed, and how much that is.

        There is no point if outlines would cross, or a node cannot take the values.
        """
        moves = {ref: axes.moved(step[self.spans[ref]]) for ref, axes in self.axes.items()}
        taken = np.concatenate([own for _, own in moves.values()])
        try:
            point = self.point.changed({ref: value for ref, (value, _) in moves.items()})
        except BieError:
            return None, taken
        return None if point.is_tangled else point, taken
