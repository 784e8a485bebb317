"""The posterior around a fit, in flat coordinates that are zero there and never change."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import inf

import numpy as np
from scipy import sparse

from bie.core.array_settings import OutlineNumbers
from bie.core.errors import BieError
from bie.core.linear import dense
from bie.core.model import FULL_SCALE, Ref, Values
from bie.core.study import Study
from bie.inference.axes import Axes, PointAxes
from bie.inference.chart import Chart
from bie.inference.evidence import Evidence
from bie.inference.posterior import Point, Posterior
from bie.numerics import polygon
from bie.numerics.arrays import Array, Indices, Mask, Matrix

_LEAST_TURN = 0.35
"""In radians. A point that turns its outline by less would slide along it and change nothing."""
_COSTLY = 500_000
"""Pixels, above which the model is evaluated as seldom as will do."""
_LARGEST_DENSE = 6000
_SPARSE, _WIDEST = 0.04, 300
"""A matrix is factored as a sparse one if a mean row is less full, as a share and as a count."""
_VAGUE = 1e-11
"""The precision of a number with no prior, as a share of how firmly the data hold it alone."""


class Neighbourhood:
    """Every coordinate also has a Gaussian prior of precision `vague`, so that all is finite."""

    def __init__(self, study: Study, point: Point | None = None) -> None:
        self.study, fitted = study, {v.ref: v.start for v in study.variables}
        self.point = point or Posterior(study).at(fitted, FULL_SCALE)
        self.chart = Chart(self.point, [v for v in study.variables if v.role != "weight"])
        self._arrange(self.chart.axes)

    def _arrange(self, axes: Mapping[Ref, Axes]) -> None:
        self.axes, self.refs = axes, list(axes)
        self._kept = {ref: _matters(own) for ref, own in axes.items()}
        for ref in (ref for ref, own in axes.items() if isinstance(own.value, OutlineNumbers)):
            # A hole's level is not used.
            self._kept[ref] = self.chart.diagonal(self.chart.likelihoods)[self.chart.spans[ref]] > 0
        ends = np.cumsum([0, *(own.sum() for own in self._kept.values())]).tolist()
        self.spans = dict(zip(self.refs, map(slice, ends, ends[1:]), strict=True))
        self.size: int = ends[-1]
        if not self.size:
            raise BieError("The fit has varied nothing.")

    @cached_property
    def _mask(self) -> Mask:
        return np.concatenate(list(self._kept.values()))

    def indices(self, ref: Ref) -> Indices:
        """Which of an array's numbers its coordinates are."""
        return np.flatnonzero(self._kept[ref])

    def _whole(self, ref: Ref, steps: Array) -> Array:
        """A variable's part of each step, in all its axes' coordinates."""
        whole = np.zeros((*steps.shape[:-1], len(self._kept[ref])))
        whole[..., self._kept[ref]] = steps[..., self.spans[ref]]
        return whole

    def feeding(self, node: str) -> list[Ref]:
        return [ref for ref in self.study.feeding(node) if ref in self.axes]

    def values(self, step: Array, refs: Iterable[Ref] | None = None) -> Values:
        moved = {ref: self.axes[ref].displaced(self._whole(ref, step)) for ref in refs or self.refs}
        return {**self.point.values, **moved}

    def tangents(self, steps: Array, refs: Iterable[Ref] | None = None) -> dict[Ref, Matrix]:
        """How each row of `steps` changes the variables, to first order."""
        return {r: (self.axes[r].columns @ self._whole(r, steps).T).T for r in refs or self.refs}

    def pulled(self, gradients: Mapping[Ref, Array], values: Values) -> Array:
        """A gradient by some of the variables where they have `values`, in these coordinates."""
        total = np.zeros(self.size)
        for ref, own in gradients.items():
            total[self.spans[ref]] = self.axes[ref].pulled(own, values[ref])[self._kept[ref]]
        return total

    @cached_property
    def limits(self) -> tuple[Array, Array]:
        lower, upper = map(
            np.concatenate, zip(*(a.limits() for a in self.axes.values()), strict=True)
        )
        return lower[self._mask], upper[self._mask]

    @cached_property
    def vague(self) -> Array:
        firmness, parts = self.chart.stiffness, []
        for ref, axes in self.axes.items():
            own = firmness[self.chart.spans[ref]]
            if isinstance(axes, PointAxes):
                # An outline stays near the frame, and a corner does not slide past its neighbours.
                parts.append(np.where(axes.slides, _gaps(axes), self.frame(axes)) ** -2.0)
            else:
                parts.append(_VAGUE * own)
        return np.asarray(np.concatenate(parts)[self._mask])

    @cached_property
    def unfounded(self) -> Array:
        """The vague prior where it stands for no knowledge. An answer that rests on it is none."""
        return np.where(self.slides, 0.0, self.vague)

    @cached_property
    def slides(self) -> Mask:
        """The coordinates that run along an outline."""
        each = [getattr(own, "slides", np.zeros(own.rows.shape[0])) for own in self.axes.values()]
        return np.asarray(np.concatenate(each)[self._mask], np.bool_)

    def frame(self, axes: Axes) -> float:
        """The size of what the data show, where the outlines are."""
        posterior = self.point.posterior
        if posterior.grid is None:
            return 10 * float(np.ptp(np.asarray(axes.value)) or 1.0)
        return posterior.pixel * (
            posterior.grid.shape[1] if posterior.scan else max(posterior.grid.shape)
        )

    @property
    def expected(self) -> Array | float:
        """The centre of the vague prior."""
        return 0.0

    def at(self, step: Array) -> Point | None:
        """None where a node cannot take the values."""
        try:
            return self.point.posterior.at(self.values(step), FULL_SCALE)
        except BieError:
            return None

    def energy(self, step: Array) -> tuple[float, Array, Point | None]:
        """The cost, with its gradient."""
        if (point := self.at(step)) is None:
            return inf, np.zeros(self.size), None
        offset = step - self.expected
        parts = dict(zip(self.refs, point.evaluation.gradient(self.refs), strict=True))
        pull = self.vague * offset
        return point.cost + float(pull @ offset) / 2, self.pulled(parts, point.values) + pull, point

    def curvature(self, terms: Sequence[str]) -> Matrix:
        """Of some terms together. It is only approximate, and not for many pixels."""
        own = [self.chart.curvatures[name] for name in terms]
        total: Matrix = sum(own[1:], own[0]) if own else sparse.csr_array((len(self._mask),) * 2)
        return total if self._mask.all() else total[self._mask][:, self._mask]

    @cached_property
    def _priors(self) -> Matrix:
        return self.curvature(self.chart.priors)

    def times(self, step: Array) -> Array:
        """The exact Gauss-Newton curvature, applied to a step."""
        from_priors: Array = self.vague * step + self._priors @ step
        return from_priors + self._times(self.chart.likelihoods, step)

    def _times(self, terms: Sequence[str], step: Array) -> Array:
        total, tangents = np.zeros(self.size), self.tangents(step[None])
        for name in terms:
            parts = self.point.evaluation.curvature_times(name, tangents, self.refs)
            total += self.pulled(dict(zip(self.refs, parts, strict=True)), self.point.values)
        return total

    def approximate(self, typical: Sequence[Array] = ()) -> Matrix:
        """The whole curvature, sparse or dense. If it is too large for either, its diagonal.

        A prior with heavy tails is far sharper at its peak than where most of its mass is, so
        the priors' part is eased until `typical` steps strain it no more than a Gaussian's would.
        """
        strain = np.mean([step @ (self._priors @ step) for step in typical] or [0])
        priors = self._priors * (self.size / max(float(strain), self.size))
        if not self.chart.is_matrix_free:
            whole = self.curvature(self.chart.likelihoods) + priors + sparse.diags_array(self.vague)
            if sparse.issparse(whole) and whole.nnz / self.size < min(_SPARSE * self.size, _WIDEST):
                return whole
            if self.size <= _LARGEST_DENSE:
                return dense(whole)
        from_data = self.chart.diagonal(self.chart.likelihoods)[self._mask]
        return from_data + priors.diagonal() + self.vague

    def random_pull(self, random: np.random.Generator) -> Array:
        """Its covariance is the curvature."""
        parts = dict(
            zip(self.refs, self.point.evaluation.random_pulls(self.refs, random), strict=True)
        )
        own = np.sqrt(self.vague) * random.standard_normal(self.size)
        return np.asarray(self.pulled(parts, self.point.values) + own)

    @property
    def is_costly(self) -> bool:
        return sum(own.count for own in self.point.evaluation.cost.comparisons) > _COSTLY

    @property
    def freedoms(self) -> float:
        """About how many numbers the data determine."""
        pixels = sum(own.count for own in self.point.evaluation.cost.comparisons)
        return self.size / 2 if self.size < 0.01 * pixels else Evidence(self.chart).freedoms

    def pixel_variances(self) -> Array | None:
        """Those of an image that is varied, if they are known without sampling."""
        return None


def _matters(axes: Axes) -> Mask:
    if not isinstance(axes, PointAxes):
        return np.ones(axes.rows.shape[0], np.bool_)
    points, (before, after) = polygon.as_complex(axes.value.data), axes.value.layout.neighbours
    turns = np.abs(np.angle((points[after] - points) * (points - points[before]).conj()))
    return np.asarray(~axes.slides | (turns[axes.points] > _LEAST_TURN))


def _gaps(axes: PointAxes) -> Array:
    points, (before, after) = axes.value.data, axes.value.layout.neighbours
    return np.asarray(np.hypot(*(points[after] - points[before]).T)[axes.points] / 2 + 1e-100)
