"""Between outlines and pixels, in which topology is free to change."""

from math import ceil

import contourpy
import numpy as np
import scipy

from bie.core.contours import Contours
from bie.core.image import Grid
from bie.numerics import polygon
from bie.numerics.arrays import Array
from bie.numerics.raster import Raster

_LEAST_AREA = 0.5
"""In squares of the vertices' spacing."""


class Canvas:
    """Pixels for outlines within `outer`. If that `is_known`, it is kept and its rim is full."""

    def __init__(self, outer: Array, is_known: bool, pixel: float, spacing: float) -> None:
        self.outer, self.is_known, self.spacing = Contours.of([outer]), is_known, spacing
        low, high = outer.min(axis=0), outer.max(axis=0)
        margin = ceil((1 if is_known else 3) * spacing / pixel)
        columns, rows = (ceil(size / pixel) + 2 * margin + 2 for size in high - low)
        self.grid = Grid((rows, columns), (pixel, pixel), "", tuple((low + high) / 2))
        self.within = self.filled(self.outer)
        inside = self.within > 0.5
        depths = scipy.ndimage.distance_transform_edt(inside if is_known else ~inside) * pixel
        self.free = depths > max(0.6 * spacing, 1.5 * pixel) if is_known else depths < 2 * spacing
        """The pixels that may change."""

    @property
    def points(self) -> Array:
        return np.stack(np.broadcast_arrays(*self.grid.coordinates()), axis=-1)

    def filled(self, contours: Contours) -> Array:
        """Below 0 or above 1 where outlines have crossed."""
        corners, after = self.grid.to_pixels(contours.data), contours.layout.neighbours[1]
        return Raster(corners, after, self.grid.shape).coverage(-np.ones(len(after)))

    def outlined(self, image: Array, old: Contours) -> Contours | None:
        """The outlines in an image, if it has any. Those of `old` that it still shows are kept."""
        image = np.clip(image, 0, 1)
        traced = self._traced(self.free * (1 - image) if self.is_known else image)
        outer = old.loops[: self.is_known]
        if not (outer or traced):
            return None
        is_sound = ~np.logical_or.reduceat(old.crossing, old.layout.offsets[:-1])
        marks = np.where(is_sound[:, None], [_landmarks(loop) for loop in old.loops], np.inf)
        gaps = [np.abs(marks - _landmarks(loop)).max(axis=1) / self.spacing for loop in traced]
        kept = [
            old.loops[own.argmin()] if own.min() < 0.1 else loop
            for loop, own in zip(traced, gaps, strict=True)
        ]
        for loops in kept, traced:
            found = Contours.of([*outer, *loops]).respaced(self.spacing)
            if not found.crossing.any():
                return found
        return None

    def _traced(self, image: Array) -> list[Array]:
        lines = contourpy.contour_generator(z=np.pad(image, 1), line_type="Separate").lines(0.5)
        loops = [self.grid.from_pixels(np.asarray(line)[:-1] - 0.5) for line in lines]
        return [own for own in loops if abs(polygon.area(own)) > _LEAST_AREA * self.spacing**2]


def _landmarks(loop: Array) -> Array:
    """Lengths that together tell one outline from another."""
    size = np.sqrt(abs(polygon.area(loop)))
    return np.array([*loop.min(axis=0) / 4, *loop.max(axis=0) / 4, 2 * size])
