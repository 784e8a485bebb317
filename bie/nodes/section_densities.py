"""Densities of an axially symmetric object, by radius and height."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, sqrt
from typing import Annotated, Any

import msgspec
import numpy as np

from bie.core.array_settings import Coefficients, Numbers
from bie.core.curves import Curves, Traced
from bie.core.errors import BieError
from bie.core.fields import Count, Input, Number
from bie.core.image import Grid, Image
from bie.core.linear import Linearized, identity
from bie.core.node import Node

_CLOSEST_KNOTS = 4
"""In pixels."""


@dataclass(frozen=True, eq=False)
class Knots(Numbers):
    step: float
    middle: float
    """The height of the middle row."""


class _StoredKnots(msgspec.Struct, forbid_unknown_fields=True):
    step: Annotated[float, msgspec.Meta(gt=0)]
    middle: float
    rows: list[list[float]]


class _KnotValues(Coefficients):
    """Kept with their places, so that a saved fit does not depend on how its start was found."""

    def parse(self, raw: Any) -> Numbers:
        if isinstance(raw, Knots):
            return raw
        if not isinstance(raw, Mapping):
            return super().parse(raw)
        try:
            stored = msgspec.convert(raw, _StoredKnots)
        except msgspec.ValidationError as error:
            raise BieError(f"Expected step, middle and rows: {error}.") from error
        return Knots(super().parse(stored.rows).data, stored.step, stored.middle)

    def encode(self, value: Numbers) -> Any:
        if isinstance(value, Knots):
            return msgspec.to_builtins(_StoredKnots(value.step, value.middle, value.data.tolist()))
        return super().encode(value)

    def completed(self, value: Numbers, arguments: Mapping[str, Any]) -> Knots:
        if isinstance(value, Knots):
            return value
        knots: Knots = self.automatic(arguments)
        if value.data.size != knots.data.size:
            raise BieError("It takes {} rows of {} values.".format(*knots.data.shape))
        return knots.like(value.data)


def _first_knots(start: Curves, count: int) -> Knots:
    radii, heights = start.polygons.data.T
    radius, low, high = float(radii.max()), float(heights.min()), float(heights.max())
    if radius <= 0:
        raise BieError("The start lies wholly left of the axis, which is at x = 0.")
    pixel, density = (start.pixel, start.density) if isinstance(start, Traced) else (0.0, 1.0)
    step = max(sqrt(radius * (high - low) / count), _CLOSEST_KNOTS * float(pixel))
    shape = ceil((high - low) / step) + 2, ceil(radius / step) + 2
    return Knots(np.full(shape, density), step, (low + high) / 2)


class DensityField(Node, id="radiography.field", symbol="P"):
    """A smooth density by radius and height: values on a coarse grid that covers some outlines.

    Left automatic, it is found by the fit. Give it a prior.
    """

    start = Input(Curves, gradient=False, doc="The outlines to cover, such as a Start Section.")
    count = Count(4000, min=1, max=40_000, restarts=True, doc="About the most values to have.")
    values = _KnotValues(auto=_first_knots, role="density", doc="Row by row from the top.")
    output = Image

    @staticmethod
    def evaluate(start: Curves, count: int, values: Knots) -> Linearized[Image]:
        (rows, columns), step = values.data.shape, values.step
        grid = Grid(
            (rows, columns), (step, step), start.unit, ((columns - 1) * step / 2, values.middle)
        )
        return Linearized(Image(values.data, grid), values=identity)


class RadialProfile(Node, id="radiography.radial", symbol="P"):
    """A density that depends on the radius alone, for Abel or as a solid's field."""

    spacing = Number(1.0, positive=True, unit="length", doc="Between the radii of the values.")
    values = Coefficients(auto=lambda: Numbers(np.ones(16)), doc="From the axis outward.")
    output = Image

    @staticmethod
    def evaluate(spacing: float, values: Numbers) -> Linearized[Image]:
        count = values.data.size
        grid = Grid((1, count), (spacing, spacing), "", ((count - 1) * spacing / 2, 0.0))
        return Linearized(Image(values.data.reshape(1, -1), grid), values=identity)
