"""What steps around a fit do to its measures, outlines and images."""

import numpy as np

from bie.core.curves import Curves, Polygons
from bie.core.errors import BieError
from bie.core.linear import Linear, dense
from bie.core.uncertainty import Band
from bie.core.values import SIGMAS_OF_95
from bie.inference.uncertainty.neighbourhood import Neighbourhood
from bie.numerics import polygon
from bie.numerics.arrays import Array

_NUMBERS_AT_ONCE = 1 << 22


def measured(around: Neighbourhood, name: str, steps: Array) -> Array:
    """A number after each of the steps; NaN where it has no value."""
    refs, found = around.feeding(name), np.full(len(steps), np.nan)
    for k, step in enumerate(steps):
        try:
            found[k] = around.study.read(name, around.values(step, refs)).output
        except BieError:
            continue
    return found


def root_sum_of_squares(around: Neighbourhood, name: str, steps: Array) -> Array:
    """Of the changes in each of a node's numbers."""
    reading, refs = around.study.read(name, around.point.values), around.feeding(name)
    total = np.zeros(reading.output.data.size)
    for some in np.array_split(
        steps, min(1 + len(steps) * len(total) // _NUMBERS_AT_ONCE, len(steps))
    ):
        total += np.sum(dense(reading.push(around.tangents(some, refs))) ** 2, axis=0)
    return np.sqrt(total)


def bands(around: Neighbourhood, name: str, steps: Array, are_draws: bool = False) -> list[Band]:
    """From steps whose outer products sum to the covariance, or else from draws.

    Only motion along the normal counts, so points that slide change nothing.
    """
    reading = around.study.read(name, around.point.values)
    polygons, sampling, normals = with_normals(reading.output)
    layout, ways = polygons.layout, polygons.orientations
    shifts = np.empty((len(steps), len(normals)))
    count = max(_NUMBERS_AT_ONCE // normals.size, 1)
    for first in range(0, len(steps), count):
        tangents = around.tangents(steps[first : first + count], around.feeding(name))
        moves = dense(sampling.push(reading.push(tangents))).reshape(-1, *normals.shape)
        shifts[first : first + count] = np.einsum("kij,ij->ki", moves, normals)
    if are_draws:
        sd, (low, high) = shifts.std(axis=0), np.quantile(shifts, [0.025, 0.975], axis=0)
    else:
        sd = np.linalg.norm(shifts, axis=0)
        low, high = -SIGMAS_OF_95 * sd, SIGMAS_OF_95 * sd
    parts = zip(*map(layout.split, (polygons.data, normals, sd, low, high)), strict=True)
    return [
        Band(*(column[:: int(way)] for column in own)) for own, way in zip(parts, ways, strict=True)
    ]


def with_normals(curves: Curves) -> tuple[Polygons, Linear, Array]:
    """Points along outlines, the map that gives them, and their normals away from the matter."""
    polygons, sampling = curves.finely_sampled()
    before, after = polygons.layout.neighbours
    edges = polygon.as_complex(polygons.data[after] - polygons.data) / (
        polygons.edge_lengths + 1e-300
    )
    tangents = (edges + edges[before]) * polygons.layout.per_point(polygons.orientations)
    return polygons, sampling, polygon.as_points(-1j * tangents / (np.abs(tangents) + 1e-300))


def correlations(covariance: Array) -> Array:
    scale = covariance.diagonal() ** -0.5
    return np.asarray(np.clip((covariance + covariance.T) / 2 * scale * scale[:, None], -1, 1))
