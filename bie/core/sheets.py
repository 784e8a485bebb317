"""Rows of cells as people save and type them: the rules for tables, lists and text images."""

import csv
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import inf
from pathlib import Path
from typing import NamedTuple

from bie.core.errors import BieError
from bie.core.image import MAX_PIXELS, require_size
from bie.core.lines import is_workbook, lines_of

MAX_CHARACTERS = 2_000_000_000
_CHECK_EVERY = 10_000_000
TITLE_LINES = 1000
"""How many lines beyond a limit on rows may still be titles and comments."""
_PLAIN = r"[+-]?(\d+(\.\d*|,\d+)?|[.,]\d+)([eE][+-]?\d+)?"
_GROUPED = {
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"),
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?"),
}
_NUMBER = re.compile("|".join([_PLAIN, *(own.pattern for own in _GROUPED.values())]))
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GAP_IN_NUMBER = r"(?<=\d)[{}\xa0\u202f'’](?=\d\d\d\b)"
# Not a spreadsheet's #N/A or #DIV/0!, which must not drop its row unnoticed.
_COMMENT = re.compile(r'[ \t"]*(#(?!N/A|[A-Z/0]+[!?]|#+[,;\t])|%|//)')
NO_VALUE = ("", "nan", "na", "n/a", "#n/a")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet:
    """A text file or workbook. Its errors do not name the file: use it inside `reading`."""

    def __init__(self, path: Path, max_rows: float = inf, max_size: int = MAX_CHARACTERS) -> None:
        self.lines: dict[int, str] = {}
        """Every line that is not empty, by its number."""
        size, next_check = 0, 2 * MAX_PIXELS
        for number, line in enumerate(lines_of(path, max_size), 1):
            if line.strip(' \t\n,;"\xa0'):
                self.lines[number] = line.rstrip("\n").replace("−", "-")
            if len(self.lines) > max_rows + TITLE_LINES:
                raise BieError(f"It is over the limit of {max_rows:,} rows.")
            # Now and then, so that an image far too large is not read to its end.
            if (size := size + len(line)) > next_check and not _COMMENT.match(line):
                require_size(len(self.lines), len(split(line, _delimiter([line]))))
                next_check += _CHECK_EVERY
        self.body = {n: line for n, line in self.lines.items() if not _COMMENT.match(line)}
        """The same without comments."""
        self.delimiter = "\t" if is_workbook(path) else _delimiter(list(self.body.values()))

    def cells(self, line: str) -> list[str]:
        return split(line, self.delimiter)

    def rows(self) -> list[Row]:
        """With no empty cells at their ends."""
        rows = [Row(number, self.cells(line)) for number, line in self.body.items()]
        for _, cells in rows:
            while cells and not cells[-1]:
                cells.pop()
        return rows

    def marks(self, cells: Iterable[tuple[int, str]]) -> "Marks":
        """How some cells, each with its line, write numbers. If that is in doubt, refuse."""
        numbers = [(line, cell) for line, cell in cells if is_number(cell)]
        marked = [(line, cell) for line, cell in numbers if "." in cell or "," in cell]
        twice_marked = [cell for _, cell in marked if cell.count(".") + cell.count(",") > 1]
        for group, decimal in ",.", ".,":
            if any(map(_GROUPED[group].fullmatch, twice_marked)):
                return Marks(decimal, group)
        with_comma = [(line, cell) for line, cell in marked if "," in cell]
        if 0 < len(with_comma) < len(marked):
            line, cell = with_comma[0]
            raise BieError(f"Line {line}: {cell!r} has a comma where others have points.")
        mark, other = ",." if with_comma else ".,"
        if marked and all(_EITHER_WAY.fullmatch(cell) for _, cell in marked):
            # Fixed decimals mark every number, and thousands separators only the large ones.
            may_group = self.delimiter in (";\t," if with_comma else ";\t")
            is_usual = len(marked) == len(numbers) and not (with_comma and self.delimiter != ";")
            is_unclear = may_group and not is_usual
            if mark not in self._decimal_marks and (is_unclear or other in self._decimal_marks):
                line, cell = marked[0]
                raise BieError(
                    f"Line {line}: {cell!r} may be {cell.replace(mark, '')} or "
                    f"{float(cell.replace(',', '.')):g}. Save it without thousands separators, "
                    "or with another number of decimals."
                )
        return Marks(mark)

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """Those seen where they cannot be separating thousands."""
        lines = list(self.body.values())
        sample = lines[:: 1 + sum(map(len, lines)) // 200_000]
        cells = [cell for line in sample for cell in self.cells(line)]
        sure = [cell for cell in cells if is_number(cell) and not _EITHER_WAY.fullmatch(cell)]
        return {mark for mark in ".," if any(cell.count(mark) == 1 for cell in sure)}


class Marks(NamedTuple):
    decimal: str
    thousands: str = ""

    def plain(self, cell: str) -> str:
        """As Python writes it. A cell with other marks than these comes out as no number."""
        if self.thousands and _GROUPED[self.thousands].fullmatch(cell):
            cell = cell.replace(self.thousands, "")
        return cell.translate(_SWAPPED) if self.decimal == "," else cell

    def all_plain(self, cells: list[str]) -> list[str]:
        if self.thousands:
            return list(map(self.plain, cells))
        return cells if self.decimal == "." else self.plain("\n".join(cells)).split("\n")


_SWAPPED = str.maketrans(",.", ".,")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def heading(cell: str) -> str:
    """A column's name without its case or unit: "X (mm)" is "x"."""
    return re.split(r"[(\[/]", cell)[0].strip().lower()


def split(line: str, delimiter: str) -> list[str]:
    if "#" in line:
        line = re.sub(r' +# [^"]*$', "", line)
    if not line.isascii() or "'" in line or (delimiter == ";" and " " in line):
        line = re.sub(_GAP_IN_NUMBER.format(" " * (delimiter == ";")), "", line)
    if delimiter == " ":
        has_units = "(" in line or "[" in line
        bare = re.sub(r"\s[(\[][^()\[\]]*[)\]]", "", line) if has_units else line
        return bare.replace('"', "").split()
    if '"' not in line:
        return [cell.strip() for cell in line.split(delimiter)]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _delimiter(lines: Sequence[str]) -> str:
    """The one that finds most rows of numbers and least else, in the last lines to have any."""

    def merit(sample: Sequence[str], delimiter: str) -> tuple[int, int]:
        rows = [[is_number(c) for c in split(line[:500], delimiter) if c] for line in sample]
        rows = [row for row in rows if sum(row) > 1]
        return len(rows), -sum(row.count(False) for row in rows)

    for end in range(len(lines), max(len(lines) - 50_000, 0), -50):
        merits = {own: merit(lines[max(end - 50, 0) : end], own) for own in "\t;, "}
        if max(merits.values())[0]:
            return max(merits, key=merits.__getitem__)
    return next((own for own in "\t;" if lines and own in lines[0]), ",")
