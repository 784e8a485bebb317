"""The lines of a text file, compressed or not, or of a workbook."""

import bz2
import gzip
import lzma
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bie.core.errors import BieError

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SUFFIXES = (".csv", ".txt", ".tsv", ".dat", ".xlsx", *_OPENERS)
_LONGEST_LINE = 10_000_000
_SEARCHED_ROWS = 1000


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def lines_of(path: Path, max_size: int) -> Iterator[str]:
    too_large, size = BieError(f"It is over the limit of {max_size:,} characters."), 0
    if (_unpacked_size(path) if is_workbook(path) else path.stat().st_size) > max_size:
        raise too_large
    for line in (_workbook if is_workbook(path) else _text)(path):
        if (size := size + len(line)) > max_size:
            raise too_large
        yield line


def _text(path: Path) -> Iterator[str]:
    opener = _OPENERS.get(path.suffix.lower(), open)
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        while line := file.readline(_LONGEST_LINE):
            if "\0" in line:
                raise BieError("It is not UTF-8 text. Save it as CSV (UTF-8).")
            if len(line) == _LONGEST_LINE:
                raise BieError(f"A line is over the limit of {_LONGEST_LINE:,} characters.")
            yield line


def _unpacked_size(path: Path) -> int:
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def _workbook(path: Path) -> Iterator[str]:
    """The one sheet with rows of numbers, as lines with tabs between their cells."""
    import openpyxl

    def written(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.17e}"  # exact, and never to be taken for thousands
        return "" if value is None else " ".join(str(value).replace('"', "").split())

    def has_numbers(sheet: Any) -> bool:
        rows = sheet.iter_rows(max_row=_SEARCHED_ROWS, values_only=True)
        return (
            sum(any(re.fullmatch(r"[\d.,e+-]+", written(value)) for value in row) for row in rows)
            > 1
        )

    with path.open("rb") as file:
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs state them wrongly
        if len(sheets) > 1:
            shown = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
            sheets = list(filter(has_numbers, shown)) or sheets[:1]
        if len(sheets) > 1:
            names = ", ".join(sheet.title for sheet in sheets)
            raise BieError(f"Several sheets hold numbers: {names}. Save the right one alone.")
        for row in sheets[0].iter_rows(values_only=True):
            yield "\t".join(map(written, row))
