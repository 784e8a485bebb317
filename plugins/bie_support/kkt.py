"""The linear system of an interior-point step, solved in time proportional to the lines.

Each line has a value and a multiplier, which meet only those of its two neighbours. Taking the
lines in the order 0, M-1, 1, M-2, ... folds that ring into a band. The few unknowns that meet
every line form a border, which a Schur complement removes.

The band is factored whole, by LU with pivoting. Eliminating the multipliers first would allow
Cholesky, but that system's condition grows as M⁴. LAPACK's banded LU calls BLAS for every column,
which on so narrow a band takes several times as long as the arithmetic.
"""

from collections.abc import Callable

import numpy as np

from bie.numerics.arrays import Array, Indices
from bie.numerics.jit import kernel
from bie_support.ring import Ring

_HALF = 5
"""How far the band reaches from the diagonal. Entry (i, j) is kept at [i, j - i + _HALF]."""
_UPPER = 2 * _HALF
"""How far it reaches above the diagonal once rows have been swapped."""

Solve = Callable[[Array, Array, Array], None]
"""Overwrites right-hand sides with the solution: the values, multipliers and border."""


class BandedSystem:
    """[[diag(curvature) - area F, Gᵀ], [G, -diag(slack)]] with a border, where G x = -radii.

    `by_values` and `by_multipliers` have a row for each unknown of the border.
    """

    def __init__(
        self, ring: Ring, curvature: Array, area: float, by_values: Array, by_multipliers: Array
    ) -> None:
        count, lines = len(ring), np.arange(len(ring))
        self._places = values = 2 * np.minimum(2 * lines, 2 * (count - lines) - 1)
        multipliers = values + 1
        # Spare rows at the end save the kernels from testing for it.
        self._band = band = np.zeros((2 * count + _UPPER, _HALF + 1 + _UPPER))
        ahead, behind = ring.cosecants, ring.cosecants[lines - 1]
        for step, entries in (-1, behind), (0, ring.unit_faces - ahead - behind), (1, ahead):
            neighbours, radii = values[(lines + step) % count], entries / ring.unit_faces
            apart = neighbours - values
            band[values, _HALF + apart] = -area * entries
            band[multipliers, _HALF + apart - 1] = band[neighbours, _HALF - apart + 1] = -radii
        band[values, _HALF] += curvature
        self._border = np.zeros((len(by_values), len(band)))
        self._border[:, values], self._border[:, multipliers] = by_values, by_multipliers
        self._lu = np.empty_like(band)

    def factor(self, slack: Array, corner: Array) -> Solve:
        """`corner` is the border's own block. Raises ArithmeticError, as cvxopt expects."""
        lu, places, border = self._lu, self._places, self._border
        swaps, responses = _factor(self._band, places, slack, border, lu)
        schur = corner - border @ responses.T
        if not np.isfinite(schur.sum() + lu[2 * len(places) - 1, _HALF]):
            raise ArithmeticError("The band is singular.")
        try:
            inverse: Array = np.linalg.inv(schur).astype(float, copy=False)
        except np.linalg.LinAlgError as error:
            raise ArithmeticError("The border is singular.") from error
        return lambda *sides: _solve(lu, swaps, places, border, responses, inverse, *sides)


@kernel
def _factor(
    band: Array, places: Indices, slack: Array, border: Array, lu: Array
) -> tuple[Indices, Array]:
    """Fill `lu`, with reciprocals on its diagonal. Returns its swaps and the solved border."""
    for i in range(len(band)):
        for j in range(_HALF + 1 + _UPPER):
            lu[i, j] = band[i, j]
    for line in range(len(places)):
        lu[places[line] + 1, _HALF] = -slack[line]
    swaps = np.zeros(2 * len(places), np.int64)
    for i in range(len(swaps)):
        swap, largest = 0, abs(lu[i, _HALF])
        for down in range(1, _HALF + 1):
            if abs(lu[i + down, _HALF - down]) > largest:
                swap, largest = down, abs(lu[i + down, _HALF - down])
        swaps[i] = swap
        top, other = lu[i, _HALF:], lu[i + swap, _HALF - swap :]
        for j in range(_UPPER + 1):
            top[j], other[j] = other[j], top[j]
        top[0] = 1 / top[0]
        for down in range(1, _HALF + 1):
            row = lu[i + down, _HALF - down :]
            if row[0] != 0:
                row[0] = multiple = row[0] * top[0]
                for j in range(1, _UPPER + 1):
                    row[j] -= multiple * top[j]
    responses = border.copy()
    for side in responses:
        if side.any():
            _substitute(lu, swaps, side)
    return swaps, responses


@kernel
def _substitute(lu: Array, swaps: Indices, side: Array) -> None:
    for i in range(len(swaps)):
        near = side[i:]
        known = near[swaps[i]]
        near[swaps[i]] = near[0]
        near[0] = known
        for down in range(1, _HALF + 1):
            near[down] -= lu[i + down, _HALF - down] * known
    for i in range(len(swaps) - 1, -1, -1):
        near, row = side[i:], lu[i]
        total = near[0]
        for j in range(_UPPER, 0, -1):
            total -= row[_HALF + j] * near[j]
        near[0] = total * row[_HALF]


@kernel
def _solve(
    lu: Array,
    swaps: Indices,
    places: Indices,
    border: Array,
    responses: Array,
    inverse: Array,
    values: Array,
    multipliers: Array,
    rest: Array,
) -> None:
    side = np.zeros(len(lu))
    for line, place in enumerate(places):
        side[place], side[place + 1] = values[line], multipliers[line]
    _substitute(lu, swaps, side)
    left = rest.copy()
    for k in range(len(rest)):
        for i in range(len(side)):
            left[k] -= border[k, i] * side[i]
    for k in range(len(rest)):
        rest[k] = amount = (inverse[k] * left).sum()
        for i in range(len(side)):
            side[i] -= amount * responses[k, i]
    for line, place in enumerate(places):
        values[line], multipliers[line] = side[place], side[place + 1]
