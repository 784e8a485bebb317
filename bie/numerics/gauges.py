"""Sizes of polygons, each with its gradient by the vertices. `after` gives each one's successor."""

import numpy as np
import scipy

from bie.numerics import nearest, polygon
from bie.numerics.arrays import Array, Indices

Gauged = tuple[float, Array]


def first_moment(points: Array, before: Indices, after: Indices, signs: Array) -> Gauged:
    """The integral of x over the inside."""
    (x, y), sixth = points.T, signs / 6
    squares, rises = x * x + x * x[after] + x[after] ** 2, y[after] - y
    by_x = (2 * x + x[after]) * rises + (2 * x + x[before]) * rises[before]
    gradient = sixth[:, None] * np.column_stack([by_x, squares[before] - squares])
    return float(np.sum(sixth * squares * rises)), gradient


def _between(count: int, indices: Indices, weights: Array, directions: Array) -> Array:
    gradient = np.zeros((count, 2))
    np.add.at(gradient, indices, weights[..., None] * directions)
    return gradient


def extent(points: Array, direction: Array) -> Gauged:
    """Between the jaws of a caliper that opens along a unit vector."""
    places = points @ direction
    ends = np.array([places.argmax(), places.argmin()])
    return float(np.ptp(places)), _between(len(points), ends, np.array([1.0, -1.0]), direction)


def _hull_across(points: Array) -> tuple[Indices, Indices, Indices]:
    """The start and end of each edge of the convex hull, and the vertex furthest from that edge."""
    starts = scipy.spatial.ConvexHull(points).vertices
    ends, z = np.roll(starts, -1), polygon.as_complex(points)
    edges = z[ends] - z[starts]
    headings = np.cumsum(np.abs(np.angle(edges / np.roll(edges, 1))))
    opposite = (headings - headings[0] + np.pi) % (2 * np.pi) + headings[0]
    return starts, ends, starts[np.searchsorted(headings, opposite) % len(starts)]


def greatest_extent(points: Array) -> Gauged:
    starts, ends, far = _hull_across(points)
    chords = np.vstack([points[far] - points[starts], points[far] - points[ends]])
    lengths = np.hypot(*chords.T)
    return extent(points, chords[lengths.argmax()] / lengths.max())


def least_extent(points: Array) -> Gauged:
    """One jaw lies along an edge of the hull."""
    touching = np.array(_hull_across(points))
    starts, ends, far = polygon.as_complex(points)[touching]
    places = (far - starts) / (ends - starts)
    depths = places.imag * np.abs(ends - starts)
    edge = depths.argmin()
    t, along = places[edge].real, ends[edge] - starts[edge]
    weights, outward = np.array([1 - t, t, -1]), np.array([along.imag, -along.real]) / abs(along)
    return float(depths[edge]), _between(len(points), touching[:, edge], weights, outward)


class Gaps:
    """From each vertex of some outlines to the nearest other outline."""

    def __init__(self, points: Array, offsets: Indices, outlines: Indices) -> None:
        self._points, self._after = points, polygon.neighbours(offsets)[1]
        index = np.arange(len(points))
        spans = [index[offsets[k] : offsets[k + 1]] for k in outlines]
        found = []
        for span in spans:
            others = np.delete(index, span)
            edges, t = nearest.edges(points[span], points[others], points[self._after[others]])
            found.append((span, others[edges], t))
        self._own, self._starts, self._t = map(np.concatenate, zip(*found, strict=True))
        z = polygon.as_complex(points)
        feet = z[self._starts] + self._t * (z[self._after[self._starts]] - z[self._starts])
        self._gaps = z[self._own] - feet
        self.sizes: Array = np.abs(self._gaps)

    def _gradient(self, weights: Array) -> Array:
        ends = np.stack([self._own, self._starts, self._after[self._starts]])
        shares = weights * np.stack([np.ones(len(weights)), self._t - 1, -self._t])
        return _between(
            len(self._points), ends, shares, polygon.as_points(self._gaps / (self.sizes + 1e-300))
        )

    def at(self, vertex: int) -> Gauged:
        return float(self.sizes[vertex]), self._gradient(
            1.0 * (np.arange(len(self.sizes)) == vertex)
        )

    def mean(self) -> Gauged:
        """By length along the outlines."""
        own, ahead, count = self._own, self._after[self._own], len(self._points)
        edges = self._points[ahead] - self._points[own]
        lengths, sizes = np.hypot(*edges.T) + 1e-300, np.zeros(count)
        sizes[own] = self.sizes
        weights = (lengths + np.bincount(ahead, lengths, count)[own]) / (2 * lengths.sum())
        mean = float(weights @ self.sizes)
        by_length = ((sizes[own] + sizes[ahead]) / 2 - mean) / lengths.sum() / lengths
        stretching = _between(
            count, np.stack([ahead, own]), np.stack([by_length, -by_length]), edges
        )
        return mean, self._gradient(weights) + stretching


def first_wall(
    points: Array, after: Indices, signs: Array, origin: Array, way: Array
) -> Gauged | None:
    """The length of a ray within the first matter that it crosses from side to side."""
    aside, along = (points - origin) @ np.array([-way[1], way[0]]), (points - origin) @ way
    a = np.flatnonzero((aside > 0) != (aside[after] > 0))
    b = after[a]
    t = aside[a] / (aside[a] - aside[b])
    places, is_entry = along[a] + t * (along[b] - along[a]), (aside[a] > 0) == (signs[a] > 0)
    order = np.argsort(places)
    entries = np.flatnonzero((is_entry & (places >= 0))[order][:-1])
    if not len(entries):
        return None
    wall = order[entries[0] : entries[0] + 2]
    a, b, t = a[wall], b[wall], t[wall]
    normals = (points[b] - points[a])[:, ::-1] * (1, -1)
    weights = np.stack([1 - t, t]) * (-1, 1) / (normals @ way)
    return float(np.ptp(places[wall])), _between(len(points), np.stack([a, b]), weights, normals)
