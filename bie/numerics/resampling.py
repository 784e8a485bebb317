"""Points evenly spaced along polygons, with their derivative."""

import numpy as np

from bie.numerics import bezier, polygon
from bie.numerics.arrays import Array, Indices


class Resampling:
    """Moving a vertex changes the lengths, so every new point slides: the derivative is dense."""

    def __init__(self, points: Array, offsets: Indices, count: int) -> None:
        after = polygon.neighbours(offsets)[1]
        edges = points[after] - points
        lengths = np.maximum(np.hypot(*edges.T), 1e-100)
        tangents = edges / lengths[:, None]
        total = np.concatenate([[0.0], np.cumsum(lengths)])
        first, last = offsets[:-1].repeat(count), offsets[1:].repeat(count)
        share = np.tile(np.arange(count) / count, len(offsets) - 1)
        reach = (1 - share) * total[first] + share * total[last]
        edge = np.searchsorted(total, reach, side="right") - 1
        t = (reach - total[edge]) / lengths[edge]
        ends = np.column_stack([edge, after[edge]])
        between = bezier.rows_matrix(np.column_stack([1 - t, t]), ends, len(points))
        self.points: Array = between @ points
        self._carried = bezier.on_both_coordinates(between)
        pairs = np.column_stack([np.arange(len(points)), after])
        self._stretch = bezier.point_rows_matrix(
            np.hstack([-tangents, tangents]), pairs, len(points)
        )
        # How far a point slides, from the changes in the running total of the lengths.
        slide = bezier.rows_matrix(
            np.column_stack([1 - share, share, t - 1, -t]),
            np.column_stack([first, last, edge, edge + 1]),
            len(total),
        )[:, 1:]
        along = bezier.rows_matrix(
            tangents[edge].reshape(-1, 1), np.arange(len(t)).repeat(2), len(t)
        )
        self._slide = along @ slide

    def push(self, batch: Array) -> Array:
        totals = np.cumsum(self._stretch @ batch.T, axis=0)
        return np.asarray(self._carried @ batch.T + self._slide @ totals).T

    def pull(self, batch: Array) -> Array:
        by_length = np.cumsum((self._slide.T @ batch.T)[::-1], axis=0)[::-1]
        return np.asarray(self._carried.T @ batch.T + self._stretch.T @ by_length).T
