"""What travels along wires: a `float`, or a `Value` that wraps an array."""

from dataclasses import dataclass, replace
from math import floor, isfinite, log10
from typing import Any, ClassVar, Self

import numpy as np

from bie.numerics.arrays import Array

SIGMAS_OF_95 = 1.959964


@dataclass(frozen=True, eq=False)
class Value:
    """An array and what it means. Derivatives are by and of the flattened `data`."""

    noun: ClassVar[str] = "a value"
    data: Array

    def like(self, data: Array) -> Self:
        return replace(self, data=data.reshape(self.data.shape))

    def binned(self, factor: int) -> Self:
        """The value as a coarse stage of a fit sees it. `factor` is a power of two."""
        return self

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.data, dtype, copy=copy)


class Quantity(float):
    """A measured number with its unit. Results report every node that gives one."""

    unit: str
    sd: float | None
    """None if no uncertainty was computed, and infinite if the data do not determine it."""
    interval: tuple[float, float] | None
    """Holds the truth with a probability of 95%."""

    def __new__(
        cls,
        value: float,
        unit: str = "",
        sd: float | None = None,
        interval: tuple[float, float] | None = None,
    ) -> Self:
        self = super().__new__(cls, value)
        self.unit, self.sd, self.interval = unit, sd, interval
        if interval is None and sd is not None and isfinite(sd):
            self.interval = value - SIGMAS_OF_95 * sd, value + SIGMAS_OF_95 * sd
        return self


def flatten(value: Any) -> Array:
    return value.data.ravel() if isinstance(value, Value) else np.array([float(value)])


def unflatten(like: Any, flat: Array) -> Any:
    return float(flat[0]) if isinstance(like, float) else like.like(flat)


def noun(kind: type) -> str:
    """What to call values of a type in a message."""
    return "a number" if issubclass(kind, float) else getattr(kind, "noun", "anything")


def summary(value: Any) -> str:
    """A few words on a value, for the canvas and the command line."""
    if not isinstance(value, float):
        return str(value)
    sd, unit = getattr(value, "sd", None), getattr(value, "unit", "")
    if not sd or not isfinite(value):
        return f"{value:.6g} {unit}".rstrip()
    if not isfinite(sd):
        return f"{value:.6g} {unit}".rstrip() + ", undetermined"
    return f"{_rounded_together(value, sd)} {unit}".rstrip()


def _rounded_together(value: float, sd: float) -> str:
    """Both to the second digit of the standard deviation."""
    places = 1 - floor(log10(sd))
    if -5 <= places <= 8:
        return " ± ".join(f"{round(own, places):.{max(places, 0)}f}" for own in (value, sd))
    digits = max(floor(log10(abs(value) or sd)) + places, 0)
    return f"{value:.{digits}e} ± {sd:.1e}"
