"""Outlines as tables of points."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bie.core.curves import Polygons
from bie.core.errors import BieError
from bie.io.tables import Table
from bie.numerics import polygon
from bie.numerics.arrays import Array


def read_outlines(path: Path, unit: str) -> Polygons:
    """Columns x and y, and optionally `outline` to tell several apart."""
    table = Table(path, ["x", "y"])
    points, labels = table.values, np.array(table.text("outline"))
    loops = []
    for label in dict.fromkeys(labels):
        loop = points[labels == label]
        loop = loop[polygon.edge_lengths(loop) > 0]  # drops a repeated closing point too
        if len(loop) < 3 or not polygon.area(loop):
            which = f"Outline {label}" if label else "An outline"
            raise BieError(f"Cannot read {path}: {which} needs 3 or more points around some area.")
        loops.append(loop)
    return Polygons.of(loops, unit)


def outlines_csv(loops: Sequence[Array], places: Sequence[Array] | None) -> str:
    """`places` are the same points as columns and rows of an image."""
    lines = ["outline,x,y" + ",column,row" * (places is not None)]
    for number, loop in enumerate(loops):
        table = loop if places is None else np.hstack([loop, places[number]])
        lines += [",".join(map(str, [number, *row])) for row in table.tolist()]
    return "\n".join(lines) + "\n"
