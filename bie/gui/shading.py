"""Colours only the pixels that are on screen, so a frame costs the same for any size of image."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray

from bie.core.display import Picture
from bie.core.image import Image
from bie.gui.sampling import values_at
from bie.numerics.arrays import Array

_MISSING = (90, 40, 90)
COLOUR_MAPS = {
    "Grey": ["#000000", "#ffffff"],
    "Inverted grey": ["#ffffff", "#000000"],
    "Blue to red": ["#2166ac", "#f7f7f7", "#b2182b"],
    "Viridis": "viridis",
    "Inferno": "inferno",
}


class Contrast(NamedTuple):
    low: float
    high: float
    colours: str

    @classmethod
    def of(cls, picture: Picture) -> "Contrast":
        return cls(*picture.levels, "Blue to red" if picture.signed else "Grey")


@cache
def colour_table(name: str) -> NDArray[np.uint32]:
    """ARGB for a missing pixel, then for 255 levels."""
    stops = COLOUR_MAPS[name]
    scale = pg.colormap.get(stops) if isinstance(stops, str) else pg.ColorMap(None, stops)
    rgb = np.vstack([_MISSING, scale.getLookupTable(nPts=255, alpha=False)]).astype(np.uint32)
    return np.asarray(0xFF000000 | rgb[:, 0] << 16 | rgb[:, 1] << 8 | rgb[:, 2], np.uint32)


def shaded(image: Image, x: Array, y: Array, contrast: Contrast) -> NDArray[np.uint32]:
    """The colours of the pixels at each of `y` (rows) and `x` (columns)."""
    (left, _, _, top), (dx, dy), shape = image.grid.bounds, image.grid.spacing, image.grid.shape
    places = (top - y) / dy, (x - left) / dx
    rows, columns = (
        np.clip(own, 0, n - 1).astype(np.intp) for own, n in zip(places, shape, strict=True)
    )
    values = values_at(image, rows[:, None] * shape[1] + columns)
    return colour_table(contrast.colours).take(levels(values, *contrast[:2]), mode="clip")


def levels(values: Array, low: float, high: float) -> NDArray[np.uint8]:
    """Indices into a colour table. It overwrites `values`."""
    values -= low
    values *= 254 / (high - low)
    values += 1.5
    np.clip(values, 1, 255, out=values)
    np.fmax(values, 0, out=values)  # NaN becomes 0
    return values.astype(np.uint8)
