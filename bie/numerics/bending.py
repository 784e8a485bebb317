"""How closed polygons bend, in measures that are zero for a circle and the same at any size."""

import numpy as np

from bie.numerics import bezier, polygon
from bie.numerics.arrays import Array, Indices, Mask, Matrix


class Curvature:
    """The curvature κ = turn / stretch at each vertex, whose stretch is half of each edge at it."""

    def __init__(self, points: Array, offsets: Indices, corners: Mask) -> None:
        self.before, self.after = polygon.neighbours(offsets)
        self._starts, self._sizes = offsets[:-1], np.diff(offsets)
        vertices = polygon.as_complex(points)
        edges = vertices[self.after] - vertices
        lengths = np.abs(edges)
        self.lengths = np.maximum(lengths, 1e-9 * lengths.mean() + 1e-30)
        self.tangents = edges / self.lengths
        self.smooth = ~corners
        self.turns = self.smooth * np.angle(self.tangents * self.tangents[self.before].conj())
        self.stretches = (self.lengths + self.lengths[self.before]) / 2
        self.values = self.turns / self.stretches
        self.perimeters = self.loop_sum(self.lengths)

    def loop_sum(self, values: Array) -> Array:
        return np.add.reduceat(values, self._starts).repeat(self._sizes)

    def slopes(self) -> Array:
        """Each κ's derivative by the vertex before, its own and the one after, as x + iy."""
        swing, shrink = 1j * self.tangents / self.lengths, self.values / 2
        ahead = swing - shrink * self.tangents
        behind = swing[self.before] + shrink * self.tangents[self.before]
        slopes = np.column_stack([behind, -behind - ahead, ahead])
        return np.asarray(slopes * (self.smooth / self.stretches)[:, None])

    def matrix(self, slopes: Array) -> Matrix:
        """Rows of derivatives by successive vertices, the first being the vertex before."""
        chain = [self.before, np.arange(len(slopes)), self.after, self.after[self.after]]
        vertices = np.column_stack(chain[: slopes.shape[1]])
        return bezier.point_rows_matrix(slopes.view(np.float64), vertices, len(slopes))

    def gradient(self, by_curvature: Array, by_length: Array) -> Array:
        """The gradient of a function, given its derivatives by every κ and every edge's length."""
        by_turn = self.smooth * by_curvature / self.stretches
        by_stretch = -by_turn * self.values
        by_length = by_length + (by_stretch + by_stretch[self.after]) / 2
        by_edge = (1j * (by_turn - by_turn[self.after]) / self.lengths + by_length) * self.tangents
        return np.asarray(by_edge[self.before] - by_edge).view(np.float64)


class Unevenness:
    """Residuals whose squares sum to L ∮ (κ − mean κ)² ds on each loop, corners aside."""

    def __init__(self, curvature: Curvature) -> None:
        self._of = k = curvature
        mean = k.loop_sum(k.turns) / np.maximum(k.loop_sum(k.smooth * k.stretches), 1e-100)
        self._scales = k.smooth * np.sqrt(k.perimeters * k.stretches)
        self.residuals: Array = self._scales * (k.values - mean)

    def jacobian(self, factor: float) -> Matrix:
        """The derivative of factor · residuals through κ alone, which is sparse."""
        return self._of.matrix((factor * self._scales)[:, None] * self._of.slopes())

    def gradient(self) -> Array:
        """The exact gradient of half the sum of squares. Mean κ minimises it, so adds nothing."""
        k, halves = self._of, self.residuals**2 / 2
        by_stretch = halves / k.stretches
        by_length = (by_stretch + by_stretch[k.after]) / 2 + k.loop_sum(halves) / k.perimeters
        return k.gradient(self.residuals * self._scales, by_length)


class Variation:
    """Residuals whose squares sum to (L/2π)³ ∮ (dκ/ds)² ds on each loop, corners aside."""

    def __init__(self, curvature: Curvature) -> None:
        self._of = k = curvature
        # A corner counts weakly as κ = 0, or a short side between two could bulge at no cost.
        self._scales = np.where(k.smooth & k.smooth[k.after], 1, 0.1) * np.sqrt(
            (k.perimeters / (2 * np.pi)) ** 3 / k.lengths
        )
        self.residuals: Array = self._scales * (k.values[k.after] - k.values)

    def jacobian(self, factors: Array) -> Matrix:
        """The derivative of factors · residuals through κ alone, which is sparse."""
        k, own = self._of, self._of.slopes()
        slopes = np.zeros((len(own), 4), np.complex128)
        slopes[:, 1:] = own[k.after]
        slopes[:, :3] -= own
        return k.matrix((factors * self._scales)[:, None] * slopes)

    def gradient(self, factors: Array) -> Array:
        """The exact gradient of Σ factors · residuals."""
        k, terms, steps = self._of, factors * self.residuals, factors * self._scales
        by_length = 1.5 * k.loop_sum(terms) / k.perimeters - 0.5 * terms / k.lengths
        return k.gradient(steps[k.before] - steps, by_length)
