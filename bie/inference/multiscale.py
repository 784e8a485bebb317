"""The coarse-to-fine fit: a few nearly quadratic problems in place of one rough one."""

from collections.abc import Generator, Sequence
from itertools import islice
from math import floor, log, log2

import numpy as np

from bie.core.errors import BieError
from bie.core.model import FULL_SCALE, Fit, Model, Scale, Step, Values, Variable
from bie.core.shape import Shape
from bie.inference.evidence import Evidence
from bie.inference.gauss_newton import descend
from bie.inference.posterior import Chart, Point, Posterior

SCHEDULES = ("binned", "smoothed", "single")

_ROUGH, _FINE = 0.05, 5e-4
"""Tolerances, as cost per coordinate. The fine one is 0.03 standard deviations."""
_STEPS_A_ROUND = 6
_ROUNDS = 12
_POINTS_PER_FREEDOM = 3.0
_CLOSEST_POINTS = 1.5
"""In units of the stage's resolution."""


def fit(
    model: Model, schedule: str, start_error: float | None, max_steps: int
) -> Generator[Step, None, Fit]:
    search = _Search(model)
    for count, step in enumerate(search.run(schedule, start_error), 1):
        yield step
        if count > max_steps:
            reason = f"Not converged in {max_steps} steps. Raise max_steps or improve the start."
            return Fit(step, False, reason)
    if problem := search.problem():
        return Fit(step, False, problem)
    return Fit(step, True, "Converged: further steps would be far smaller than the uncertainty.")


class _Search:
    def __init__(self, model: Model) -> None:
        self.posterior = Posterior(model)
        self.variables = model.variables
        self.shapes = [v for v in self.variables if isinstance(v.start, Shape)]
        self.weights = [v for v in self.variables if v.role == "weight"]
        self.free = [v for v in self.variables if v.role != "weight"]
        self.start: Values = {v.ref: v.start for v in self.variables}
        for variable in self.shapes:
            if (crossing := variable.start.crossing).any():
                x, y = variable.start.data[crossing].mean(axis=0)
                raise BieError(f"The outline {variable.ref} crosses near ({x:.4g}, {y:.4g}).")

    def run(self, schedule: str, start_error: float | None) -> Generator[Step, None, None]:
        if self._is_finished():
            yield self.point.step()
            return
        best = self.start
        for scale in self._scales(schedule, start_error):
            self.point = self._with_levels(self.posterior.at(self.start, scale))
            if best is not self.start:
                # Coarse stages lose thin features, so a good start must be able to outlast them.
                carried = self.posterior.at(best, scale)
                self.point = min(carried, self.point, key=_data_misfit)
            yield from self._stage()
            best = self.point.values
        yield from self._descend(self.free, _FINE)
        yield self.point.step()

    def _is_finished(self) -> bool:
        """Whether the start is an earlier fit's answer, and still the answer."""
        if not all(v.fitted for v in self.variables):
            return False
        if any(v.count and set(v.start.layout.patches) != {v.count} for v in self.shapes):
            return False
        self.point = self.posterior.at(self.start, FULL_SCALE)
        *_, last = islice(descend(self.point, self.free, _FINE), 3)
        return (
            self.point.cost - last.point.cost < 10 * _FINE * max(last.size, 10) * last.point.misfit
        )

    def _scales(self, schedule: str, start_error: float | None) -> list[Scale]:
        pixel = self.posterior.pixel
        if schedule == "single" or not pixel or not self.shapes:
            return [FULL_SCALE]
        radius = min(variable.start.radii.min() for variable in self.shapes)
        grid = self.posterior.model.grid
        radius = min(radius, min(grid.shape) * pixel / 2)
        width = min(start_error or radius, radius) / 4 / pixel
        powers = [2**k for k in range(floor(log2(max(width, 1))), -1, -1)]
        if schedule == "smoothed":
            return [Scale(max(p // 2, 1), p * pixel) for p in powers] + [FULL_SCALE]
        return [Scale(power) for power in powers]

    def _with_levels(self, point: Point) -> Point:
        if levels := [v for v in self.free if v.role == "level"]:
            *_, chart = islice(descend(point, levels, _ROUGH), 3)
            return chart.point
        return point

    def _stage(self) -> Generator[Step, None, None]:
        """Rounds of descent. Between them the points are respaced and the weights revised."""
        scale = self.point.scale
        held = (
            ("blur", "noise", "level")
            if scale.smoothing
            else ("noise",)
            if scale.binning > 1
            else ()
        )
        for round in range(_ROUNDS):
            waiting = held if round or not self.shapes else (*held, "blur", "noise")
            free = [v for v in self.free if v.role not in waiting]
            chart, arrived = yield from self._descend(free, _ROUGH, _STEPS_A_ROUND)
            evidence = Evidence(chart)
            weights = evidence.better_weights(self.weights)
            shapes = {v.ref: self._respaced(v, chart, evidence) for v in self.shapes}
            old = self.point.values
            settled = all(abs(log(w / old[ref])) < 0.3 for ref, w in weights.items()) and all(
                abs(log(len(s.data) / len(old[ref].data))) < 0.15 for ref, s in shapes.items()
            )
            self.point = self.point.changed({**weights, **shapes})
            if arrived and settled and (round or scale != FULL_SCALE):
                return

    def _descend(
        self, free: Sequence[Variable], tolerance: float, most: int | None = None
    ) -> Generator[Step, None, tuple[Chart, bool]]:
        for count, chart in enumerate(descend(self.point, free, tolerance)):
            self.point = chart.point
            yield self.point.step()
            if count == most:
                return chart, False
        return chart, True

    def _respaced(self, variable: Variable, chart: Chart, evidence: Evidence) -> Shape:
        """Points in proportion to the detail that the data determine along each outline."""
        shape: Shape = self.point.values[variable.ref]
        layout, spacings = shape.layout, shape.spacings
        before, after = layout.neighbours
        if not evidence.prior_shares or not self.point.resolution:
            own = np.array(layout.patches) / np.add.reduceat(spacings, layout.offsets[:-1])
            return shape.respaced(layout.per_point(own), variable.count)
        freedoms = np.bincount(
            chart.points_moved(variable.ref), evidence.leverage[chart.spans[variable.ref]]
        )
        freedoms, lengths = freedoms + 0.02, (spacings + spacings[before]) / 2
        for _ in range(4):
            freedoms = (freedoms[before] + freedoms + freedoms[after]) / 3
            lengths = (lengths[before] + lengths + lengths[after]) / 3
        densest = 1 / (_CLOSEST_POINTS * self.point.resolution)
        density = np.minimum(_POINTS_PER_FREEDOM * freedoms / lengths, densest)
        return shape.respaced(density, variable.count)

    def problem(self) -> str | None:
        """What is wrong with a fit that has come to rest."""
        chart = Chart(self.point, self.shapes)
        for variable in self.shapes:
            seen = [
                own.diagonal()[chart.spans[variable.ref]].any()
                for name, own in chart.curvatures.items()
                if chart.is_likelihood(name)
            ]
            if seen and not any(seen):
                return f"The data say nothing about {variable.ref}. Start it on the object."
            if self.point.values[variable.ref].radii.max() < 0.5 * self.posterior.pixel:
                return f"{variable.ref} has shrunk to nothing. Start it on the object."
        return None


def _data_misfit(point: Point) -> float:
    return sum(comparison.chi2 / 2 * 1.0 for comparison in point.evaluation.cost.comparisons)
