"""A setting that holds a list of numbers, such as the angles of a scan."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bie.core.array_settings import Numbers, finite_numbers
from bie.core.errors import BieError
from bie.core.fields import Setting
from bie.core.files import reading
from bie.core.sheets import NO_VALUE, Sheet, heading, is_number, split
from bie.numerics.arrays import Array

MAX_ITEMS = 200_000
_HEADINGS = ("angle", "angles", "theta")
_FORMS = "a list such as 10,55,100, a range such as 0:175:5, or a file with a number a line"


@dataclass(frozen=True, eq=False)
class Listed(Numbers):
    """Numbers with the text that gives them, so that a range is shown and saved as one."""

    text: str

    def __str__(self) -> str:
        return self.text


class NumberList(Setting):
    """Numbers and ranges `start:stop:step`, stop included, with commas or spaces between.

    It also takes an array, or a file with a number a line, whose numbers are then kept in the
    graph. It is never fitted.
    """

    def __init__(self, default: str | None = None, *, doc: str) -> None:
        super().__init__(default and self.parse(default), doc=doc)

    def parse(self, raw: Any) -> Listed:
        if isinstance(raw, Path) or (isinstance(raw, str) and _names_a_file(raw)):
            raw = _read(Path(raw).expanduser())
        if not isinstance(raw, str):
            numbers = finite_numbers(raw)
            if numbers.ndim > 1:
                raise BieError(f"Expected a list of numbers, not an array of {numbers.shape}.")
            _require_count(numbers.size)
            raw = ",".join(repr(number).removesuffix(".0") for number in numbers.ravel().tolist())
        parts, count = [], 0
        tidy = re.sub(r"\s*:\s*", ":", raw.replace("−", "-").strip(" ,[]()"))
        for item in re.split(r"\s*,\s*|\s+", tidy):
            parts.append(_expanded(item, raw))
            _require_count(count := count + len(parts[-1]))
        return Listed(np.concatenate(parts), raw.strip())

    def encode(self, value: Listed) -> str:
        return value.text


def _require_count(count: float) -> None:
    if count > MAX_ITEMS:
        raise BieError(f"The list is over the limit of {MAX_ITEMS:,} numbers.")


def _is_finite(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _names_a_file(text: str) -> bool:
    if re.fullmatch(r"[\d\s.,:eE+−-]*", text) or len(text) > 250 or "\0" in text:
        return False
    return Path(text).expanduser().is_file()


def _expanded(item: str, whole: str) -> Array:
    words = item.split(":")
    if len(words) not in (1, 3) or not all(map(_is_finite, words)):
        raise BieError(f"Expected {_FORMS}, not {whole!r:.60}.")
    if len(words) == 1:
        return np.array([float(item)])
    start, stop, step = map(float, words)
    if not step or (steps := (stop - start) / step) < 0:
        raise BieError(f"Steps of {step:g} do not lead from {start:g} to {stop:g}.")
    _require_count(steps)
    return start + step * np.arange(int(steps + 1e-9) + 1.0)


def _read(path: Path) -> list[float]:
    with reading(path):
        sheet = Sheet(path, MAX_ITEMS, 100 * MAX_ITEMS)
        if not (found := _cells(sheet)):
            raise BieError("It has no numbers.")
        for line, cell in found:
            if not is_number(cell):
                shown = sheet.lines[line]
                raise BieError(f"Line {line} is {shown!r:.40}. Expected one number a line.")
        marks = sheet.marks(found)
        return [float(marks.plain(cell)) for _, cell in found]


def _cells(sheet: Sheet) -> list[tuple[int, str]]:
    """The column headed angle; else the only column or row, under any titles."""
    rows = sheet.rows()
    start = next((k for k, row in enumerate(rows) if _is_data(row.cells)), len(rows))
    for index, (_, cells) in reversed(list(enumerate(rows[:start]))):
        if columns := [k for k, cell in enumerate(cells) if heading(cell) in _HEADINGS]:
            # Under a header, only a row of units is passed over.
            has_units = start > index + 1 and not re.search(r"\d", "".join(rows[index + 1].cells))
            start = index + 1 + has_units
            if len(cells) > 1:
                return [(line, "".join(own[columns[0] :][:1])) for line, own in rows[start:]]
            break
    # In one column, any commas are inside the numbers.
    whole = [(n, " ".join(split(sheet.lines[n], ";")).strip(" ,")) for n, _ in rows[start:]]
    if len(whole) == 1:
        return [(rows[start].line, cell) for cell in rows[start].cells]
    if _counts_its_rows([cell for _, cell in whole]):
        raise BieError("It may be two columns. Head them, calling one angle, or save one alone.")
    return whole


def _is_data(cells: list[str]) -> bool:
    """Or a slip in it, which must not be dropped as a title."""
    first = next(filter(None, cells), "x").lower()
    return first in NO_VALUE or bool(re.match(r"#|[+\-.,]*(\d|inf$)", first))


def _counts_its_rows(lines: list[str]) -> bool:
    """As 1,10 over 2,20 does, which is two columns."""
    starts = [line.partition(",")[0] for line in lines if "," in line]
    counts = [str(k) for k in range(len(lines) + 1)]
    return bool(lines) and starts in (counts[:-1], counts[1:])
