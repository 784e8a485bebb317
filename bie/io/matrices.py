"""Images saved as text, with a row of pixels on each line."""

import bz2
import gzip
import lzma
import re
from pathlib import Path
from typing import Any

import numpy as np

from bie.core.errors import BieError
from bie.core.image import require_size
from bie.numerics.arrays import Array

MAX_CHARACTERS = 400_000_000
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SKIPPED = re.compile(r'[\s,;"]*($|#(?![A-Z/0]+[!?]|N/A)|%|//)')
_STARTS_A_ROW = re.compile(r'[\s,;"]*[+-]?(\d|[.,]\d|nan\b|inf\b)', re.IGNORECASE)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_WORD = re.compile(r"(?!nan|inf)\b[^\W\d_]{2}", re.IGNORECASE)


def read_matrix(path: Path) -> Array:
    """Titles above it, comments and empty lines are skipped. An empty cell has no value."""
    with _OPENERS.get(path.suffix.lower(), open)(
        path, "rt", encoding="utf-8-sig", errors="replace"
    ) as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise BieError(f"It is over the limit of {MAX_CHARACTERS:,} characters.")
    if "\0" in text:
        raise BieError("It is not UTF-8 text.")
    numbered = enumerate(text.replace("−", "-").split("\n"), 1)
    lines = [(number, line) for number, line in numbered if not _SKIPPED.match(line)]
    while lines and not (_STARTS_A_ROW.match(lines[0][1]) and not _WORD.search(lines[0][1])):
        if len(lines) > 1 and _is_nearly_a_row(lines[0][1], lines[1][1]):
            break
        del lines[0]
    if not lines:
        raise BieError("It has no rows of numbers.")
    delimiter = _delimiter([line for _, line in lines[-20:]])
    width = len(_cells(lines[0][1], delimiter))
    require_size(len(lines), width)
    rows, used = np.empty((len(lines), width)), 1
    for row, (number, line) in zip(rows, lines, strict=True):
        if len(cells := _cells(line, delimiter)) != width:
            raise BieError(f"Line {number} has {len(cells)} cells, not {width}.")
        while any(cells[used:]):
            used += 1
        try:
            row[:] = [cell or "nan" for cell in cells]
        except ValueError as error:
            raise BieError(f"Line {number}: {error!s:.80}.") from error
    _require_plain_marks(lines, delimiter)
    # Lines may end in delimiters, but a column that says NaN is the image's own.
    return _without_labels(rows[:, :used])


def _require_plain_marks(lines: list[tuple[int, str]], delimiter: str | None) -> None:
    """1,273 among whole numbers may be over a thousand, or just over one."""
    cells = [
        (n, cell) for n, line in lines[:: 1 + len(lines) // 50] for cell in _cells(line, delimiter)
    ]
    marked = [(number, cell) for number, cell in cells if "." in cell]
    is_mixed = 0 < len(marked) < sum(cell[-1:].isdigit() for _, cell in cells)
    if is_mixed and all(_GROUPED.fullmatch(cell) for _, cell in marked):
        raise BieError(f"Line {marked[0][0]} may have thousands separators. Save it without them.")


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


def _is_nearly_a_row(line: str, following: str) -> bool:
    """A row with a slip in it is no title."""
    own, other = (len(re.findall(r"(?<![^\s,;\"])[+-]?[\d.]", text)) for text in (line, following))
    return own > max(other / 2, 2)


def _delimiter(lines: list[str]) -> str | None:
    """None for spaces. Where a comma is not the delimiter, it is the decimal mark."""
    text = "\n".join(lines)
    if found := next((own for own in ";\t" if own in text), None):
        return found
    return "," if "," in text and not re.search(r"\d +[-+\d]", text) else None


def _cells(line: str, delimiter: str | None) -> list[str]:
    if delimiter == "," and '"' in line:
        line = re.sub(r'"([^"]*)"', lambda quoted: quoted[1].replace(",", "."), line)
    elif delimiter != ",":
        line = line.replace('"', "").replace(",", ".")
    return [cell.strip() for cell in line.split(delimiter)] if delimiter else line.split()
