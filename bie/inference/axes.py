"""The coordinates in which each kind of variable is stepped."""

from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np
from scipy import sparse

from bie.core.controls import ControlPoints
from bie.core.model import Variable
from bie.core.values import flatten, unflatten
from bie.inference import symmetric
from bie.inference.posterior import Point
from bie.numerics.arrays import Array, Mask, Matrix

_NUDGE = 1e-6


class Axes:
    """A coordinate for each number of a variable, kept within its bounds."""

    rows: Matrix
    """How each coordinate changes the flattened value."""
    drag: Any = 0.0
    """The least damping of each coordinate."""

    def __init__(self, variable: Variable, point: Point) -> None:
        self.value = point.values[variable.ref]
        self.at = flatten(self.value)
        self.lower, self.upper = variable.lower, variable.upper
        is_dense = len(self.at) <= 2 or variable.role == "field"
        self.rows = (
            np.eye(len(self.at)) if is_dense else sparse.eye_array(len(self.at), format="csr")
        )

    def blocked(self, gradient: Array) -> Mask:
        """The coordinates at a bound that the gradient presses on."""
        return np.where(gradient > 0, self.at <= self.lower, self.at >= self.upper)

    def allowed(self, step: Array) -> Array:
        return np.clip(step, self.lower - self.at, self.upper - self.at)

    def moved(self, step: Array) -> tuple[Any, Array]:
        """The value after as much of `step` as is allowed, and how much that is."""
        new = np.clip(self.at + step, self.lower, self.upper)
        return unflatten(self.value, new), new - self.at

    @cached_property
    def columns(self) -> Matrix:
        return self.rows.T

    def displaced(self, step: Array) -> Any:
        """The value after all of `step`, with nothing to hold it back."""
        return unflatten(self.value, flatten(self.value) + self.columns @ step)

    def pulled(self, gradient: Array, value: Any) -> Array:
        """A gradient by the variable where it has `value`, in these coordinates."""
        return np.asarray(self.rows @ gradient.ravel())

    def limits(self) -> tuple[Array, Array]:
        """The variable's own bounds, as steps."""
        return self.lower - self.at, self.upper - self.at


class WidthAxis(Axes):
    """A width is stepped in its square, by which the slope does not vanish at zero."""

    def __init__(self, variable: Variable, point: Point) -> None:
        super().__init__(variable, point)
        is_length = variable.role != "noise"
        scale = point.posterior.magnification if variable.role == "blur" else is_length
        least = 0.01 * scale * point.posterior.pixel if is_length else 0.1 * self.value
        self.lower = min(max(self.lower, least), self.upper)
        self._greatest = min(self.upper, 10 * max(self.value, point.resolution * scale, self.lower))
        self.upper = min(self.upper, max(2 * self.value, point.resolution * scale, self.lower))
        self.rows = np.array([[0.5 / max(self.value, self.lower)]])

    def allowed(self, step: Array) -> Array:
        return np.clip(step, self.lower**2 - self.at**2, self.upper**2 - self.at**2)

    def moved(self, step: Array) -> tuple[Any, Array]:
        new = np.clip(np.sqrt(np.maximum(self.at**2 + step, 0)), self.lower, self.upper)
        return float(new[0]), new**2 - self.at**2

    def displaced(self, step: Array) -> Any:
        return sqrt(max(self.value**2 + step[0], self.lower**2))

    def pulled(self, gradient: Array, value: Any) -> Array:
        return np.asarray(gradient.ravel() * 0.5 / max(value, self.lower))

    def limits(self) -> tuple[Array, Array]:
        return self.lower**2 - self.at**2, self._greatest**2 - self.at**2


class PointAxes(Axes):
    """Coordinates along control points' normals, and along the outline where that matters."""

    def __init__(self, variable: Variable, point: Point) -> None:
        self.value: ControlPoints = point.values[variable.ref]
        self.rows, self.points = self.value.directions()
        # Sliding changes little at first order and much at second, and a smoothed model would try
        # to sharpen itself with zigzags.
        slides = np.arange(len(self.points)) >= np.count_nonzero(~self.value.lock_mask)
        self.drag = (0.1 + slides) if point.scale.smoothing else 0.05 * slides
        self._own, self.slides = self.rows, slides
        if point.posterior.is_projection:
            kept, self.rows = symmetric.tied(self.value, self.rows, self.points, slides)
            self._own, self.points, self.slides = self._own[kept], self.points[kept], slides[kept]
            # Or what lies beyond the frame would use up every step's reach.
            self.drag = self.drag[kept] + 0.003
        self.reach = 2 * point.resolution or 0.1 * float(np.ptp(self.value.data, axis=0).max())

    def blocked(self, gradient: Array) -> Mask:
        return np.zeros(len(gradient), np.bool_)

    def allowed(self, step: Array) -> Array:
        return step

    def moved(self, step: Array) -> tuple[Any, Array]:
        layout = self.value.layout
        shift = (self.rows.T @ step).reshape(-1, 2)
        furthest = np.maximum.reduceat(np.hypot(*shift.T), layout.offsets[:-1])
        shift *= layout.per_point(self.reach / np.maximum(furthest, self.reach))[:, None]
        new = self.value.stepped(shift)
        return new, self._own @ (new.data - self.value.data).ravel()

    def displaced(self, step: Array) -> Any:
        points, shift = self.value.data, (self.columns @ step).reshape(-1, 2)
        if keep := self.value.constraint:  # or a long step against it would bend the outline
            shift = (keep(points + _NUDGE * shift) - keep(points)) / _NUDGE
        return self.value.like(points + shift)

    def limits(self) -> tuple[Array, Array]:
        return np.full(len(self.points), -np.inf), np.full(len(self.points), np.inf)


def axes_of(variable: Variable, point: Point) -> Axes:
    if isinstance(variable.start, ControlPoints):
        return PointAxes(variable, point)
    is_width = variable.role in ("blur", "noise", "smoothing")
    return (WidthAxis if is_width else Axes)(variable, point)
