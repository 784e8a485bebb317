"""The search for outlines of one material, whose number and nesting are not known.

Each start is a pixel fit, traced and refined. It is then melted into pixels and set again, and
tried with the strokes that its residual calls for, for as long as that lowers the cost. Starts
follow each other until two agree.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, cycle, islice
from operator import attrgetter

import numpy as np

from bie.core.contours import Contours
from bie.inference import scan_starts, topology
from bie.inference.scan_fit import Trial, descended
from bie.inference.scan_problem import Problem
from bie.numerics.relaxation import Recipe

_COST = attrgetter("cost")
_STARTS = (
    Recipe(300, variation=0.0003, pull=0.001, along=0.6),
    Recipe(150, variation=0.002, pull=0.006, along=0.8),
    Recipe(200, variation=0.0006, pull=0.002, along=0.3),
)
_MELTS = (
    Recipe(100, variation=0.0003, pull=0.0015, along=0.6),
    Recipe(80, variation=0.001, pull=0.004, first_pull=0.001, along=0.6),
    Recipe(100, variation=0.0006, pull=0.002, along=0.4),
)
_BLEND = Recipe(120, variation=0.0005, pull=0.002, first_pull=0.0005, along=0.6)
_STROKES_A_ROUND = 3
_WORTHWHILE = 10.0
"""A gain in cost. Shapes whose costs are closer than this fit equally well."""
_SAME, _DIFFERENT = 0.02, 0.05
"""Differences between shapes, as a share of their area."""
_BUDGET, _SHARE = 160e3, 0.25
"""Evaluations times vertices at an effort of 1, and what one start may use of them."""
_VERTICES_A_PIXEL_STEP = 40


class Search:
    """Its length is counted in work, since counting time would make results vary."""

    def __init__(self, problem: Problem, effort: float) -> None:
        self._problem, self._pixels, self._budget = problem, problem.pixels, effort * _BUDGET
        self.evaluations, self._work, self._finished = 0, 0.0, list[Trial]()
        self.best = problem.first

    def run(self, given: list[Contours]) -> Iterator[Trial]:
        """Yield the best so far, often. The `given` outlines are the first starts."""
        for start in self._starts(given):
            yield from self.improved(start)
            has_own = len(self._finished) > len(given)
            if has_own and (self._work > self._budget or self._is_confirmed()):
                break
        if not self._problem.is_round:
            self._finished.append(self._descended(scan_starts.mirrored(self.best), 15))
        self.best = min(self._finished, key=_COST)
        self.best = self._descended(self._problem.sharpened(self.best), 10).pruned()
        yield self.best

    def _starts(self, given: list[Contours]) -> Iterator[Trial]:
        first = self._problem.first
        for contours in given:
            yield replace(first, contours=contours).respaced().recalibrated()
        for number in count():
            yield self._set(first, [first.contours], self._varied(_STARTS, number))
            if not self._problem.is_round:  # its first calibration knew no hardening
                first = replace(first, calibration=self.best.calibration)
            if number:  # what the best agree on is probably right
                shapes = [own.contours for own in sorted(self._finished, key=_COST)[:3]]
                yield self._set(self.best, shapes, _BLEND)

    @staticmethod
    def _varied(recipes: tuple[Recipe, ...], number: int) -> Recipe:
        lap, place = divmod(number, len(recipes))
        factor = np.random.default_rng(number).lognormal(0, 0.7) if lap else 1.0
        return recipes[place]._replace(pull=recipes[place].pull * factor)

    def improved(self, start: Trial) -> Iterator[Trial]:
        stop = min(self._work + _SHARE * _BUDGET, self._budget)
        own, near = self._descended(start, 15), 2 * start.beliefs.spacing
        tried: list[topology.Stroke] = []
        for recipe in cycle(_MELTS):
            before, own = own, self._better(own, self._set(own, [own.contours], recipe).contours)
            yield min(self.best, own, key=_COST)
            strokes = topology.strokes(own, self._pixels)
            self._work += 6 * len(own.contours.data)
            fresh = (new for new in strokes if all(new.distance(old) > near for old in tried))
            for stroke in islice(fresh, _STROKES_A_ROUND):
                tried.append(stroke)
                own = self._better(own, topology.painted(own, stroke))
            if own.cost > before.cost - _WORTHWHILE or self._work > stop:
                break
        self._finished.append(own.pruned())
        self.best = min(self._finished, key=_COST)
        yield self.best

    def _set(self, trial: Trial, around: list[Contours], recipe: Recipe) -> Trial:
        self._work += _VERTICES_A_PIXEL_STEP * recipe.steps
        image = self._pixels.solved(trial.calibration, around, recipe)
        return replace(trial, contours=self._pixels.outlined(image, around[0]) or around[0])

    def _descended(self, trial: Trial, steps: int, to_beat: float = np.inf) -> Trial:
        trial, evaluations = descended(trial, steps, to_beat)
        self.evaluations += evaluations
        self._work += evaluations * len(trial.contours.data)
        return trial

    def _better(self, trial: Trial, contours: Contours | None) -> Trial:
        if contours is None:
            return trial
        found = self._descended(replace(trial, contours=contours), 14, trial.cost)
        return min(trial, found, key=_COST)

    def _differences(self, margin: float) -> list[float]:
        """Between the best shape and each within a margin of its cost, as a share of its area."""
        return [apart for apart, _ in self._within(margin)]

    def _within(self, margin: float) -> list[tuple[float, Contours]]:
        best, *others = sorted(self._finished, key=_COST)
        shapes = [own.contours for own in others if own.cost < best.cost + margin]
        ours, filled = self._pixels.filled(best.contours), self._pixels.filled
        return [(float(np.abs(filled(own) - ours).sum() / ours.sum()), own) for own in shapes]

    def rivals(self) -> list[Contours]:
        return [own for apart, own in self._within(_WORTHWHILE) if apart > _DIFFERENT]

    def _is_confirmed(self) -> bool:
        """More effort than usual is spent in any case."""
        return self._budget <= _BUDGET and min(self._differences(_WORTHWHILE), default=1) < _SAME

    def doubt(self) -> str:
        """Why the best shape may not be the true one, if the starts give any reason."""
        if (apart := max(self._differences(_WORTHWHILE), default=0)) > _DIFFERENT:
            return (
                f"a shape that differs by {apart:.0%} of the area fits equally well. More views "
                "would tell them apart."
            )
        if (apart := min(self._differences(np.inf), default=0)) > _DIFFERENT:
            return (
                f"no other start came within {apart:.0%} of its area, so parts of it may be wrong. "
                "Raise effort, or widen the arc."
            )
        return ""
