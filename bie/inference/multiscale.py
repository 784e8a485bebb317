"""The coarse-to-fine fit: a few nearly quadratic problems in place of one rough one."""

from collections.abc import Generator, Iterator, Sequence
from itertools import islice
from operator import attrgetter

from bie.core.errors import BieError
from bie.core.model import FULL_SCALE, Fit, Model, Scale, Step
from bie.inference import gauss_newton, notches, restart, symmetric
from bie.inference.diagnosis import diagnosis
from bie.inference.rounds import CLOSE, FINE, HALVED, ROUGH, Rounds
from bie.inference.schedule import Schedule, is_far, is_out_of_scale

_BY_CHI2 = attrgetter("chi2")
_MOST_NOTCHES = 4
_CHI2_OF_A_NOTCH = 25.0
"""What its six numbers, placed wherever the noise suits them best, could gain by chance."""


def fit(
    model: Model, schedule: str, method: str, start_error: float | None, max_steps: int
) -> Generator[Step, None, Fit]:
    search = _Search(model, method)
    for count, step in enumerate(search.run(schedule, start_error)):
        yield step
        if count >= max_steps:
            advice = "improve the start" if method == "gauss-newton" else "use gauss-newton"
            return Fit(step, False, f"Not converged in {count} steps. Raise max_steps or {advice}.")
    if problem := diagnosis(search.chart):
        return Fit(step, False, problem)
    return Fit(step, True, "Converged: further steps would be far smaller than the uncertainty.")


class _Search(Rounds):
    def run(self, schedule: str, start_error: float | None) -> Iterator[Step]:
        self._require_sound_start()
        if not self._is_finished():
            scales = Schedule(self.point, start_error)
            binned = scales.binned() if schedule == "auto" else [FULL_SCALE]
            self._start_at(binned[0])
            if schedule == "smoothed":
                yield from self._stages(scales.smoothed())
            elif schedule == "auto" and (start_error or is_far(self.point)):
                yield from self._stages(scales.smoothed(down_to=binned[0].binning))
            yield from self._stages(binned)
            if schedule == "auto" and len(self.shapes) == 1 and self.posterior.shows_outlines:
                yield from self._try_again(binned[-2:])
                yield from self._try_notches()
            if not self.is_hasty or self.chart.point is not self.point:
                yield from self.descend(self.free, CLOSE if self.is_hasty else FINE)
        yield self.point.step()

    def _require_sound_start(self) -> None:
        for polygons in (outlines.polygons for outlines in self.point.evaluation.outlines):
            if polygons.crossing.any():
                x, y = polygons.data[polygons.crossing][0]
                raise BieError(f"The starting outline crosses near ({x:.4g}, {y:.4g}).")
        if not self.chart.size:
            raise BieError("Nothing is free to move. Vary an outline or a number.")

    def _start_at(self, scale: Scale) -> None:
        # An earlier fit's levels and blur were bent to suit whatever it held.
        self.start = {**self.start, **self.posterior.model.first_guesses()}
        if self.posterior.is_projection:
            shapes = {v.ref: symmetric.made(v.start, v.count) for v in self.shapes}
            self.start = {**self.start, **shapes}
        self.point = self.posterior.at(self.start, scale)
        levels = [v for v in self.free if v.role in ("level", "field", "density")]
        if levels and (self.posterior.has_density or is_out_of_scale(self.point)):
            *_, chart = islice(gauss_newton.descend(self.point, levels, ROUGH), 4)
            self.start, self.point = chart.point.values, chart.point

    def _try_again(self, scales: Sequence[Scale]) -> Iterator[Step]:
        first = self.point
        if start := restart.retraced(first, self.shapes[0]):
            weights = {v.ref: v.start for v in self.weights}
            if not (point := first.changed({**start, **weights})).is_tangled:
                self.start, self.point = point.values, point
                yield from self._stages(scales)
                self.point = min(first, self.point, key=_BY_CHI2)

    def _try_notches(self) -> Iterator[Step]:
        for _ in range(_MOST_NOTCHES):
            before = self.point
            cut = notches.notched(before, self.shapes[0])
            if not cut or (point := before.changed(cut)).is_tangled:
                return
            self.point = point.rescaled(HALVED) if self.is_blurred else point
            yield from self.settle(may_be_far=False)
            self.point = self.point.rescaled(FULL_SCALE)
            if self.point.chi2 > before.chi2 - _CHI2_OF_A_NOTCH:
                self.point = before
                return

    def _is_finished(self) -> bool:
        """Whether the start is an earlier fit's answer, and still the answer."""
        if not all(variable.fitted for variable in self.variables):
            return False
        *_, last = islice(gauss_newton.descend(self.point, self.free, FINE), 3)
        tolerance = CLOSE if self.is_hasty else FINE
        return self.point.cost - last.point.cost < last.worthwhile(10 * tolerance)

    def _stages(self, scales: Sequence[Scale]) -> Iterator[Step]:
        for scale in scales:
            starts = [self.point.values]
            # Coarse stages lose thin features, so a good start must be able to outlast them.
            if self.point.values is not self.start and not scale.smoothing:
                starts.append(self.start)
            self.point = min((self.posterior.at(own, scale) for own in starts), key=_BY_CHI2)
            may_be_far = bool(self.point.evaluation.outlines)
            if self.posterior.has_density:  # held at a guess, it would bend a good outline
                may_be_far = may_be_far and is_far(self.point)
            yield from self.settle(may_be_far and scale is scales[0])
            if self.shows_all:
                self.point = self.point.rescaled(FULL_SCALE)
                return
