"""How the gain of a scanner may drift from view to view."""

import numpy as np

from bie.numerics.arrays import Array


def drift_basis(views: int, count: int) -> Array:
    """Cosines over the views, a row each. They have no mean, and views - 1 span all else."""
    return np.asarray(
        np.cos(np.pi * np.outer(np.arange(1, count + 1), np.arange(0.5, views) / views))
    )


def drift_count(views: int) -> int:
    """Enough cosines for the slow drift of a tube."""
    return min(max(views // 20, 1), 12)
