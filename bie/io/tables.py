"""Tables of numbers in named columns."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from bie.core.errors import BieError
from bie.core.files import reading
from bie.core.lines import SUFFIXES
from bie.core.sheets import NO_VALUE, TITLE_LINES, Sheet, heading, is_number
from bie.numerics.arrays import Array

MAX_ROWS = 5_000_000
MAX_BYTES = 200_000_000
PATTERNS = " ".join(f"*{suffix}" for suffix in SUFFIXES)


class Table:
    """The columns called `names`. With no header, the file must hold just these, in order.

    Titles, comments and empty rows are skipped. In the columns named in `gaps`, a cell may be
    empty or say NaN or N/A, and is then NaN.
    """

    def __init__(
        self,
        path: Path,
        names: Sequence[str],
        gaps: Sequence[str] = (),
        max_rows: int = MAX_ROWS,
        sheet: Sheet | None = None,
    ) -> None:
        self.path, self._gaps = path, gaps
        self.heading = ""
        """The header and any row of units, as they were written."""
        with reading(path):
            self._sheet = sheet or open_sheet(path, max_rows)
            self._find_rows(names)
        self.values = np.column_stack([self.numbers(name) for name in names])

    def _find_rows(self, names: Sequence[str]) -> None:
        lines, rows = self._sheet.lines, self._sheet.rows()
        if not any(_numbers_in(row.cells) > 1 for row in rows):
            raise BieError("It has no rows of two or more numbers.")
        if header := _header(self._sheet, names):
            line, self._header = header
            self._rows = [row for row in rows if row.line > line]
            self.heading = lines[line]
            if self._rows and _is_units(self._rows[0].cells):
                self.heading += " " + lines[self._rows.pop(0).line]
            if not self._rows:
                raise BieError("It has no rows under its header.")
        else:
            # A line as wide as the table is no title: it is a row with a slip, or another header.
            self._header = list(names)
            start = first = next(k for k, row in enumerate(rows) if _numbers_in(row.cells) > 1)
            while self._gaps and start > 0 and _numbers_in(rows[start - 1].cells[:1]):
                start -= 1
            start -= start > 0 and len(rows[start - 1].cells) == len(names)
            self._rows = rows[start:]
            if len(rows[first].cells) != len(names) or not _numbers_in(self._rows[0].cells):
                raise BieError(f"Expected columns headed {', '.join(names)}, or only those.")
        for line, cells in self._rows:
            if len(cells) > len(self._header):
                raise BieError(f"Line {line} has {len(cells)} cells, not {len(self._header)}.")

    def text(self, name: str) -> list[str]:
        """A column's cells, all empty if there is no such column."""
        index = self._header.index(name) if name in self._header else len(self._header)
        return [cells[index] if index < len(cells) else "" for _, cells in self._rows]

    def numbers(self, name: str) -> Array:
        """Any column. One that is named in `gaps` and absent is all NaN."""
        cells = list(zip((row.line for row in self._rows), self.text(name), strict=True))
        with reading(self.path):
            if self._header.count(name) > 1:
                raise BieError(f"Two columns are headed '{name}'.")
            marks, numbers = self._sheet.marks(cells), np.full(len(cells), np.nan)
            for index, (line, cell) in enumerate(cells):
                if is_number(cell) and "," not in (plain := marks.plain(cell)):
                    numbers[index] = float(plain)
                elif name not in self._gaps or cell.lower() not in NO_VALUE:
                    raise BieError(f"Line {line}: {name} is {cell!r:.40}, not a number.")
            if np.isinf(numbers).any():
                raise BieError(f"Line {cells[np.isinf(numbers).argmax()][0]}: {name} is too large.")
        return numbers


def open_sheet(path: Path, max_rows: int = MAX_ROWS) -> Sheet:
    return Sheet(path, max_rows, MAX_BYTES)


def has_columns(sheet: Sheet, names: Sequence[str]) -> bool:
    return _header(sheet, names) is not None


def _header(sheet: Sheet, names: Sequence[str]) -> tuple[int, list[str]] | None:
    """The last one above the data. Comments count here, since NumPy writes its header as one."""
    found = None
    for number, line in islice(sheet.lines.items(), TITLE_LINES):
        cells = sheet.cells(line.lstrip("#% "))
        while cells and not cells[-1]:
            cells.pop()
        if set(names) <= set(heads := [heading(cell) for cell in cells]):
            found = number, heads
        elif number in sheet.body and _numbers_in(cells) >= (2 if found else max(len(cells), 2)):
            break
    return found


def _numbers_in(cells: list[str]) -> int:
    return sum(map(is_number, cells))


def _is_units(cells: list[str]) -> bool:
    """No cell starts as a number does, though one may hold a digit, as cm2/g does."""
    return not any(re.match(r"[+\-.,]*\d(?!/)", cell) for cell in cells)


def as_text(cell: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return "'" + cell if cell.lstrip()[:1] in tuple("=+-@") and not is_number(cell) else cell


def csv_bytes(rows: Iterable[Iterable[str | float | None]]) -> bytes:
    """With the byte-order mark by which Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig", "backslashreplace")
