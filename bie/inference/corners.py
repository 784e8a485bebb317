"""Where an outline has corners.

A corner takes two numbers to describe and a tight bend five, so a bend that the data cannot tell
from a corner becomes one. A corner that they cannot tell from a straight line is dropped.
"""

import numpy as np

from bie.core.shape import TRACE_SAMPLES, Trace
from bie.numerics import nearest, polygon
from bie.numerics.arrays import Array, Indices
from bie.numerics.bending import Curvature

_TELLING_CHI2 = 50.0
"""The χ² between two shapes above which the data tell them apart, before either is refitted."""
_TURN_TO_ADD, _TURN_TO_KEEP = 0.5, 0.25
"""In radians."""
_TIGHTER_THAN_CIRCLE = 3.0
_END_OF_BEND = 0.35
"""A bend ends where its curvature falls to this share of its peak."""
_CLEARANCE, _REACH = 2 * TRACE_SAMPLES, 5 * TRACE_SAMPLES


class Corners:
    """`precision` is χ² per unit length of outline for a unit displacement, at each vertex."""

    def __init__(self, trace: Trace, precision: Array) -> None:
        self.trace, self.vertices, self.count = trace, trace.vertices.copy(), len(trace.vertices)
        self.corners: list[int] = trace.corners.tolist()
        self.is_open = np.ones(self.count, np.bool_)
        self.bends = Curvature(self.vertices, np.array([0, self.count]), ~self.is_open)
        self.weights = precision * self.bends.stretches
        for corner in self.corners:
            self.is_open[self._arc(corner, _CLEARANCE, _CLEARANCE)] = False

    def revised(self, may_add: bool, may_drop: bool) -> Trace:
        if may_drop:
            self._drop_weak()
        if may_add:
            self._add_tight()
        return self.trace._replace(
            vertices=self.vertices, corners=np.sort(self.corners).astype(int)
        )

    def _arc(self, middle: int, behind: int, ahead: int) -> Indices:
        return (middle + np.arange(-behind, ahead + 1)) % self.count

    def _chi2(self, arc: Indices, path: Array) -> float:
        gaps = nearest.offsets(self.vertices[arc], path[:-1], path[1:])[0]
        return float(gaps**2 @ self.weights[arc])

    def _chi2_to_flatten(self, arc: Indices) -> float:
        """Goes by mean thickness, since a sliver is hard to see however long it is."""
        thickness = 2 * polygon.area(self.vertices[arc]) / self.bends.stretches[arc].sum()
        return float(thickness**2 * self.weights[arc].sum())

    def _drop_weak(self) -> None:
        gaps = (np.roll(self.corners, -1) - self.corners - 1) % self.count + 1
        sides = np.minimum(gaps, min(_REACH, self.count // 4))
        weak = []
        for k, corner in enumerate(self.corners):
            arc = self._arc(corner, sides[k - 1], sides[k])
            if abs(self.bends.turns[corner]) < _TURN_TO_KEEP:
                weak.append((0.0, corner, np.array([corner])))
            elif (chi2 := self._chi2_to_flatten(arc)) < _TELLING_CHI2:
                weak.append((chi2, corner, arc))
        changed: set[int] = set()
        for _, corner, arc in sorted(weak, key=lambda candidate: candidate[0]):
            if corner not in changed:  # dropping its neighbour may have made it matter
                self.corners.remove(corner)
                self.vertices[arc] = np.linspace(
                    self.vertices[arc[0]], self.vertices[arc[-1]], len(arc)
                )
                self.is_open[arc] = False
                changed.update(arc.tolist())

    def _add_tight(self) -> None:
        bends, quarter = self.bends, self.count // 4
        sizes = np.abs(bends.values)
        is_peak = (sizes >= sizes[bends.before]) & (sizes > sizes[bends.after])
        is_tight = sizes * bends.perimeters > _TIGHTER_THAN_CIRCLE * 2 * np.pi
        peaks = np.flatnonzero(is_peak & is_tight & self.is_open)
        for peak in peaks[np.argsort(-sizes[peaks])]:
            around = self._arc(peak, quarter, quarter)
            within = self.is_open[around] & (
                bends.values[around] / bends.values[peak] > _END_OF_BEND
            )
            behind, ahead = within[quarter::-1].argmin(), within[quarter:].argmin()
            arc = self._arc(peak, int(behind), int(ahead))
            if not (behind and ahead) or (turn := abs(bends.turns[arc[1:-1]].sum())) < _TURN_TO_ADD:
                continue
            sides = self._sharpened(arc, turn)
            if self._chi2(arc, sides) < _TELLING_CHI2:
                self.vertices[arc] = sides
                self.corners.append(arc[len(arc) // 2])
                self.is_open[arc] = False
                self.is_open[self._arc(self.corners[-1], _CLEARANCE, _CLEARANCE)] = False

    def _sharpened(self, arc: Indices, turn: float) -> Array:
        """As many points on the tangents at the ends of an arc, the middle one where they meet."""
        a, b = (complex(*self.vertices[end]) for end in arc[[0, -1]])
        entering, leaving = self.bends.tangents[arc[[0, -2]]]
        length = self.bends.lengths[arc[:-1]].sum()
        sine = (entering.conjugate() * leaving).imag
        reach = ((b - a).conjugate() * leaving).imag / sine if turn < 3 else np.inf
        # Tangents that are nearly opposed meet far off, or not at all.
        tip = (
            a + reach * entering
            if 0 < reach < length
            else (a + b) / 2 + (entering - leaving) * length / 3
        )
        sides = np.interp(np.arange(len(arc)), [0, len(arc) // 2, len(arc) - 1], [a, tip, b])
        return polygon.as_points(sides)
