"""Outlines in and out of files."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from bie.core import lines
from bie.core.curves import Curves, Polygons
from bie.core.errors import BieError
from bie.core.files import reading
from bie.core.image import Grid
from bie.io.outlines import dxf, geojson, imagej, labels, svg, table
from bie.io.outlines.drawing import Drawing
from bie.io.outlines.strokes import Strokes, as_curves
from bie.io.tables import MAX_BYTES
from bie.numerics.arrays import Array

__all__ = [
    "PATTERNS",
    "SUFFIXES",
    "WRITERS",
    "Drawing",
    "read_curves",
    "read_outlines",
]

_READERS: dict[str, Callable[[Path, str, Grid | None], Strokes]] = {
    **dict.fromkeys([".roi", ".zip"], imagej.read),
    ".svg": svg.read,
    ".dxf": dxf.read,
    **dict.fromkeys([".geojson", ".json"], geojson.read),
}
SUFFIXES = (*lines.SUFFIXES, *_READERS)
PATTERNS = " ".join(f"*{suffix}" for suffix in SUFFIXES)
WRITERS: dict[str, Callable[[Drawing], bytes]] = {
    ".csv": table.write,
    ".roi": imagej.write_one,
    ".zip": imagej.write_set,
    ".svg": svg.write,
    ".dxf": dxf.write,
    ".geojson": geojson.write,
    ".tif": labels.tiff,
    ".tiff": labels.tiff,
    ".png": labels.png,
}


def read_curves(
    path: Path, unit: str, grid: Grid | None = None, placement: Array | None = None
) -> Curves:
    """Files in pixels need the `grid` of their image, on which (x, y, 1) @ `placement` falls."""
    grid = grid and (grid.whole or grid)
    with reading(path):
        if path.stat().st_size > MAX_BYTES:
            raise BieError(f"It is over the limit of {MAX_BYTES:,} bytes.")
        strokes, in_pixels = _READERS.get(path.suffix.lower(), table.read)(path, unit, grid)
        curves = as_curves(strokes, unit)
        if not in_pixels:
            return curves
        if grid is None:
            raise BieError("It is in pixels, and there is no image here to place it on.")
    points = grid.from_pixels(curves.data)
    if placement is not None:
        points = (points - placement[2]) @ np.linalg.inv(placement[:2])
    return type(curves)(points, curves.layout, unit)


def read_outlines(
    path: Path, unit: str, grid: Grid | None = None, placement: Array | None = None
) -> Polygons:
    return read_curves(path, unit, grid, placement).polygons
