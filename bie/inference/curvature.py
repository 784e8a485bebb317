"""The curvature at a point, from images that are binned as far as each variable allows."""

from collections.abc import Container, Mapping
from dataclasses import replace
from math import prod

import numpy as np
from scipy import sparse

from bie.core.linear import dense
from bie.core.model import Ref
from bie.inference.posterior import Point
from bie.numerics.arrays import Array, Matrix

_MOST_UNBINNED = 5_000_000
"""Pixels. Binning more by 2 saves gigabytes, and weakens an edge blurred by 1 px by a tenth."""
_FIELD_BUDGET = 1 << 17
"""The most pixels times coefficients for which a field's curvature is worked out in full."""


def curvatures(
    point: Point, directions: Mapping[Ref, Matrix], wide: Container[Ref]
) -> dict[str, Matrix]:
    """Each term's. The `wide` variables come last, and each of their numbers moves many pixels."""
    local = {ref: rows for ref, rows in directions.items() if ref not in wide}
    count = sum(rows.shape[0] for ref, rows in directions.items() if ref in wide)
    fine, coarse = _binnings(point, count)
    whole = _binned(point, directions, coarse)
    if coarse == fine or not local:
        return whole
    corners = _binned(point, local, fine)
    if point.posterior.has_density:
        likelihoods = [name for name, cost in point.evaluation.terms.items() if cost.comparisons]
        corners |= {name: _at_least(corners[name], whole[name]) for name in likelihoods}
    return {name: _with_corner(whole[name], corners[name]) for name in whole}


def _binnings(point: Point, wide_count: int) -> tuple[int, int]:
    """For the local numbers, and for the wide ones, which are costly but smooth."""
    grid = point.posterior.grid if point.posterior.may_bin else None
    pixels = prod(grid.shape) if grid else 0
    fine = coarse = max(point.scale.binning, point.harmless_binning, 1 + (pixels > _MOST_UNBINNED))
    while (
        wide_count > 2
        and pixels * wide_count > _FIELD_BUDGET * coarse**2
        and 4 * coarse <= point.coarsest_binning
    ):
        coarse *= 2
    return fine, coarse


def _binned(point: Point, directions: Mapping[Ref, Matrix], binning: int) -> dict[str, Matrix]:
    evaluation = point.rescaled(replace(point.scale, binning=binning)).evaluation
    return evaluation.curvatures(directions, list(evaluation.terms))


def _at_least(corner: Matrix, whole: Matrix) -> Array:
    """Raised wherever it is weaker than the whole's, which would leave that with no minimum."""
    coarse = dense(whole[: corner.shape[0], : corner.shape[0]])
    scale = np.sqrt(corner.diagonal() + coarse.diagonal() + 1e-300)
    gains, ways = np.linalg.eigh((dense(corner) - coarse) / scale / scale[:, None])
    ways *= scale[:, None] * np.sqrt(np.maximum(gains, 0))
    return np.asarray(coarse + ways @ ways.T)


def _with_corner(whole: Matrix, corner: Matrix) -> Matrix:
    size = corner.shape[0]
    if sparse.issparse(whole):
        blocks = [[corner, whole[:size, size:]], [whole[size:, :size], whole[size:, size:]]]
        return sparse.block_array(blocks, format="csr")
    whole[:size, :size] = corner
    return whole
