"""The paper's figures: lines and objects to scale, and their functions of angle."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from bie.core.display import Line, Picture, Plot
from bie.numerics.arrays import Array
from bie_support.ring import best_shift, normals, to_radians
from bie_support.vectors import SupportVector, outline_support

_MOST_LINES = 120
"""More would fill a drawing with grey."""
_DEGREES = "angle (°)"


class Views:
    """Plots of estimates against one set of measured lines, and the truth if it is known."""

    def __init__(self, angles: Array, h: Array, truth: Sequence[Array], unit: str) -> None:
        seen = np.flatnonzero(np.isfinite(h))
        seen = seen[np.argsort(angles[seen] % 360)]
        self._angles, self._truth, self._unit = angles[seen] % 360, truth, unit
        self._normals = normals(to_radians(self._angles))
        self._centre = best_shift(self._normals, h[seen], np.ones(len(seen)))
        self._h = h[seen] - self._normals @ self._centre

    def drawing(
        self, title: str, outline: Array | None = None, ellipse: Array | None = None
    ) -> Plot:
        loops = [loop for loop in (*self._truth, outline, ellipse) if loop is not None]
        extents = [np.abs(self._h).max(), *(np.abs(own - self._centre).max() for own in loops)]
        reach = 1.2 * float(max(extents)) or 1.0
        lines = [_path("", self._strokes(1.5 * reach), "faint")]
        if outline is not None:
            lines.append(_path("estimate", _closed(outline)))
        if ellipse is not None:
            lines.append(_path("its ellipse", _closed(ellipse)))
        if self._truth:
            lines.append(_path("truth", Picture("", loops=self._truth).path, "dashed"))
        x, y = self._centre.tolist()
        label = f"x ({self._unit})" if self._unit else "x"
        return Plot(title, label, lines, frame=(x - reach, x + reach, y - reach, y + reach))

    def _strokes(self, length: float) -> Array:
        """The measured lines as one path broken by NaN."""
        every = slice(None, None, -(-len(self._h) // _MOST_LINES))
        directions = self._normals[every]
        feet = self._centre + self._h[every, None] * directions
        along = length * directions[:, ::-1] * (-1, 1)
        return np.stack([feet - along, feet + along, np.nan * feet], axis=1).reshape(-1, 2)

    def support_function(self, vectors: Mapping[str, SupportVector]) -> Plot:
        """About the lines' centre, or a distant object would show only a sine wave."""
        angles = np.arange(361.0)
        shift = normals(np.radians(angles)) @ self._centre
        lines = [Line("measured", self._angles, self._h, "dots")]
        lines += [Line(name, angles, vector.at(angles) - shift) for name, vector in vectors.items()]
        if self._truth:
            true = outline_support(angles, np.vstack(self._truth)) - shift
            lines.append(Line("truth", angles, true, "dashed"))
        return Plot("Support function, centred", _DEGREES, lines)

    def radii(self, vectors: Mapping[str, SupportVector]) -> Plot:
        lines = [Line(name, vector.angles, vector.radii) for name, vector in vectors.items()]
        if self._truth and lines:
            angles = lines[0].x
            true = SupportVector.of(angles, outline_support(angles, np.vstack(self._truth)))
            lines.append(Line("truth", true.angles, true.radii, "dashed"))
        return Plot("Radius of curvature", _DEGREES, lines)


def _path(label: str, points: Array, style: Literal["solid", "dashed", "faint"] = "solid") -> Line:
    return Line(label, points[:, 0], points[:, 1], style)


def _closed(loop: Array) -> Array:
    return np.vstack([loop, loop[:1]]) if len(loop) > 1 else loop
