"""Tables of numbers as people save and type them."""

import csv
import re
from collections.abc import Sequence
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bie.core.errors import BieError
from bie.core.files import file_errors
from bie.numerics.arrays import Array

MAX_BYTES = 200_000_000
_TITLE_LINES = 1000
"""How many lines beyond a limit on rows may still be titles and comments."""
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
# Not a spreadsheet's #N/A or #DIV/0!, which must not drop its row unnoticed.
_COMMENT = re.compile(r'[ "]*(#(?!N/A|[A-Z/0]+[!?]|#+[,;\t])|%|//)')
_NO_VALUE = ("nan", "na", "n/a", "#n/a")


class _Row(NamedTuple):
    line: int
    cells: list[str]


class Table:
    """The columns called `names`. With no header, the file must hold just these, in order.

    Titles, comments and empty rows are skipped. In the columns named in `gaps`, a cell may be
    empty or say NaN or N/A, and is then NaN.
    """

    def __init__(
        self, path: Path, names: Sequence[str], gaps: Sequence[str] = (), max_rows: float = inf
    ) -> None:
        self.path, self._gaps = path, gaps
        self.heading = ""
        """The header and any row of units, as they were written."""
        lines = self._lines()
        if len(lines) > max_rows + _TITLE_LINES:
            raise self._error(f"It is over the limit of {max_rows:,} rows.")
        delimiter = _delimiter([line for line in lines.values() if not _is_comment(line)])
        rows = [
            _Row(n, _split(line, delimiter)) for n, line in lines.items() if not _is_comment(line)
        ]
        first = next((row for row in rows if _numbers_in(row.cells) > 1), None)
        if first is None:
            raise self._error("It has no rows of two or more numbers.")
        # Comments count here, since NumPy writes its header as one.
        above = {
            number: [_name(cell) for cell in _split(line.lstrip("#% "), delimiter)]
            for number, line in lines.items()
            if number < first.line
        }
        if headers := [number for number, cells in above.items() if set(names) <= set(cells)]:
            self._header = above[headers[-1]]
            self._rows = [row for row in rows if row.line > headers[-1]]
            self.heading = lines[headers[-1]]
            if _is_units(self._rows[0].cells):
                self.heading += " " + lines[self._rows.pop(0).line]
        else:
            # A line as wide as the table is no title: it is a row with a slip, or another header.
            self._header = list(names)
            start = rows.index(first)
            while gaps and start > 0 and _starts_with_number(rows[start - 1].cells):
                start -= 1
            start -= start > 0 and len(rows[start - 1].cells) == len(names)
            self._rows = rows[start:]
            if len(first.cells) != len(names) or not _numbers_in(self._rows[0].cells):
                raise self._error(f"Expected columns headed {', '.join(names)}, or only those.")
        for line, cells in self._rows:
            if len(cells) > len(self._header):
                raise self._error(f"Line {line} has {len(cells)} cells, not {len(self._header)}.")
        self.values = np.column_stack([self.numbers(name) for name in names])

    def _lines(self) -> dict[int, str]:
        with file_errors("read", self.path):
            if self.path.stat().st_size > MAX_BYTES:
                raise self._error(f"It is over the limit of {MAX_BYTES:,} bytes.")
            text = self.path.read_text("utf-8-sig", errors="replace")
        if "\0" in text:
            raise self._error("It is not UTF-8 text. Save it as CSV (UTF-8).")
        lines = enumerate(text.replace("−", "-").splitlines(), 1)
        return {number: line for number, line in lines if line.strip(' \t,;"\xa0')}

    def text(self, name: str) -> list[str]:
        """A column's cells, all empty if there is no such column."""
        index = self._header.index(name) if name in self._header else len(self._header)
        return [cells[index] if index < len(cells) else "" for _, cells in self._rows]

    def numbers(self, name: str) -> Array:
        """Any column. One that is named in `gaps` and absent is all NaN."""
        if self._header.count(name) > 1:
            raise self._error(f"Two columns are headed '{name}'.")
        cells = self.text(name)
        if name in self._gaps:
            cells = ["" if cell.lower() in _NO_VALUE else cell for cell in cells]
        has_points = any("." in cell for cell in cells)
        for row, cell in zip(self._rows, cells, strict=True):
            if not _NUMBER.fullmatch(cell) and (cell or name not in self._gaps):
                raise self._error(f"Line {row.line}: {name} is {cell!r:.40}, not a number.")
            if has_points and "," in cell:
                raise self._error(
                    f"Line {row.line}: {cell!r} has a comma where others have points."
                )
        numbers = np.array([float(cell.replace(",", ".") or "nan") for cell in cells])
        if np.isinf(numbers).any():
            raise self._error(
                f"Line {self._rows[np.isinf(numbers).argmax()].line}: {name} is too large."
            )
        return numbers

    def _error(self, reason: str) -> BieError:
        return BieError(f"Cannot read {self.path}: {reason}")


def _is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def _delimiter(lines: list[str]) -> str:
    """The one that finds most rows of numbers, among the last lines to have any."""
    for end in range(len(lines), 0, -50):
        sample = lines[max(end - 50, 0) : end]
        rows = {d: sum(_numbers_in(_split(line, d)) > 1 for line in sample) for d in "\t;, "}
        if any(rows.values()):
            return max(rows, key=rows.__getitem__)
    return ","


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        cells = re.sub(r"\s+[(\[][^)\]]*[)\]]", "", line).split()
    else:
        cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _numbers_in(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)


def _is_units(cells: list[str]) -> bool:
    """No cell starts as a number does, though one may hold a digit, as cm2/g does."""
    return not any(re.match(r"[+\-.,]*\d(?!/)", cell) for cell in cells)


def _starts_with_number(cells: list[str]) -> bool:
    return bool(_numbers_in(cells[:1]))


def _name(cell: str) -> str:
    """A heading without its case or unit: "X (mm)" is "x"."""
    return re.split(r"[(\[/]", cell)[0].strip().lower()
