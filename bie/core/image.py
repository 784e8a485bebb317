"""Images and where their pixels lie: x right, y up, row 0 on top."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isclose

import numpy as np

from bie.core.errors import BieError
from bie.core.values import Value
from bie.numerics import pixels
from bie.numerics.arrays import Array
from bie.numerics.detect import edge_reach
from bie.numerics.survey import Survey, survey
from bie.numerics.symmetry import Line, mirror_line

MAX_PIXELS = 80_000_000


def require_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_PIXELS:
        raise BieError(f"{columns} × {rows} pixels is over the limit of {MAX_PIXELS:,} pixels.")
    if min(rows, columns) < 1:
        raise BieError("The image has no pixels.")


@dataclass(frozen=True)
class Grid:
    shape: tuple[int, int]
    """Rows and columns."""
    spacing: tuple[float, float] = (1.0, 1.0)
    """A pixel's width and height."""
    unit: str = "px"
    centre: tuple[float, float] = (0.0, 0.0)
    unbinned: "Grid | None" = None
    whole: "Grid | None" = field(default=None, compare=False)
    """The grid of the file, if that was cropped or binned on loading."""

    @property
    def pixel(self) -> float:
        """A pixel's size as one number."""
        return max(self.spacing)

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """The frame's left, right, bottom and top."""
        (x, y), (width, height) = self.centre, np.multiply(self.spacing, self.shape[::-1]) / 2
        return float(x - width), float(x + width), float(y - height), float(y + height)

    @cached_property
    def _corner_and_step(self) -> tuple[Array, Array]:
        left, _, _, top = self.bounds
        return np.array([left, top]), np.array([self.spacing[0], -self.spacing[1]])

    def to_pixels(self, points: Array) -> Array:
        """(x, y) as pixels right of and below the frame's top left corner."""
        corner, step = self._corner_and_step
        return (points - corner) / step

    def from_pixels(self, points: Array) -> Array:
        corner, step = self._corner_and_step
        return points * step + corner

    def coordinates(self) -> tuple[Array, Array]:
        """x of the pixels' centres as a row, and y as a column."""
        (left, _, _, top), (rows, columns), (dx, dy) = self.bounds, self.shape, self.spacing
        return left + dx * np.arange(0.5, columns)[None], top - dy * np.arange(0.5, rows)[:, None]

    def halved(self) -> "Grid":
        """Pixels twice the size from the same top left corner. An odd size gains a margin."""
        (rows, columns), (dx, dy), (x, y) = self.shape, self.spacing, self.centre
        centre = (x + columns % 2 * dx / 2, y - rows % 2 * dy / 2)
        return Grid(
            ((rows + 1) // 2, (columns + 1) // 2),
            (2 * dx, 2 * dy),
            self.unit,
            centre,
            self.unbinned or self,
        )

    def fractions(self) -> tuple[Array, Array]:
        """How far down and across the unbinned frame, from 0 to 1, the pixels' centres lie."""
        whole = self.unbinned or self
        down, across = (
            (np.arange(count) + 0.5) * self.pixel / whole.pixel / size
            for count, size in zip(self.shape, whole.shape, strict=True)
        )
        return down, across

    def require_same(self, other: "Grid") -> None:
        if self is other:
            return
        if self.shape != other.shape or not all(
            isclose(a, b, abs_tol=1e-6 * self.pixel)
            for a, b in zip(self.bounds, other.bounds, strict=True)
        ):
            raise BieError(f"The images are on different grids: {self}, and {other}.")

    def __str__(self) -> str:
        size = f"{self.shape[1]} × {self.shape[0]}"
        if self.spacing == (1, 1) and self.unit == "px":
            return f"{size} px"
        return f"{size} of {self.spacing[0]:.4g} {self.unit}".rstrip()


@dataclass(frozen=True, eq=False)
class Image(Value):
    """Pixel values on a grid. NaN marks a pixel with no value."""

    noun = "an image"
    grid: Grid
    averaged: Array | None = None
    """For a binned image, how many measured pixels each value is the mean of."""

    def like(self, data: Array) -> "Image":
        return Image(data.reshape(self.grid.shape), self.grid, self.averaged)

    @cached_property
    def counts(self) -> Array | None:
        """How many measured pixels stand behind each value, or None if one behind all."""
        missing = ~np.isfinite(self.data)
        if not missing.any():
            return self.averaged
        return np.where(missing, 0.0, 1.0 if self.averaged is None else self.averaged)

    @cached_property
    def filled(self) -> Array:
        """The values, with 0 where there is none."""
        return self.data if self.counts is None else np.where(self.counts > 0, self.data, 0.0)

    @cached_property
    def noise(self) -> float:
        return pixels.noise_level(self.data)

    @cached_property
    def survey(self) -> Survey:
        """The background and objects that first guesses are made from."""
        return survey(pixels.without_spots(self.data, self.noise), self.noise)

    @cached_property
    def edge_reach(self) -> float:
        """About how wide the objects' edges are, as a length. Infinite if there are none."""
        survey = self.survey
        return self.grid.pixel * edge_reach(self.data - survey.background, survey.objects.loops)

    @cached_property
    def mirror_line(self) -> Line:
        """Its nearly upright axis of symmetry, in pixels."""
        return mirror_line(self.data)

    @cached_property
    def _halved(self) -> "Image":
        counts = np.ones(self.grid.shape) if self.counts is None else self.counts
        data, averaged = pixels.halve(np.array(self.data), counts)
        return replace(self, data=data, grid=self.grid.halved(), averaged=averaged)

    def binned(self, factor: int) -> "Image":
        return self if factor == 1 else self._halved.binned(factor // 2)

    def at_most(self, side: int) -> "Image":
        """Binned until no side is longer."""
        return self if max(self.grid.shape) <= side else self._halved.at_most(side)

    def __str__(self) -> str:
        return str(self.grid)
