"""A quadratic program's matrices as the functions that cvxopt takes in their place."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bie.numerics.arrays import Array
from bie.numerics.jit import kernel
from bie_support.kkt import BandedSystem
from bie_support.ring import Ring


def view(vector: Any) -> Array:
    """A cvxopt column as an array that shares its memory."""
    return np.frombuffer(vector)


def _accumulate(target: Any, alpha: float, beta: float, main: Array, last: Any = 0.0) -> None:
    """BLAS's target = alpha × product + beta × target. `last` is for the floor, if there is one."""
    _scaled_sum(view(target), alpha, beta, main, last)


@kernel
def _scaled_sum(target: Array, alpha: float, beta: float, main: Array, last: float) -> None:
    for i in range(len(target)):
        target[i] = alpha * (main[i] if i < len(main) else last) + beta * target[i]


class Operators:
    """The Hessian is diag(curvature) - area F - reliefᵀ relief.

    The unknowns are x and then, with `has_floor`, a floor under its radii. The inequalities are
    floor - radii ≤ 0 and then -floor ≤ 0. With `unit_size`, one equality gives the size.
    """

    def __init__(
        self,
        ring: Ring,
        curvature: Array,
        area: float,
        relief: Array,
        has_floor: bool,
        unit_size: bool,
    ) -> None:
        self.ring, self.count, self.floors = ring, len(ring), int(has_floor)
        self._curvature, self._area, self._relief = curvature, area, relief
        self.size_rows = np.tile(ring.shares / self.count, (int(unit_size), 1))
        # The border: the floor, its multiplier, the size's multiplier, and the relief.
        by_values = np.vstack([np.zeros((2 * self.floors, self.count)), self.size_rows, relief])
        by_multipliers = np.zeros_like(by_values)
        by_multipliers[: self.floors] = 1
        self._corner = np.eye(len(by_values))
        self._corner[: len(by_values) - len(relief)] = 0
        self._system = BandedSystem(ring, curvature, area, by_values, by_multipliers)

    def hessian(self, u: Any, v: Any, alpha: float = 1.0, beta: float = 0.0) -> None:
        x = view(u)[: self.count]
        product = self._curvature * x
        if len(self._relief):
            product -= (self._relief @ x) @ self._relief
        if self._area:
            product -= self._area * self.ring.faces(x)
        _accumulate(v, alpha, beta, product)

    def inequalities(
        self, u: Any, v: Any, alpha: float = 1.0, beta: float = 0.0, trans: str = "N"
    ) -> None:
        main, ring = view(u)[: self.count], self.ring
        last = u[self.count] if self.floors else 0.0
        if trans == "N":
            _accumulate(v, -alpha, beta, ring.faces(main) / ring.unit_faces - last, last)
        else:
            by_floor = last - main.sum() if self.floors else 0.0
            _accumulate(v, -alpha, beta, ring.faces(main / ring.unit_faces), by_floor)

    def equality(
        self, u: Any, v: Any, alpha: float = 1.0, beta: float = 0.0, trans: str = "N"
    ) -> None:
        if trans == "N":
            _accumulate(v, alpha, beta, self.size_rows.dot(view(u)[: self.count]))
        else:
            _accumulate(v, alpha, beta, view(u).dot(self.size_rows))

    def kkt(self, scaling: dict[str, Any]) -> Callable[[Any, Any, Any], None]:
        """Factor one iteration's system, and return what solves it in place."""
        count, floors, scales = self.count, self.floors, view(scaling["d"])
        if floors:
            self._corner[:2, :2] = [[0, -1], [-1, -(scales[count] ** 2)]]
        solve = self._system.factor(scales[:count] ** 2, self._corner)
        border = np.empty(len(self._corner))

        def step(bx: Any, by: Any, bz: Any) -> None:
            x, z, sizes = view(bx), view(bz), slice(2 * floors, 2 * floors + len(by))
            border[:] = 0
            border[sizes] = view(by)
            if floors:
                border[:2] = x[count], z[count]
            solve(x, z, border)
            if floors:
                x[count], z[count] = border[:2]
            view(by)[:] = border[sizes]
            z *= scales

        return step
