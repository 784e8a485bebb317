"""Outlines as tables of points."""

from pathlib import Path

import numpy as np

from bie.core.image import Grid
from bie.io.outlines.drawing import Drawing
from bie.io.outlines.strokes import Stroke, Strokes
from bie.io.tables import Table, has_columns, open_sheet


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
    lines = ["outline,x,y" + ",column,row" * (drawing.grid is not None)]
    for number, outline in enumerate(drawing.outlines):
        columns = [outline.vertices, *([drawing.in_pixels(outline) - 0.5] if drawing.grid else [])]
        lines += [",".join(map(str, [number, *row])) for row in np.hstack(columns).tolist()]
    return "\n".join([*lines, ""]).encode()
