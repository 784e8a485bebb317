"""What one node gives after a step from the fit."""

from bie.core.curves import Curves
from bie.inference.uncertainty.neighbourhood import Neighbourhood
from bie.numerics.arrays import Array


def measure(around: Neighbourhood, name: str, step: Array) -> tuple[float, Array]:
    """A number, and its gradient."""
    refs = around.feeding(name)
    reading = around.study.read(name, values := around.values(step, refs))
    parts = dict(zip(refs, reading.gradient(refs), strict=True))
    return float(reading.output), around.pulled(parts, values)


def loops(around: Neighbourhood, name: str, step: Array) -> list[Array]:
    curves: Curves = around.study.read(name, around.values(step)).output
    return curves.polygons.loops()
