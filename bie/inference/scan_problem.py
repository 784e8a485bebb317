"""A scan as the search sees it: coarsely at first, and more sharply in the end."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bie.core.contours import Contours
from bie.core.scan import Scan
from bie.inference import scan_starts
from bie.inference.scan_fit import Beliefs, Trial
from bie.inference.scan_model import Calibration, Measured
from bie.inference.scan_pixels import PixelFit
from bie.inference.tracing import Canvas

_COARSE_BINS, _COARSE_VIEWS, _COARSE_VERTICES = 120, 30, 22
_SHARP_BINS, _SHARP_VIEWS, _SHARP_VERTICES = 240, 60, 32
"""Bins across the object, the most views, and vertices along a radius's length of outline."""
_STEP, _AVERAGED = 1.1, 1.5
"""In bins at the rim: the least turn between views, and the most across those averaged."""
_EASE, _TENSION = 0.5, 0.4
"""While searching, outlines turn more freely than in the end, and tension draws in slivers."""


class Problem:
    """`weight` is that of turning. `roundness`, if the part is round, is a share of its radius."""

    def __init__(
        self,
        scan: Scan,
        measured: Measured,
        weight: float,
        roundness: float | None,
        given: Mapping[str, Any],
    ) -> None:
        self._measured, self._radius, self._weight = measured, scan.radius, weight
        self.is_round = roundness is not None
        coarse = self._reduced(_COARSE_BINS, _COARSE_VIEWS)
        spacing = self._spacing(_COARSE_VERTICES)
        loop = scan.circle().loop(200) if roundness else scan.hull()
        outer = Contours.of([loop]).respaced(spacing)
        canvas = Canvas(outer.data, self.is_round, spacing / 3.5, spacing)
        beliefs = Beliefs(canvas, _EASE * weight, roundness and roundness * self._radius, _TENSION)
        rough = Calibration.linear(
            measured, scan.air, scan.attenuation(outer.data), 2 * self._radius, given
        )
        first = Trial(coarse, beliefs, outer, rough)
        if self.is_round:
            sharp = replace(first, measured=self._reduced(_SHARP_BINS, _COARSE_VIEWS))
            first = replace(scan_starts.solid_disc(sharp), measured=coarse)
        self.pixels = PixelFit(coarse, first.contours.data, self.is_round, spacing)
        if not self.is_round:
            first = replace(first, calibration=scan_starts.material(first, self.pixels))
        self.first = first
        """The hull or the solid disc."""

    def _spacing(self, vertices: int) -> float:
        return max(self._radius / vertices, 1.5 * self._measured.scanner.pitch)

    def _reduced(self, bins: int, views: int) -> Measured:
        scanner = self._measured.scanner
        factor = max(round(2 * self._radius / scanner.pitch / bins), 1)
        turn = factor * scanner.pitch / self._radius
        step = max(scanner.span / views, _STEP * turn) if len(scanner.angles) > views else 1e-6
        return self._measured.binned(factor).thinned(step, _AVERAGED * turn)

    def sharpened(self, trial: Trial) -> Trial:
        spacing = self._spacing(_SHARP_VERTICES)
        canvas = Canvas(self.first.contours.data, self.is_round, spacing / 3.5, spacing)
        beliefs = replace(
            trial.beliefs, canvas=canvas, weight=self._weight, tension=_EASE * _TENSION
        )
        measured = self._reduced(_SHARP_BINS, _SHARP_VIEWS)
        return replace(trial.shaved(), measured=measured, beliefs=beliefs).respaced()
