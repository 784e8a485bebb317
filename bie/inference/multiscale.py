"""The coarse-to-fine fit: a few nearly quadratic problems in place of one rough one."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from itertools import islice
from math import log
from operator import attrgetter
from typing import Any

from bie.core.controls import ControlPoints
from bie.core.errors import BieError
from bie.core.model import FULL_SCALE, Fit, Model, Scale, Step, Values, Variable
from bie.core.shape import Shape
from bie.inference import first_order, gauss_newton, mesh, notches, restart, symmetric
from bie.inference.chart import Chart
from bie.inference.diagnosis import diagnosis
from bie.inference.evidence import Evidence
from bie.inference.misfit import better_misfits
from bie.inference.posterior import Point, Posterior
from bie.inference.schedule import Schedule, is_far, is_out_of_scale

Descent = Callable[[Point, Sequence[Variable], float], Iterator[Chart]]
METHODS: dict[str, Descent] = {
    "gauss-newton": gauss_newton.descend,
    **{name: partial(first_order.descend, name) for name in ("l-bfgs", "conjugate", "descent")},
}
_ROUGH, _CLOSE, _FINE = 0.1, 0.004, 5e-4
"""Tolerances, as cost per coordinate. The finest is 0.03 standard deviations."""
_HALVED = Scale(2)
_BY_CHI2 = attrgetter("chi2")
_MOST_NOTCHES = 4
_CHI2_OF_A_NOTCH = 25.0
"""What its six numbers, placed wherever the noise suits them best, could gain by chance."""
_COSTLY = 200_000
"""Pixels."""
_ROUNDS = 10
_OPENING_ROUNDS = 4
"""After these, waiting variables are freed, and no more corners are added, so that rounds end."""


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


class _Search:
    def __init__(self, model: Model, method: str) -> None:
        self.variables, self.descend = model.variables, METHODS[method]
        self.steps_a_round = 6 if method == "gauss-newton" else 60
        self.shapes = [v for v in self.variables if isinstance(v.start, Shape)]
        self.polygons = [
            v.ref
            for v in self.variables
            if type(v.start) is ControlPoints and not v.start.constraint
        ]
        self.weights = [v for v in self.variables if v.role == "weight"]
        self.misfits = [v for v in self.variables if v.role == "misfit"]
        self.free = self._but("weight", "misfit")
        self.posterior = Posterior(model)
        self.start: Values = {v.ref: v.start for v in self.variables}
        self.point = self.posterior.at(self.start, FULL_SCALE)
        for polygons in (outlines.polygons for outlines in self.point.evaluation.outlines):
            if polygons.crossing.any():
                x, y = polygons.data[polygons.crossing][0]
                raise BieError(f"The starting outline crosses near ({x:.4g}, {y:.4g}).")
        self.chart = Chart(self.point, self.free)
        if not self.chart.size:
            raise BieError("Nothing is free to move. Vary an outline or a number.")

    def _but(self, *roles: str) -> list[Variable]:
        return [v for v in self.variables if v.role not in ("weight", "misfit", *roles)]

    def run(self, schedule: str, start_error: float | None) -> Iterator[Step]:
        if not self._is_finished():
            scales = Schedule(self.point, start_error)
            binned = scales.binned() if schedule == "auto" else [FULL_SCALE]
            # An earlier fit's levels and blur were bent to suit whatever it held.
            self.start = {**self.start, **self.posterior.model.first_guesses()}
            if self.posterior.is_projection:
                shapes = {v.ref: symmetric.made(v.start, v.count) for v in self.shapes}
                self.start = {**self.start, **shapes}
            self.point = self.posterior.at(self.start, binned[0])
            levels = [v for v in self.free if v.role in ("level", "field", "density")]
            if levels and (self.posterior.has_density or is_out_of_scale(self.point)):
                *_, chart = islice(gauss_newton.descend(self.point, levels, _ROUGH), 4)
                self.start, self.point = chart.point.values, chart.point
            if schedule == "smoothed":
                yield from self._stages(scales.smoothed())
            elif schedule == "auto" and (start_error or is_far(self.point)):
                yield from self._stages(scales.smoothed(down_to=binned[0].binning))
            yield from self._stages(binned)
            if schedule == "auto" and len(self.shapes) == 1 and self.posterior.shows_outlines:
                yield from self._try_again(binned[-2:])
                yield from self._try_notches()
            if not self._is_hasty or self.chart.point is not self.point:
                yield from self._descend(self.free, _CLOSE if self._is_hasty else _FINE)
        yield self.point.step()

    @property
    def _is_hasty(self) -> bool:
        """Where the model is wrong, costly last steps would only trade one error for another."""
        comparisons = self.point.evaluation.cost.comparisons
        is_costly = (
            self.posterior.has_density
            and sum(own.data.data.size * self.point.scale.binning**2 for own in comparisons)
            > _COSTLY
        )
        return is_costly and any(own.misfit > 2 for own in comparisons)

    @property
    def _is_blurred(self) -> bool:
        """If so, the halved image shows all the detail, and the whole one only settles the fit."""
        return self.posterior.shows_outlines and self.point.harmless_binning > 1

    @property
    def _shows_all(self) -> bool:
        return self.point.scale == FULL_SCALE or (self.point.scale == _HALVED and self._is_blurred)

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
            self.point = point.rescaled(_HALVED) if self._is_blurred else point
            yield from self._rounds(is_first=False)
            self.point = self.point.rescaled(FULL_SCALE)
            if self.point.chi2 > before.chi2 - _CHI2_OF_A_NOTCH:
                self.point = before
                return

    def _is_finished(self) -> bool:
        """Whether the start is an earlier fit's answer, and still the answer."""
        if not all(variable.fitted for variable in self.variables):
            return False
        *_, last = islice(gauss_newton.descend(self.point, self.free, _FINE), 3)
        tolerance = _CLOSE if self._is_hasty else _FINE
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
            yield from self._rounds(is_first=may_be_far and scale is scales[0])
            if self._shows_all:
                self.point = self.point.rescaled(FULL_SCALE)
                return

    def _rounds(self, is_first: bool) -> Iterator[Step]:
        """Descend, then revise the weights and the points, until neither changes much."""
        scale = self.point.scale
        # These would explain away the misfit of an outline that has yet to arrive.
        far = self._but("level", "field", "density", "blur", "noise") or self.free
        near = far if scale.smoothing else self.free if scale == FULL_SCALE else self._but("noise")
        free = far if is_first else near
        # Each stage may find more detail than the last, but not under a prior that forbids it.
        old, is_near = self.point.values, not is_first and not scale.smoothing
        terms = self.point.evaluation.terms
        refs = [v.ref for v in self.weights if not terms[v.ref.node].is_on_image]
        eased = {ref: min(old[ref], self.start[ref]) for ref in refs}
        self.point = self.point.changed(
            {**eased, **better_misfits(self.point, self.misfits, is_near)}
        )
        for round in range(_ROUNDS):
            is_opening, is_last = round < _OPENING_ROUNDS, self._shows_all
            tolerance = _CLOSE if is_last else _ROUGH
            chart, arrived = yield from self._descend(free, tolerance, self.steps_a_round)
            evidence, is_near = Evidence(chart), free is near and not scale.smoothing
            changes = {
                **evidence.better_weights(self.weights if is_near else []),
                **better_misfits(self.point, self.misfits, is_near),
                **{v.ref: mesh.revised(v, evidence, is_opening) for v in self.shapes if v in free},
            }
            settled = all(
                _is_close(new, self.point.values[ref], is_last) for ref, new in changes.items()
            )
            settled = settled or (self._is_hasty and round >= (1 if scale.binning <= 2 else 3))
            is_done = arrived and settled and free is near
            if is_done and self.posterior.has_density:
                return  # new points would need new curvatures to recover what this has found
            for ref in () if is_last else self.polygons:
                changes[ref] = mesh.evened(self.point.values[ref], self.point.resolution)
            revised = self.point.changed(changes)
            self.point = self.point if revised.is_tangled else revised
            if is_done:
                return
            free = near if arrived or not is_opening else free

    def _descend(
        self, free: Sequence[Variable], tolerance: float, most: int | None = None
    ) -> Generator[Step, None, tuple[Chart, bool]]:
        for count, chart in enumerate(self.descend(self.point, free, tolerance)):
            self.chart, self.point = chart, chart.point
            yield self.point.step()
            if count == most:
                return chart, False
        return chart, True


def _is_close(new: Any, old: Any, strictly: bool) -> bool:
    if isinstance(new, Shape):
        same_corners = len(new.layout.corners) == len(old.layout.corners)
        return same_corners and abs(log(len(new.data) / len(old.data))) < (
            0.15 if strictly else 0.3
        )
    return old > 0 and abs(log(new / old)) < (0.3 if strictly else 1.0)
