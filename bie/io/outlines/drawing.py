"""Outlines ready to be written: sampled, turned the right way, and placed on their image."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bie.core.curves import Curves
from bie.core.errors import BieError
from bie.core.image import Grid
from bie.numerics import bezier, polygon
from bie.numerics.arrays import Array

_TOLERANCE = 0.008
"""How far a chord may stray from its curve, in pixels."""
_CUBICS_A_PATCH = 16
"""For patches of a higher degree, which few programs draw."""


class Outline(NamedTuple):
    vertices: Array
    """Counter-clockwise, or clockwise for a hole."""
    cubics: Array | None
    """For a curve, its Bezier control points in the same direction, ending where they began."""
    placement: Array
    """(x, y, 1) @ placement is where a point falls on the image."""
    inside: int | None
    """For a hole, the number of the outline around it."""


class Drawing(NamedTuple):
    outlines: list[Outline]
    unit: str
    grid: Grid | None
    """Of the image that they lie on."""

    @classmethod
    def of(
        cls, sets: Sequence[Curves], grid: Grid | None, placements: Sequence[Array] = ()
    ) -> "Drawing":
        grid, outlines = grid and (grid.whole or grid), list[Outline]()
        for curves, placement in zip(sets, placements or [np.eye(3, 2)] * len(sets), strict=True):
            pixel = min(grid.spacing) / np.linalg.norm(placement[:2], 2) if grid else np.inf
            polygons, first = _sampled(curves, _TOLERANCE * pixel).polygons, len(outlines)
            parents, depths = polygon.nesting(polygons.data, polygons.layout.offsets)
            ways = polygons.orientations.astype(int)
            parts = zip(polygons.loops(), _cubics(curves), ways, parents, depths, strict=True)
            for vertices, cubics, way, parent, depth in parts:
                inside = first + int(parent) if depth % 2 else None
                own = None if cubics is None else cubics[::way]
                outlines.append(Outline(vertices, own, placement, inside))
        return cls(outlines, sets[0].unit if sets else "", grid)

    def regions(self) -> dict[int, list[Outline]]:
        """Each outer outline followed by its holes, by its number."""
        regions = {k: [own] for k, own in enumerate(self.outlines) if own.inside is None}
        for own in self.outlines:
            if own.inside is not None:
                regions[own.inside].append(own)
        return regions

    @property
    def frame(self) -> Grid:
        if self.grid is None:
            raise BieError("This format is in pixels, and these outlines lie on no image.")
        return self.grid

    def in_pixels(self, outline: Outline, points: Array | None = None) -> Array:
        """Its vertices, or other points of it, from the image's top left corner."""
        points, where = outline.vertices if points is None else points, outline.placement
        return self.frame.to_pixels(points @ where[:2] + where[2])


def _sampled(curves: Curves, tolerance: float) -> Curves:
    degree, patches = curves.layout.degree, np.array(curves.layout.patches)
    if degree == 1:
        return curves
    # In n steps, chords stray by at most the largest second derivative over 8 n².
    bends = np.diff(curves.data[bezier.patch_indices(degree, patches)], 2, axis=1)
    steepest = degree * (degree - 1) * np.linalg.norm(bends, axis=2).max()
    needed, usual = int(np.sqrt(steepest / (8 * tolerance))) + 1, curves.polygons
    fewest = (np.array(usual.layout.patches) // patches).min()
    return usual if needed <= fewest else curves.sampled(needed)[0]


def _cubics(curves: Curves) -> list[Array | None]:
    degree, patches = curves.layout.degree, np.array(curves.layout.patches)
    if degree == 1:
        return [None] * len(patches)
    pieces = 1 if degree <= 3 else _CUBICS_A_PATCH
    points = bezier.recut_matrix(degree, patches, 3, pieces) @ curves.data
    loops = np.split(points, 3 * pieces * np.cumsum(patches)[:-1])
    return [np.vstack([loop, loop[:1]]) for loop in loops]
