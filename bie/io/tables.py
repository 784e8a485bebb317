"""Tables of numbers as people save and type them."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bie.core.errors import BieError
from bie.core.files import file_errors
from bie.numerics.arrays import Array

MAX_BYTES = 200_000_000
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)


class _Row(NamedTuple):
    line: int
    cells: list[str]


class Table:
    """The rows under the header, if there is one. Titles, comments and empty rows are skipped."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with file_errors("read", path):
            if path.stat().st_size > MAX_BYTES:
                raise self._error(f"It is over the limit of {MAX_BYTES:,} bytes.")
            text = path.read_text("utf-8-sig", errors="replace")
        if "\0" in text:
            raise self._error("It is not UTF-8 text. Save it as CSV (UTF-8).")
        lines = [
            (number, line)
            for number, line in enumerate(text.replace("−", "-").splitlines(), 1)
            if line.strip(' \t,;"\xa0')
        ]
        sample = [line for _, line in lines if not _is_comment(line)][-50:]
        self._delimiter = max("\t;, ", key=lambda d: sum(_is_data(_split(s, d)) for s in sample))
        rows = [_Row(number, _split(line, self._delimiter)) for number, line in lines]
        kept = [i for i, (_, line) in enumerate(lines) if not _is_comment(line)]
        first = next((i for i in kept if _is_data(rows[i].cells)), None)
        if first is None:
            raise self._error("It has no rows of two or more numbers.")
        self._rows = [rows[i] for i in kept if i >= first]
        # The header is the nearest line above with several cells; NumPy writes it as a comment.
        above = sorted(range(first), key=lambda i: (i in kept, i))
        titles = [_split(lines[i][1].lstrip("#% "), self._delimiter) for i in above]
        self._headers = [[_name(cell) for cell in cells] for cells in reversed(titles)]
        self._suspect = next((rows[i] for i in kept if i == first - 1), None)

    def header(self, names: Sequence[str]) -> list[str] | None:
        """The header that has all of `names`, if any does."""
        return next((cells for cells in self._headers if set(names) <= set(cells)), None)

    def columns(self, names: Sequence[str]) -> Array:
        """The columns called `names`. With no header, the table must have just these, in order."""
        header = self.header(names)
        if header is None:
            labelled = self._suspect is not None and len(self._suspect.cells) >= len(names)
            if self._suspect and labelled and any(map(_NUMBER.fullmatch, self._suspect.cells)):
                self._rows.insert(0, self._suspect)  # a first row with a slip in it, not a title
            if len(self._rows[0].cells) != len(names) or any(
                set(names) & set(h) and len(h) == len(names) for h in self._headers
            ):
                raise self._error(f"Expected columns headed {', '.join(names)}, or only those.")
            header = list(names)
        if twice := [name for name in names if header.count(name) > 1]:
            raise self._error(f"Two columns are headed '{twice[0]}'.")
        for row in self._rows:
            if len(row.cells) > len(header):
                raise self._error(f"Line {row.line} has {len(row.cells)} cells, not {len(header)}.")
        return np.column_stack([self._numbers(header.index(name), name) for name in names])

    def labels(self, name: str, beside: Sequence[str]) -> list[str] | None:
        """The text in a column that may be absent."""
        header = self.header([name, *beside])
        return None if header is None else [_cell(row, header.index(name)) for row in self._rows]

    def _numbers(self, index: int, name: str) -> Array:
        cells = [_cell(row, index) for row in self._rows]
        has_points = any("." in cell for cell in cells)
        for row, cell in zip(self._rows, cells, strict=True):
            if not _NUMBER.fullmatch(cell):
                raise self._error(f"Line {row.line}: {name} is {cell!r:.40}, not a number.")
            if has_points and "," in cell:
                raise self._error(
                    f"Line {row.line}: {cell!r} has a comma where others have points."
                )
        numbers = np.array([float(cell.replace(",", ".")) for cell in cells])
        if not np.isfinite(numbers).all():
            raise self._error(
                f"Line {self._rows[np.isinf(numbers).argmax()].line}: {name} is too large."
            )
        return numbers

    def _error(self, reason: str) -> BieError:
        return BieError(f"Cannot read {self.path}: {reason}")


def _is_comment(line: str) -> bool:
    return line.lstrip(' "').startswith(("#", "%", "//"))


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        cells = re.sub(r"\s+[(\[][^)\]]*[)\]]", "", line).split()
    else:
        cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_data(cells: list[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= 2


def _name(cell: str) -> str:
    """A heading without its case or unit: "X (mm)" is "x"."""
    return re.split(r"[(\[/]", cell)[0].strip().lower()


def _cell(row: _Row, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""
