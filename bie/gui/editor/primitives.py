"""Figures that a few numbers describe: circles, ellipses, rectangles and axes of symmetry."""

from cmath import phase, rect
from functools import cached_property
from math import degrees, radians
from typing import Any, Self

import numpy as np

from bie.core.curves import Curves, Polygons
from bie.core.view import Axis
from bie.graph.document import Graph
from bie.gui.editor.figure import Figure, Motion, Spot
from bie.numerics.arrays import Array, Indices, Mask
from bie.numerics.polygon import as_complex, as_points

SIZES = {
    "geometry.circle": {"radius": 1.0},
    "geometry.ellipse": {"a": 1.0, "b": 1.0},
    "geometry.rectangle": {"width": 0.5, "height": 0.5},
}
"""For each kind of node: its sizes, and how far each puts a handle from the centre."""


class _Centred(Figure):
    """The first point is a centre, and carries the handles that follow it."""

    @property
    def _spokes(self) -> list[complex]:
        raise NotImplementedError

    def _from_spoke(self, index: int, spoke: complex) -> dict[str, float]:
        raise NotImplementedError

    @property
    def points(self) -> Array:
        centre = complex(self.arguments["x"], self.arguments["y"])
        return as_points(centre + np.array([0, *self._spokes]))

    @property
    def handles(self) -> Mask:
        return np.arange(len(self.points)) > 0

    @property
    def arms(self) -> Indices:
        return np.array([(0, k) for k in range(1, len(self.points))])

    def moved(self, chosen: Mask, motion: Motion) -> Self:
        points = np.where((chosen | chosen[0])[:, None], motion(self.points), self.points)
        centre, *ends = as_complex(points).tolist()
        settings = {"x": centre.real, "y": centre.imag}
        for index in np.flatnonzero(chosen[1:] | chosen[0])[::-1].tolist():
            settings |= self._from_spoke(index, ends[index] - centre)
        # Rounding must not count as a change to a number that a wire feeds.
        old = self.arguments
        return self.changed(
            **{k: v for k, v in settings.items() if not np.isclose(v, old[k], 1e-12, 1e-12)}
        )

    def applied(self, graph: Graph) -> Graph:
        """Automatic numbers follow one another, so all become the user's together."""
        unwired = self.kind.settings.keys() - graph[self.name].inputs.keys()
        whole = self.changed(**{key: self.arguments[key] for key in unwired if self.edited})
        return Figure.applied(whole, graph)

    def _turned(self, key: str, angle: float) -> dict[str, float]:
        """The angle, within half a turn of its old value."""
        old = self.arguments[key]
        return {key: old + (angle - old + 180) % 360 - 180}


class PrimitiveFigure(_Centred):
    @property
    def _spokes(self) -> list[complex]:
        angle = radians(self.arguments.get("angle", 0.0))
        sizes = enumerate(SIZES[self.kind.id].items())
        return [1j**k * rect(share * self.arguments[key], angle) for k, (key, share) in sizes]

    def _from_spoke(self, index: int, spoke: complex) -> dict[str, float]:
        key, share = list(SIZES[self.kind.id].items())[index]
        size = {key: max(abs(spoke) / share, 1e-6 * self.arguments[key])}
        if "angle" not in self.arguments:
            return size
        return size | self._turned("angle", degrees(phase(spoke)) - 90 * index)


class AxisFigure(_Centred):
    @cached_property
    def _axis(self) -> Axis:
        axis: Axis = self.kind.evaluate(**self.arguments).value
        return axis

    @property
    def _spokes(self) -> list[complex]:
        left, right, bottom, top = self._axis.image.grid.bounds
        return [1j * rect(0.42 * min(right - left, top - bottom), radians(self.arguments["tilt"]))]

    def _from_spoke(self, index: int, spoke: complex) -> dict[str, float]:
        return self._turned("tilt", degrees(phase(spoke)) - 90)

    @cached_property
    def curves(self) -> Curves:
        _, low, high = self._axis.bounds()
        return Polygons.of([self.points[0] + np.outer([low, high], self._axis.turn[1])])

    @cached_property
    def path(self) -> Any:
        return self.curves.data

    def bent(self, spot: Spot, shift: Array) -> Self:
        """The line goes sideways, and its origin keeps to the same row, or if lying, column."""
        across = self._axis.turn[0]
        k = int(np.abs(across).argmax())
        return self.shifted(~self.nothing, np.eye(2)[k] * (shift @ across) / across[k])
