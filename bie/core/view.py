"""How a detector sees an axially symmetric object.

The object's coordinates are its radius and its height along the axis. The beam's central ray meets
the axis at a right angle, at height zero.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, cos, floor, radians, sin, sqrt

import numpy as np

from bie.core.display import Exhibit, Panel, Picture
from bie.core.image import Grid, Image
from bie.core.placement import Placement
from bie.core.values import Quantity, Value
from bie.numerics.arrays import Array
from bie.numerics.rays import Rays

_MARGIN = 3
"""Pixels, for interpolation."""


class Beam(Value):
    """`data` holds the magnification, and one over the source's distance from the axis."""

    noun = "a beam"

    @property
    def magnification(self) -> float:
        return float(self.data[0])

    @property
    def vergence(self) -> float:
        return float(self.data[1])

    def __str__(self) -> str:
        return f"cone, {self.magnification:.5g}×" if self.vergence else "parallel"


PARALLEL = Beam(np.array([1.0, 0.0]))


@dataclass(frozen=True, eq=False)
class Axis(Value, Exhibit):
    """`data` holds x and y of the object's origin in an image, and its tilt in degrees."""

    noun = "an axis"
    image: Image

    def binned(self, factor: int) -> "Axis":
        return replace(self, image=self.image.binned(factor))

    @cached_property
    def turn(self) -> Array:
        """Rows: the directions of the radius and of the height."""
        c, s = cos(radians(self.data[2])), sin(radians(self.data[2]))
        return np.array([[c, s], [-s, c]])

    def halves(self) -> tuple[Image, Image]:
        """The image left and right of the axis, each running outward. NaN where it shows none."""
        grid, (reach, low, high) = self.image.grid, self.bounds()
        (dx, dy), known = grid.spacing, 1.0 * np.isfinite(self.image.data)
        shape = ceil((high - low) / dy - 1e-6), 2 * ceil(reach / dx)
        upright = Grid(shape, grid.spacing, grid.unit, (0.0, (low + high) / 2))
        x, y = -self.turn @ self.data[:2]
        placement = Placement(grid, upright, x, y, -self.data[2])
        is_known = placement.inside() & (placement.of(known) > 0.99)
        both = np.where(is_known, placement.of(self.image.filled), np.nan)
        right = Grid(
            (shape[0], shape[1] // 2),
            grid.spacing,
            grid.unit,
            (shape[1] * dx / 4, upright.centre[1]),
        )
        sides = both[:, : shape[1] // 2][:, ::-1], both[:, shape[1] // 2 :]
        return Image(np.array(sides[0]), right), Image(np.array(sides[1]), right)

    def bounds(self) -> tuple[float, float, float]:
        """The frame's greatest radius, least height and greatest height, at the image's scale."""
        left, right, bottom, top = self.image.grid.bounds
        corners = np.array([(x, y) for x in (left, right) for y in (bottom, top)])
        across, up = self.turn @ (corners - self.data[:2]).T
        return float(np.abs(across).max()), float(up.min()), float(up.max())

    def panels(self, name: str) -> list[Panel]:
        ends = np.outer([-1, 1], self.turn[1]) * np.abs(self.image.grid.bounds).max()
        return [Picture(name, self.image, [self.data[:2] + ends])]

    def quantities(self) -> dict[str, float]:
        grid = self.image.grid
        return {
            "x": Quantity(self.data[0], grid.unit),
            "column": float((grid.whole or grid).to_pixels(self.data[:2])[0] - 0.5),
            "tilt": Quantity(self.data[2], "°"),
        }

    def __str__(self) -> str:
        return f"x {self.data[0]:.5g}, tilt {self.data[2]:.3g}°"


class View:
    def __init__(self, axis: Axis, beam: Beam | None) -> None:
        self.axis, self.beam, self.grid = axis, beam or PARALLEL, axis.image.grid

    @property
    def placement(self) -> Array:
        """The affine map from the object to the image: (radius, height, 1) @ placement."""
        return np.vstack([self.beam.magnification * self.axis.turn, self.axis.data[:2]])

    def rays(self, radius: float) -> Rays:
        """Those that the frame needs, as far out as can meet an object of some radius."""
        (dx, dy), scale, vergence = self.grid.spacing, self.beam.magnification, self.beam.vergence
        reach, low, high = self.axis.bounds()
        if radius * abs(vergence) < 1:
            reach = min(reach, scale * max(radius, 0) / sqrt(1 - (radius * vergence) ** 2))
        # With an upright axis their rows are the image's, and need no interpolation.
        top = self.grid.bounds[3]
        top += dy * (ceil((high - top) / dy) + _MARGIN)
        rows, columns = ceil((top - low) / dy) + _MARGIN, ceil(reach / dx) + _MARGIN
        return Rays(rows, columns, dx / scale, dy / scale, top / scale, vergence)

    def section(self) -> Grid:
        """At the object: a row for each of the image's, and columns from the axis to its edge."""
        grid, (x, y, _), (c, s) = self.grid, self.axis.data, self.axis.turn[0]
        (rows, columns), (dx, dy) = grid.shape, grid.spacing
        left, right, bottom, top = grid.bounds
        if abs(s) > abs(c):  # lying on its side
            rows, columns, dx, dy, x, y, c = columns, rows, dy, dx, y, x, -s
            left, right, bottom, top = bottom, top, left, right
        columns = floor(max(x - left, right - x) / dx - 0.5 + 1e-6) + 1
        scale = self.beam.magnification
        centre = (columns - 1) / 2 * dx / scale, float((top + bottom) / 2 - y) / c / scale
        return Grid((rows, columns), (dx / scale, dy / abs(c) / scale), grid.unit, centre)
