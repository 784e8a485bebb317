"""The posterior near one point, as a function of a flat vector."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from bie.core.model import Evaluation, Model, Ref, Scale, Step, Values, Variable
from bie.core.shape import Shape
from bie.numerics.arrays import Array, Indices, Mask, Matrix


@dataclass
class Posterior:
    """A model, with a count of its evaluations."""

    model: Model
    evaluations: int = 0

    @cached_property
    def pixel(self) -> float:
        grid = self.model.grid
        return grid.pixel if grid else 0.0

    def at(self, values: Values, scale: Scale) -> "Point":
        self.evaluations += 1
        return Point(self, values, scale, self.model.at(values, scale))


@dataclass(frozen=True)
class Point:
    posterior: Posterior
    values: Values
    scale: Scale
    evaluation: Evaluation

    @property
    def cost(self) -> float:
        return float(self.evaluation.cost)

    @property
    def misfit(self) -> float:
        """How many times the noise variance the residual is. Costs are judged in this unit."""
        return max(self.evaluation.cost.reduced_chi2 or 1.0, 1.0)

    @property
    def resolution(self) -> float:
        """The length over which the cost is nearly quadratic in an outline's position."""
        return max(self.scale.binning * self.posterior.pixel, self.scale.smoothing)

    def changed(self, changes: Values) -> "Point":
        return self.posterior.at({**self.values, **changes}, self.scale)

    def step(self) -> Step:
        cost = self.evaluation.cost
        evaluations = self.posterior.evaluations
        return Step(self.values, self.scale, cost.energy, cost.reduced_chi2, evaluations)


class _NumberAxis:
    """One coordinate. A width is stepped in its square, whose slope does not vanish at zero."""

    def __init__(self, variable: Variable, point: Point) -> None:
        self.value = value = point.values[variable.ref]
        self.lower, self.upper = variable.lower, variable.upper
        self.squared = variable.role in ("blur", "noise", "smoothing")
        if self.squared:
            least = 1e-6 * value if variable.role == "noise" else 0.01 * point.posterior.pixel
            self.lower = max(self.lower, least)
            self.upper = min(
                self.upper, max(2 * value, point.resolution * (variable.role != "noise"))
            )
        self.rows = np.array([[0.5 / max(value, self.lower) if self.squared else 1.0]])

    def blocked(self, gradient: Array) -> Mask:
        return np.where(gradient > 0, self.value <= self.lower, self.value >= self.upper)

    def moved(self, step: Array) -> tuple[Any, Array]:
        if self.squared:
            value = float(np.clip(np.sqrt(max(self.value**2 + step[0], 0)), self.lower, self.upper))
            return value, np.array([value**2 - self.value**2])
        value = float(np.clip(self.value + step[0], self.lower, self.upper))
        return value, np.array([value - self.value])


class _ShapeAxes:
    """A coordinate along each control point's normal."""

    def __init__(self, variable: Variable, point: Point) -> None:
        self.shape: Shape = point.values[variable.ref]
        self.rows, self.points = self.shape.directions()
        self.reach = 2 * point.resolution or float(self.shape.spacings.mean())

    def blocked(self, gradient: Array) -> Mask:
        return np.zeros(len(gradient), np.bool_)

    def moved(self, step: Array) -> tuple[Any, Array]:
        layout = self.shape.layout
        shift = (step @ self.rows).reshape(-1, 2)
        furthest = np.maximum.reduceat(np.hypot(*shift.T), layout.offsets[:-1])
        shift *= layout.per_point(self.reach / np.maximum(furthest, self.reach))[:, None]
        shape = self.shape.stepped(shift)
        return shape, self.rows @ (shape.data - self.shape.data).ravel()


@dataclass
class Chart:
    """Flat coordinates for the `free` variables, with zero at `point`."""

    point: Point
    free: Sequence[Variable]
    axes: dict[Ref, _NumberAxis | _ShapeAxes] = field(init=False)
    spans: dict[Ref, slice] = field(init=False)

    def __post_init__(self) -> None:
        self.axes, self.spans, self.size = {}, {}, 0
        for variable in self.free:
            kind = _ShapeAxes if isinstance(variable.start, Shape) else _NumberAxis
            self.axes[variable.ref] = axes = kind(variable, self.point)
            self.spans[variable.ref] = slice(self.size, self.size + axes.rows.shape[0])
            self.size += axes.rows.shape[0]

    def points_moved(self, ref: Ref) -> Indices:
        axes = self.axes[ref]
        assert isinstance(axes, _ShapeAxes)
        return axes.points

    @cached_property
    def gradient(self) -> Array:
        parts = self.point.evaluation.gradient(list(self.axes))
        return np.concatenate([a.rows @ g for a, g in zip(self.axes.values(), parts, strict=True)])

    @cached_property
    def blocked(self) -> Mask:
        """Coordinates at a bound that the gradient presses on."""
        return np.concatenate(
            [a.blocked(self.gradient[self.spans[r]]) for r, a in self.axes.items()]
        )

    @cached_property
    def curvatures(self) -> dict[str, Matrix]:
        return self.point.evaluation.curvatures({ref: a.rows for ref, a in self.axes.items()})

    @cached_property
    def curvature(self) -> Matrix:
        first, *others = self.curvatures.values()
        return sum(others, first)

    def is_likelihood(self, term: str) -> bool:
        return bool(self.point.evaluation.value(term).comparisons)

    @cached_property
    def stiffness(self) -> Array:
        """How firmly the data hold each coordinate: the yardstick that makes steps unit-free."""
        terms = [own for name, own in self.curvatures.items() if self.is_likelihood(name)]
        stiffness = sum((own.diagonal() for own in terms), np.zeros(self.size))
        for span in self.spans.values():
            typical = stiffness[span].mean() or self.curvature.diagonal()[span].mean() or 1.0
            stiffness[span] = np.maximum(stiffness[span], 0.3 * typical)
        return stiffness

    def moved(self, step: Array) -> tuple[Point, Array]:
        """The point after as much of `step` as is allowed, and how much that is."""
        moves = {ref: axes.moved(step[self.spans[ref]]) for ref, axes in self.axes.items()}
        taken = np.concatenate([own for _, own in moves.values()])
        return self.point.changed({ref: value for ref, (value, _) in moves.items()}), taken
