"""Polygons that stand for smooth or angular outlines alike, by many evenly spaced vertices."""

from collections.abc import Sequence

import numpy as np

from bie.core.controls import ControlPoints
from bie.core.curves import Polygons
from bie.numerics import polygon
from bie.numerics.arrays import Array, Mask
from bie.numerics.chords import Chords
from bie.numerics.scanner import Scanner

_FEWEST_VERTICES = 8
_LEAST_AREA = 0.3
"""In squares of the spacing."""


class Contours(ControlPoints):
    """The largest outline comes first, and matter is on the left. Vertices move along normals."""

    @classmethod
    def of(cls, loops: Sequence[Array]) -> "Contours":
        ordered = Polygons.of(sorted(loops, key=lambda loop: -abs(polygon.area(loop))))
        return cls(np.vstack(ordered.loops()), ordered.layout)

    @property
    def loops(self) -> list[Array]:
        return self.layout.split(self.data)

    def chords(self, scanner: Scanner) -> Chords:
        return Chords(self.data, self.layout.neighbours[1], np.ones(len(self.data)), scanner)

    def may_slide(self) -> Mask:
        return np.zeros(len(self.data), np.bool_)

    def is_uneven(self, spacing: float) -> bool:
        lengths = np.hypot(*(self.data[self.layout.neighbours[1]] - self.data).T)
        means = np.add.reduceat(lengths, self.layout.offsets[:-1]) / self.layout.patches
        usual = self.layout.per_point(means)
        is_small = np.array(self.layout.patches) <= _FEWEST_VERTICES
        is_off = (means > 1.25 * spacing) | (means < np.where(is_small, 0.3, 0.8) * spacing)
        return bool(is_off.any() or (lengths < 0.4 * usual).any() or (lengths > 1.7 * usual).any())

    def respaced(self, spacing: float) -> "Contours":
        """Without outlines that have all but vanished. One that would cross stays as it is."""
        first, *others = self.loops
        old = [first, *(own for own in others if abs(polygon.area(own)) > _LEAST_AREA * spacing**2)]
        new = [_respaced(loop, spacing) for loop in old]
        for _ in old:
            mixed = Polygons.of(new)
            tangled = np.logical_or.reduceat(mixed.crossing, mixed.layout.offsets[:-1])
            if not tangled.any():
                break
            new = [
                before if bad else own for before, own, bad in zip(old, new, tangled, strict=True)
            ]
        return self.of(new)


def _respaced(loop: Array, spacing: float) -> Array:
    """Along a curve through the vertices, since chords of chords would shrink it each time."""
    lengths = polygon.edge_lengths(loop)
    count = max(round(lengths.sum() / spacing), _FEWEST_VERTICES)
    if abs(count - len(loop)) <= 0.1 * count and lengths.max() < 2 * lengths.min():
        return loop
    ahead = np.roll(loop, -1, axis=0)
    edges = polygon.as_complex(ahead - loop) + 1e-100
    turns = np.angle(edges / np.roll(edges, 1))
    bulge = np.clip(turns + np.roll(turns, -1), -1, 1) / 16
    middles = (loop + ahead) / 2 + polygon.as_points(-1j * edges * bulge)
    return polygon.resampled(np.stack([loop, middles], axis=1).reshape(-1, 2), count)
