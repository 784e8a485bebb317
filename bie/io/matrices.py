"""Images saved as text or in a workbook, with a row of pixels on each line."""

import re
from pathlib import Path

import numpy as np

from bie.core.errors import BieError
from bie.core.image import require_size
from bie.core.sheets import NO_VALUE, Sheet, is_number
from bie.numerics.arrays import Array

_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE)


def read_matrix(path: Path) -> Array:
    """Titles above it, comments and empty lines are skipped. An empty cell has no value."""
    sheet = Sheet(path)
    lines = list(sheet.body.items())
    del lines[: _titles(sheet, [line for _, line in lines])]
    if not lines:
        raise BieError("It has no rows of numbers.")
    width = len(sheet.cells(lines[0][1]))
    require_size(len(lines), width)
    sample = lines[:: 1 + len(lines) * width // 20_000]
    marks = sheet.marks((number, cell) for number, line in sample for cell in sheet.cells(line))
    rows, used = np.empty((len(lines), width)), 1
    for row, (number, line) in zip(rows, lines, strict=True):
        if len(cells := sheet.cells(line)) != width:
            raise BieError(f"Line {number} has {len(cells)} cells, not {width}.")
        while any(cells[used:]):
            used += 1
        cells = marks.all_plain(cells)
        try:
            row[:] = cells
        except ValueError:
            row[:] = [_value(number, cell) for cell in cells]
    # Lines may end in delimiters, but a column that says NaN is the image's own.
    return _without_labels(rows[:, :used])


def _value(line: int, cell: str) -> float:
    try:
        return np.nan if cell.lower() in NO_VALUE else float(cell)
    except ValueError:
        raise BieError(f"Line {line}: {cell!r:.40} is not a number.") from None


def _titles(sheet: Sheet, lines: list[str]) -> int:
    """How many lines come before the first row. A row with a slip in it is no title."""

    def count(line: str) -> tuple[int, int]:
        cells = [cell for cell in sheet.cells(line) if cell.lower() not in NO_VALUE]
        return sum(bool(is_number(c) or _NOT_FINITE.fullmatch(c)) for c in cells), len(cells)

    width = len(sheet.cells(lines[-1])) if lines else 0
    for index, line in enumerate(lines):
        numbers, filled = count(line)
        if numbers == filled or numbers > max(width / 2, 2):
            return index
    return len(lines)


def _without_labels(rows: Array) -> Array:
    if (
        min(rows.shape) > 2
        and np.isnan(rows[0, 0])
        and _is_ruler(rows[0, 1:])
        and _is_ruler(rows[1:, 0])
    ):
        return rows[1:, 1:]
    for name, own in ("row", rows), ("column", rows.T):
        if len(own) > 1 and own.shape[1] >= 8 and _is_ruler(own[0]) and not _is_ruler(own[1]):
            raise BieError(f"Its first {name} looks like coordinates. Save the values alone.")
    return rows


def _is_ruler(values: Array) -> bool:
    if not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    return bool(np.ptp(steps) < 0.02 * abs(steps.mean()))
