"""What to draw, described with no toolkit. The window and saved figures share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from bie.core.image import Image
from bie.numerics.arrays import Array


def as_one_line(loops: Sequence[Array]) -> Array:
    gap = np.full((1, 2), np.nan)
    return np.vstack([gap[:0], *(part for loop in loops for part in (loop, loop[:1], gap))])


def as_quadrilaterals(bands: Sequence[tuple[Array, Array]]) -> Array:
    """Four corners for each stretch of the bands, which fill them even where an edge crosses."""
    pieces = [np.stack([a, b, np.roll(b, -1, 0), np.roll(a, -1, 0)], axis=1) for a, b in bands]
    corners = np.concatenate([np.zeros((0, 4, 2)), *pieces])
    return np.asarray(corners[np.isfinite(corners).all(axis=(1, 2))])


@dataclass(frozen=True, eq=False)
class Picture:
    """An image, outlines, or outlines over an image, on physical axes."""

    title: str
    image: Image | None = None
    loops: Sequence[Array] = ()
    signed: float = 0.0
    """If not 0, the noise in an image whose colour scale has zero in the middle."""
    scaled_like: "Picture | None" = None
    bands: Sequence[tuple[Array, Array]] = ()
    """The two edges of each outline's 95% band, point for point. NaN breaks one."""
    samples: Sequence[Array] = ()
    """Other plausible outlines, drawn thinly."""

    @property
    def path(self) -> Array:
        """All loops, closed, as one line broken by NaN."""
        return as_one_line(self.loops)

    @cached_property
    def levels(self) -> tuple[float, float]:
        """The ends of the colour scale, which a few wild pixels do not set."""
        if self.scaled_like is not None:
            return self.scaled_like.levels
        data = np.zeros(1) if self.image is None else self.image.data.ravel()
        sample = data[:: 1 + 2 * (data.size // 100_000)]
        sample = sample[np.isfinite(sample)]
        low, high = np.percentile(sample, [0.05, 99.95]) if sample.size else (0.0, 0.0)
        if low == high and np.isfinite(data).any():
            low, high = data[np.isfinite(data)].min(), data[np.isfinite(data)].max()
        if self.signed:
            reach = float(max(-low, high, 3 * self.signed))
            return -reach, reach
        return float(low), float(high if high > low else low + 1)


class Line(NamedTuple):
    """NaN breaks a line, and an empty label keeps it out of the legend."""

    label: str
    x: Array
    y: Array
    style: Literal["solid", "dashed", "faint", "dots"] = "solid"


def histogram(label: str, values: Array) -> Line:
    """Steps with an area of one."""
    heights, edges = np.histogram(
        values, min(int(2 * values.size ** (1 / 3)) + 2, 40), density=True
    )
    return Line(label, np.repeat(edges, 2), np.r_[0, np.repeat(heights, 2), 0])


def bell(label: str, mean: float = 0.0, sd: float = 1.0) -> Line:
    """A normal distribution's density."""
    z = np.linspace(-4, 4, 81)
    return Line(label, mean + sd * z, np.exp(-z * z / 2) / (sd * np.sqrt(2 * np.pi)))


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    x_label: str
    lines: Sequence[Line]
    logarithmic: bool = False
    frame: tuple[float, float, float, float] | None = None
    """For a drawing to scale: its left, right, bottom and top."""


Panel = Picture | Plot


class Exhibit:
    """A value that says for itself how it is drawn, and what it adds to the results."""

    def panels(self, name: str) -> list[Panel]:
        """Shown when its node is clicked, and in the overview if that node feeds no other."""
        return []

    def quantities(self) -> dict[str, float]:
        """Reported as `node.key`."""
        return {}

    def files(self) -> dict[str, bytes]:
        """For the results folder, by name."""
        return {}
