"""A setting that holds a list of numbers, such as the angles of a scan."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bie.core.array_settings import Coefficients, Numbers
from bie.core.errors import BieError
from bie.core.fields import Setting
from bie.core.files import file_errors
from bie.numerics.arrays import Array

MAX_ITEMS = 200_000
_FORMS = "a list such as 10,55,100, a range such as 0:175:5, or a file with a number a line"


@dataclass(frozen=True, eq=False)
class Listed(Numbers):
    """Numbers with the text that gives them, so that a range is shown and saved as one."""

    text: str

    def __str__(self) -> str:
        return self.text


class NumberList(Coefficients):
    """Numbers and ranges `start:stop:step`, stop included, with commas or spaces between.

    It also takes an array, or a file with a number a line, whose numbers are then kept in the
    graph. It is never fitted.
    """

    can_vary = False

    def __init__(self, default: str | None = None, *, doc: str) -> None:
        Setting.__init__(self, default and self.parse(default), doc=doc)

    def parse(self, raw: Any) -> Listed:
        if isinstance(raw, Path) or (isinstance(raw, str) and _names_a_file(raw)):
            raw = _read(Path(raw).expanduser())
        if not isinstance(raw, str):
            numbers = super().parse(raw).data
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

    def encode(self, value: Any) -> Any:
        return value.text


def _require_count(count: float) -> None:
    if count > MAX_ITEMS:
        raise BieError(f"The list is over the limit of {MAX_ITEMS:,} numbers.")


def _is_number(text: str) -> bool:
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
    if len(words) not in (1, 3) or not all(map(_is_number, words)):
        raise BieError(f"Expected {_FORMS}, not {whole!r:.60}.")
    if len(words) == 1:
        return np.array([float(item)])
    start, stop, step = map(float, words)
    if not step or (steps := (stop - start) / step) < 0:
        raise BieError(f"Steps of {step:g} do not lead from {start:g} to {stop:g}.")
    _require_count(steps)
    return start + step * np.arange(int(steps + 1e-9) + 1.0)


def _read(path: Path) -> list[float]:
    """A heading, comments and empty lines are skipped."""
    with file_errors("read", path):
        _require_count(path.stat().st_size / 100)
        text = path.read_text("utf-8-sig", errors="replace").replace("−", "-")
    numbers: list[float] = []
    for number, line in enumerate(text.splitlines(), 1):
        cell = line.partition("#")[0].strip().rstrip(",;").strip('"')
        if _is_number(cell):
            numbers.append(float(cell))
        elif cell and (numbers or not cell[0].isalpha()):
            raise BieError(
                f"Cannot read {path}: line {number} is {line!r:.40}. Expected one number a line, "
                "with a point for decimals."
            )
    if not numbers:
        raise BieError(f"Cannot read {path}: it has no numbers.")
    return numbers
