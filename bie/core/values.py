"""What travels along wires: a `float`, or a `Value` that wraps an array."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from bie.numerics.arrays import Array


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

    def __new__(cls, value: float, unit: str = "") -> Self:
        self = super().__new__(cls, value)
        self.unit = unit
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
    if isinstance(value, float):
        return f"{value:.6g} {getattr(value, 'unit', '')}".rstrip()
    return str(value)
