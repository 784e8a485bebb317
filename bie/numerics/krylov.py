"""Conjugate gradients for several right-hand sides at once, which SciPy lacks."""

from collections.abc import Callable

import numpy as np

from bie.numerics.arrays import Array


def solved_together(
    times: Callable[[Array], Array], sides: Array, tolerance: float, iterations: int
) -> tuple[Array, bool]:
    """A solution for each row of `sides`, and whether all residuals fell by `tolerance`.

    Each solution also uses the directions found for the others, which saves iterations.
    """
    found, residuals, directions = np.zeros_like(sides), sides.copy(), sides
    squares = residuals @ residuals.T
    enough = tolerance**2 * squares.diagonal()
    for _ in range(iterations):
        products = np.array([times(own) for own in directions])
        lengths = np.linalg.lstsq(directions @ products.T, squares)[0].T
        found += lengths @ directions
        residuals -= lengths @ products
        before, squares = squares, residuals @ residuals.T
        if (squares.diagonal() <= enough).all():
            return found, True
        directions = residuals + np.linalg.lstsq(before, squares)[0].T @ directions
    return found, False
