"""Changes of topology that a scan's residual calls for.

Each is a stroke that fills or empties a strip. Across a gap it splits a hole or joins two objects,
across matter it does the opposite, and a dot makes a new hole or object.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy
from scipy import linalg

from bie.core.contours import Contours
from bie.inference.scan_fit import Trial
from bie.inference.scan_pixels import PixelFit
from bie.numerics import polygon
from bie.numerics.arrays import Array
from bie.numerics.chords import Chords

_WIDTH = 1.3
"""Of a stroke. Like all lengths here it is in spacings of the vertices."""
_LONGEST = 16
_SCORED = 250
_DOTS = 12
_DRAG = 0.003
"""The damping with which outlines make up for a stroke, since they cannot move far linearly."""
_SQUARE = np.array([1, 2, 3, 0])


class Stroke(NamedTuple):
    ends: Array
    sign: float
    """1 fills, and -1 empties."""

    def corners(self, width: float, beyond: float = 0.0) -> Array:
        start, end = polygon.as_complex(self.ends)
        way = (end - start) / abs(end - start)
        start, end, side = start - beyond * way, end + beyond * way, 0.5j * way * width
        return polygon.as_points(np.array([start - side, end - side, end + side, start + side]))

    def distance(self, other: "Stroke") -> float:
        return float(min(np.abs(self.ends - other.ends[::way]).max() for way in (1, -1)))


def painted(trial: Trial, stroke: Stroke) -> Contours | None:
    spacing, canvas = trial.beliefs.spacing, trial.beliefs.canvas
    mark = canvas.filled(Contours.of([stroke.corners(_WIDTH * spacing, spacing / 2)]))
    return canvas.outlined(canvas.filled(trial.contours) + stroke.sign * mark, trial.contours)


def strokes(trial: Trial, pixels: PixelFit) -> Iterator[Stroke]:
    """Distinct strokes, the most promising first."""
    spacing, (pull, firmness) = trial.beliefs.spacing, trial.by_lengths()
    filled = pixels.filled(trial.contours)
    wish = scipy.ndimage.gaussian_filter(pixels.smeared(-pull), 0.3 * spacing / pixels.grid.pixel)
    wish *= pixels.free
    found = [*_bridges(trial, pixels, filled, wish), *_dots(pixels, filled, wish, spacing)]
    if not found:
        return
    scanner, width = trial.measured.scanner, _WIDTH * spacing
    changes = np.array(
        [Chords(s.corners(width), _SQUARE, np.full(4, s.sign), scanner).lengths for s in found]
    ).reshape(len(found), -1)
    # The outlines can make up for most of a change, and only the rest is held against it.
    (gradient, curvature), count = trial.normal_equations(), len(trial.contours.data)
    own = curvature[:count, :count]
    own.flat[:: count + 1] += _DRAG * np.median(own.diagonal())
    weighted = np.ascontiguousarray((changes * firmness.ravel()).T)
    coupling = trial.chords.rows(trial.contours.normals).scipy @ weighted
    both = np.column_stack([gradient[:count], coupling])
    both = linalg.solve_triangular(np.linalg.cholesky(own), both, lower=True)
    stiffness = np.sum(changes.T * weighted, axis=0) - np.sum(both[:, 1:] ** 2, axis=0)
    slopes = changes @ pull.ravel() - both[:, 0] @ both[:, 1:]
    shares = np.clip(-slopes / np.maximum(stiffness, 1e-9), 0, 1)
    gains = -shares * (slopes + shares * stiffness / 2)
    chosen: list[Stroke] = []
    for k in np.argsort(-gains)[:100]:
        if gains[k] > 0 and all(found[k].distance(other) > 3 * spacing for other in chosen):
            chosen.append(found[k])
            yield found[k]


def _bridges(trial: Trial, pixels: PixelFit, filled: Array, wish: Array) -> list[Stroke]:
    """Between vertices that face each other, where the residual asks for it most."""
    points, normals = trial.contours.data[::2], trial.contours.normals[::2]
    i, j = np.triu_indices(len(points), 1)
    gaps = points[j] - points[i]
    lengths = np.hypot(*gaps.T) + 1e-100
    leaving, arriving = (np.sum(gaps * normals[k], axis=1) / lengths for k in (i, j))
    facing = (leaving * arriving < -0.2) & (lengths < _LONGEST * trial.beliefs.spacing)
    i, j, gaps, lengths, signs = (own[facing] for own in (i, j, gaps, lengths, np.sign(leaving)))
    along = points[i, None] + np.linspace(0.1, 0.9, 12)[:, None] * gaps[:, None]
    places = pixels.grid.to_pixels(along).T[::-1] - 0.5
    matter, wishes = (scipy.ndimage.map_coordinates(own, places, order=1) for own in (filled, wish))
    is_clear = (signs * (0.5 - matter) > 0).mean(axis=0) > 0.8
    scores = is_clear * signs * wishes.mean(axis=0) * np.sqrt(lengths)
    best = np.argsort(-scores)[:_SCORED]
    return [Stroke(points[[i[k], j[k]]], signs[k]) for k in best if scores[k] > 0]


def _dots(pixels: PixelFit, filled: Array, wish: Array, spacing: float) -> list[Stroke]:
    reach = 2 * round(spacing / pixels.grid.pixel) + 1
    signs = 1 - 2 * np.round(filled)
    is_deep = np.abs(scipy.ndimage.uniform_filter(signs, reach)) > 0.99
    scores = is_deep * signs * wish
    peaks = np.flatnonzero((scores == scipy.ndimage.maximum_filter(scores, reach)) & (scores > 0))
    half = np.array([[-0.5, 0], [0.5, 0]]) * _WIDTH * spacing
    return [
        Stroke(pixels.points.reshape(-1, 2)[k] + half, signs.flat[k])
        for k in peaks[np.argsort(-scores.flat[peaks])[:_DOTS]]
    ]
