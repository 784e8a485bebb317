"""Cropping and binning. Both leave what remains where it was in the whole image."""

import re
from typing import Any, NamedTuple

import numpy as np

from bie.core.errors import BieError
from bie.core.fields import Setting
from bie.core.image import Grid, Image
from bie.numerics.arrays import Array


class Box(NamedTuple):
    """In pixels from the top left corner, as ImageJ gives a selection."""

    left: int
    top: int
    width: int
    height: int

    def __str__(self) -> str:
        return ", ".join(map(str, self))


class Crop(Setting):
    def parse(self, raw: Any) -> Box:
        words = re.split(r"[\s,;]+", " ".join(map(str, raw)) if np.ndim(raw) else str(raw))
        words = [word for word in (own.strip("[]()") for own in words) if word]
        if len(words) != 4 or not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
            raise BieError(f"Expected left, top, width, height in whole pixels, not {raw!r:.60}.")
        return Box(*map(int, words))

    def encode(self, value: Box) -> str:
        return str(value)


def windowed(image: Image, crop: Box | None, factor: int) -> Image:
    """The means of squares of `factor` pixels a side. Rows and columns left over are dropped."""
    if crop is None and factor == 1:
        return image
    whole = image.grid
    left, top, width, height = crop or Box(0, 0, *whole.shape[::-1])
    if left + width > whole.shape[1] or top + height > whole.shape[0]:
        raise BieError(f"The crop {crop} (left, top, width, height) runs out of the {whole} image.")
    rows, columns = height // factor, width // factor
    if not rows or not columns:
        raise BieError(f"Nothing is left of {width} × {height} pixels with a bin of {factor}.")
    part = image.data[top : top + rows * factor, left : left + columns * factor]
    x, y = whole.from_pixels(np.array([left, top]) + np.array(part.shape[::-1]) / 2).tolist()
    spacing = whole.spacing[0] * factor, whole.spacing[1] * factor
    grid = Grid((rows, columns), spacing, whole.unit, (x, y), whole=whole)
    return Image(block_means(part, factor, factor), grid)


def block_means(data: Array, down: int, across: int) -> Array:
    """Of the pixels that have a value. Rows and columns left over are dropped."""
    rows, columns = data.shape[0] // down, data.shape[1] // across
    strips = data[: rows * down, : columns * across].reshape(rows, down, -1)
    known = np.isfinite(strips)

    def sums(by_column: Array) -> Array:
        return np.add.reduceat(by_column, range(0, columns * across, across), axis=1)

    if known.all():
        return sums(strips.sum(axis=1)) / (down * across)
    counts = sums(known.sum(axis=1))
    return sums(strips.sum(axis=1, where=known)) / np.where(counts, counts, np.nan)


def windowed_like(image: Image, grid: Grid) -> Image:
    """Cropped and binned as `grid` was, if it is the size of the image which that came from."""
    if grid.whole is None or grid.whole.shape != image.grid.shape:
        return image
    factor, (left, _, _, top) = round(grid.pixel / grid.whole.pixel), grid.bounds
    column, row = map(round, grid.whole.to_pixels(np.array([left, top])))
    crop = Box(column, row, grid.shape[1] * factor, grid.shape[0] * factor)
    return windowed(image, crop, factor)
