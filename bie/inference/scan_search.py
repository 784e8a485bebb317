"""The search for outlines of one material, whose number and nesting are not known.

Each start is a pixel fit, traced and refined. The best is then melted into pixels and set again,
and tried with the strokes that its residual calls for, for as long as that lowers the cost.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from operator import attrgetter

import numpy as np

from bie.core.contours import Contours
from bie.core.scan import Scan
from bie.inference import scan_starts, topology
from bie.inference.scan_fit import Beliefs, Trial, descended
from bie.inference.scan_model import Calibration, Measured
from bie.inference.scan_pixels import PixelFit
from bie.inference.tracing import Canvas
from bie.numerics.arrays import Array
from bie.numerics.relaxation import Recipe

_COST = attrgetter("cost")
_STARTS = (Recipe(350, 0.0003, 0.001, 0.0, 0.6), Recipe(150, 0.002, 0.006, 0.0, 0.8))
_MELTS = (
    Recipe(120, 0.0003, 0.0015, 0.0, 0.6),
    Recipe(100, 0.001, 0.004, 0.001, 0.6),
    Recipe(120, 0.0006, 0.002, 0.0, 0.4),
)
_SEARCH_BINS, _SEARCH_VIEWS, _FINAL_BINS, _FINAL_VIEWS = 160, 45, 240, 90
"""Bins are counted across the object."""
_VERTICES_A_RADIUS = 28
_EASE, _TENSION = 0.5, 0.4
"""While searching, outlines turn more freely than in the end, and tension draws in slivers."""
_STEP, _BLEND = 1.4, 1.5
"""In bins at the rim: the least turn between views, and the most across views that are averaged."""
_STROKES_A_ROUND = 3
_WORTHWHILE = 5.0
"""A gain in cost. Shapes whose costs are closer than this fit equally well."""
_BUDGET = 120e3
"""Evaluations times vertices at an effort of 1. Counting time would make results vary."""
_VERTICES_A_PIXEL_STEP = 50


@dataclass(frozen=True)
class Aims:
    weight: float
    """Of the outlines' turning."""
    roundness: float | None
    """As a share of the radius, if the outer outline is a circle."""
    effort: float = 1.0


class Search:
    def __init__(self, scan: Scan, measured: Measured, aims: Aims) -> None:
        self._scan, self._all, self._aims = scan, measured, aims
        self._radius, is_round = scan.radius, aims.roundness is not None
        self.evaluations, self._work, self.finished = 0, 0.0, list[Trial]()
        self._measured = self._reduced(_SEARCH_BINS, _SEARCH_VIEWS)
        spacing = max(self._radius / _VERTICES_A_RADIUS, 1.5 * self._measured.scanner.pitch)
        outer = Contours.of([scan.circle().loop(200) if is_round else scan.hull()]).respaced(
            spacing
        )
        rough = Calibration.linear(
            measured, scan.air, scan.attenuation(outer.data), 2 * self._radius
        )
        self.best = Trial(self._measured, self._beliefs(outer.data, spacing), outer, rough)
        if is_round:
            sharp = replace(self.best, measured=self._reduced(_FINAL_BINS, _SEARCH_VIEWS))
            solid = scan_starts.solid_disc(sharp)
            outer, rough = solid.contours, solid.calibration
        self._pixels = PixelFit(self._measured, outer.data, is_round, spacing)
        if not is_round:
            rough = scan_starts.material(self.best, self._pixels)
        self.best = Trial(self._measured, self._beliefs(outer.data, spacing), outer, rough)

    def _reduced(self, bins: int, views: int) -> Measured:
        scanner = self._all.scanner
        factor = max(round(2 * self._radius / scanner.pitch / bins), 1)
        turn = 2 * factor * scanner.pitch / (2 * self._radius)  # that moves the rim by a bin
        return self._all.binned(factor).thinned(
            max(scanner.span / views, _STEP * turn), _BLEND * turn
        )

    def _beliefs(self, outer: Array, spacing: float) -> Beliefs:
        roundness = self._aims.roundness and self._aims.roundness * self._radius
        canvas = Canvas(outer, roundness is not None, spacing / 3.5, spacing)
        return Beliefs(canvas, self._aims.weight * _EASE, roundness, _TENSION)

    def run(self, given: list[Contours]) -> Iterator[Trial]:
        """Yield the best so far, often. The `given` outlines are further starts."""
        yield from self.started(given)
        yield from self.improved()
        if self._aims.roundness is None:
            self._finish(scan_starts.mirrored(self.best))
        self.finished.append(self.best)
        beliefs = replace(self.best.beliefs, weight=self._aims.weight, tension=_TENSION * _EASE)
        sharp = self._reduced(_FINAL_BINS, _FINAL_VIEWS)
        self.best = self._descended(
            replace(self.best, measured=sharp, beliefs=beliefs).shaved(), 10).pruned()
        yield self.best

    def started(self, given: list[Contours]) -> Iterator[Trial]:
        first = self.best
        self._finish(first.recalibrated(), steps=3 if first.beliefs.roundness else 15)
        for recipe in _STARTS:
            if found := self._set(first.calibration, first.contours, recipe):
                self._finish(replace(first, contours=found))
            yield self.best
            if first.beliefs.roundness is None:  # its first calibration knew no hardening
                first = replace(first, calibration=self.best.calibration)
        for contours in given:
            self._finish(replace(self.best, contours=contours).respaced().recalibrated())
            yield self.best

    def improved(self) -> Iterator[Trial]:
        tried, idle, near = list[topology.Stroke](), 0, 2 * self.best.beliefs.spacing
        for recipe in cycle(_MELTS):
            before = self.best
            self._try(self._set(before.calibration, before.contours, recipe))
            yield self.best
            strokes = topology.strokes(self.best, self._pixels)
            self._work += 6 * len(self.best.contours.data)
            fresh = [own for own in strokes if all(own.distance(old) > near for old in tried)]
            for stroke in fresh[:_STROKES_A_ROUND]:
                if self._work > _BUDGET * self._aims.effort:
                    return
                tried.append(stroke)
                self._try(topology.painted(self.best, stroke))
                yield self.best
            idle = idle + 1 if self.best.cost > before.cost - _WORTHWHILE else 0
            if idle >= 2 * self._aims.effort or self._work > _BUDGET * self._aims.effort:
                return

    def _set(self, calibration: Calibration, around: Contours, recipe: Recipe) -> Contours | None:
        self._work += _VERTICES_A_PIXEL_STEP * recipe.steps
        return self._pixels.outlined(self._pixels.solved(calibration, around, recipe), around)

    def _descended(self, trial: Trial, steps: int, to_beat: float = np.inf) -> Trial:
        trial, evaluations = descended(trial, steps, to_beat)
        self.evaluations += evaluations
        self._work += evaluations * len(trial.contours.data)
        return trial

    def _finish(self, start: Trial, steps: int = 15) -> None:
        self.finished.append(self._descended(start, steps))
        self.best = min(self.best, self.finished[-1], key=_COST)

    def _try(self, contours: Contours | None) -> None:
        if contours:
            found = self._descended(replace(self.best, contours=contours), 14, self.best.cost)
            self.best = min(self.best, found, key=_COST)

    def doubt(self) -> float:
        """The most that a shape which fits as well differs from the best, as a share of it."""
        *others, best = self.finished
        rivals = [own for own in others if own.cost < best.cost + _WORTHWHILE]
        ours, *theirs = (self._pixels.filled(own.contours) for own in (best, *rivals))
        return float(max((np.abs(own - ours).sum() for own in theirs), default=0.0) / ours.sum())
