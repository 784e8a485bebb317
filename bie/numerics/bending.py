"""How unevenly closed polygons bend."""

from functools import cached_property

import numpy as np

from bie.numerics import bezier, polygon
from bie.numerics.arrays import Array, Indices, Mask, Matrix


class Bending:
    """Residuals whose squares sum, for each loop, to L ∮ (κ − mean κ)² ds.

    That is zero for a circle and the same at any size, so it never shrinks an outline. Turning at
    `corners` is free. A vertex has curvature κ = turn / stretch, where its stretch is half of
    each adjoining edge.
    """

    def __init__(self, points: Array, offsets: Indices, corners: Mask) -> None:
        self.before, self.after = polygon.neighbours(offsets)
        self.starts, self.sizes = offsets[:-1], np.diff(offsets)
        vertices = points[:, 0] + 1j * points[:, 1]
        edges = vertices[self.after] - vertices
        lengths = np.abs(edges)
        self.lengths = np.maximum(lengths, 1e-9 * lengths.mean() + 1e-100)
        self.tangents = edges / self.lengths
        turns = np.where(corners, 0, np.angle(self.tangents * self.tangents[self.before].conj()))
        self.stretches = (self.lengths + self.lengths[self.before]) / 2
        self.perimeters = self._loop_sum(self.lengths)
        counted = self._loop_sum(np.where(corners, 0, self.stretches))
        self.mean_curvature = self._loop_sum(turns) / np.maximum(counted, 1e-100)
        self.scales = np.where(corners, 0, np.sqrt(self.perimeters / self.stretches))
        self.residuals: Array = self.scales * (turns - self.mean_curvature * self.stretches)

    def _loop_sum(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts).repeat(self.sizes)

    @cached_property
    def jacobian(self) -> Matrix:
        """The residuals' derivative with each loop's L and mean κ held, which keeps it sparse."""
        by_stretch = -self.scales * self.mean_curvature - self.residuals / (2 * self.stretches)
        swing = 1j * self.tangents / self.lengths
        ahead = self.scales * swing + by_stretch * self.tangents / 2
        behind = self.scales * swing[self.before] - by_stretch * self.tangents[self.before] / 2
        weights = np.column_stack([behind, -behind - ahead, ahead]).view(np.float64)
        vertices = np.column_stack([self.before, np.arange(len(ahead)), self.after])
        return bezier.rows_matrix(weights, 2 * vertices[..., None] + (0, 1), 2 * len(ahead))

    def gradient(self) -> Array:
        """The exact gradient of half the sum of squares. Mean κ minimises it, so adds nothing."""
        by_length = self._loop_sum(self.residuals**2) / (2 * self.perimeters) * self.tangents
        through_perimeter = (by_length[self.before] - by_length).view(np.float64)
        return np.asarray(self.jacobian.T @ self.residuals + through_perimeter)
