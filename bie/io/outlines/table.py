"""Outlines as tables of points."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from bie.core.image import Grid
from bie.io.outlines.drawing import Drawing
from bie.io.outlines.strokes import Stroke, Strokes
from bie.io.tables import Table, has_columns, open_sheet
from bie.numerics.arrays import Array


def read(path: Path, unit: str, grid: Grid | None) -> Strokes:
    """Columns x and y, or else column and row; and optionally `outline` to tell several apart."""
    sheet = open_sheet(path)
    in_pixels = has_columns(sheet, ["column", "row"]) and not has_columns(sheet, ["x", "y"])
    table = Table(path, ["column", "row"] if in_pixels else ["x", "y"], sheet=sheet)
    points, rows = table.values + 0.5 * in_pixels, dict[str, list[int]]()
    for row, label in enumerate(table.text("outline")):
        rows.setdefault(label, []).append(row)
    return Strokes([Stroke(points[own], name=label) for label, own in rows.items()], in_pixels)


def write(drawing: Drawing) -> bytes:
    if drawing.grid is None:
        return by_outline("x,y", (own.vertices for own in drawing.outlines))
    both = (np.hstack([own.vertices, drawing.in_pixels(own) - 0.5]) for own in drawing.outlines)
    return by_outline("x,y,column,row", both)


def by_outline(heading: str, tables: Iterable[Array]) -> bytes:
    """The rows of each outline's table, after its number."""
    rows = ([number, *row] for number, table in enumerate(tables) for row in table.tolist())
    lines = [f"outline,{heading}", *(",".join(map(str, row)) for row in rows)]
    return "\n".join([*lines, ""]).encode()
