"""Paths as a file has them, and how they become outlines."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bie.core.curves import MAX_VERTICES, Curves, Layout, Polygons
from bie.core.errors import BieError
from bie.numerics import polygon
from bie.numerics.arrays import Array

_CORNER = np.radians(5)


class Stroke(NamedTuple):
    points: Array
    """Vertices, or the control points of cubic patches from the first joint to the last."""
    degree: int = 1
    closed: bool = True
    name: str = ""

    @classmethod
    def of(cls, pieces: Iterable[Sequence[Any]], closed: bool) -> "Stroke":
        """From the two, three or four control points of each piece."""
        parts = [np.array(piece, np.float64) for piece in pieces]
        degree = 1 if all(len(part) == 2 for part in parts) else 3
        points = [_cubic(part)[1:] if degree == 3 else part[1:] for part in parts]
        return cls(np.vstack([parts[0][:1], *points]), degree, closed)

    @property
    def gap(self) -> float:
        """Between its ends, as a share of its size."""
        size = np.ptp(self.points, axis=0).max()
        return float(np.hypot(*(self.points[-1] - self.points[0])) / size) if size else 0.0

    def as_cubics(self) -> "Stroke":
        if self.degree == 3:
            return self
        thirds = np.arange(3 * len(self.points) - 2) / 3
        return self._replace(points=polygon.along(self.points, thirds), degree=3)


class Strokes(NamedTuple):
    strokes: list[Stroke]
    in_pixels: bool = False
    """Whether they are measured right and down from the image's top left corner."""


def _cubic(piece: Array) -> Array:
    if len(piece) == 4:
        return piece
    first, last = piece[0], piece[-1]
    middle = piece[1] if len(piece) == 3 else (first + last) / 2
    return np.array([first, (first + 2 * middle) / 3, (last + 2 * middle) / 3, last])


def as_curves(strokes: list[Stroke], unit: str) -> Curves:
    """The closed strokes. Open ones are scale bars and arrows, unless there are no others."""
    if sum(len(stroke.points) for stroke in strokes) > MAX_VERTICES:
        raise BieError(f"It is over the limit of {MAX_VERTICES:,} points.")
    if not all((np.abs(stroke.points) < 1e100).all() for stroke in strokes):
        raise BieError("Some of its coordinates are not finite.")
    strokes = [own for own in strokes if own.closed or 0 < own.gap < 0.1] or strokes
    if not strokes:
        raise BieError("It holds no outline.")
    if all(stroke.degree == 1 for stroke in strokes):
        return Polygons.of([_with_area(_vertices(own), own) for own in strokes], unit)
    loops = [_with_area(_patches(own.as_cubics()), own) for own in strokes]
    layout = Layout(tuple(len(loop) // 3 for loop in loops), tuple(range(len(loops))), 3)
    points, (before, after) = polygon.as_complex(np.vstack(loops)), layout.neighbours
    bends = ((points[after] - points) * np.conj(points - points[before]))[::3]
    corners = np.flatnonzero((np.abs(np.angle(bends)) > _CORNER) | (bends == 0))
    marked = Layout(layout.patches, layout.ids, 3, tuple(corners.tolist()))
    return Curves(np.vstack(loops), marked, unit)


def _vertices(stroke: Stroke) -> Array:
    """Without repeats, such as a closing point."""
    return np.asarray(stroke.points[polygon.edge_lengths(stroke.points) > 0])


def _patches(stroke: Stroke) -> Array:
    points = stroke.points
    if stroke.gap > 1e-6:
        points = np.vstack([points, _cubic(points[[-1, 0]])[1:]])
    patches = points[:-1].reshape(-1, 3, 2)
    has_length = (patches != points[3::3, None]).any(axis=(1, 2))
    return np.asarray(patches[has_length].reshape(-1, 2))


def _with_area(loop: Array, stroke: Stroke) -> Array:
    if len(loop) < 3 or not polygon.area(loop):
        which = f"Outline {stroke.name}" if stroke.name else "An outline"
        raise BieError(f"{which} needs 3 or more points around some area.")
    return loop
