"""Outlines from a scan: a search under a lean model, finished on the graph's own cost."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from bie.core.contours import Contours
from bie.core.controls import ControlPoints
from bie.core.cost import Cost
from bie.core.errors import BieError
from bie.core.model import FULL_SCALE, Fit, Model, Scale, Step, Values, Variable
from bie.inference import gauss_newton
from bie.inference.chart import Chart
from bie.inference.evidence import Evidence
from bie.inference.posterior import Posterior
from bie.inference.scan_fit import Trial
from bie.inference.scan_model import MOST_INDEPENDENT, Measured
from bie.inference.scan_problem import Problem
from bie.inference.scan_search import Search

_ROUND = 2e-4
"""How far from a circle a part that looks round is first taken to be, as a share of its radius."""
_CLOSE = 0.004
"""A tolerance, as cost per coordinate."""
_LEVEL_STEPS, _LAST_STEPS = 50, 1
_NEGLIGIBLE = 10.0
"""A gain in cost."""
_UNEXPLAINED = 0.04
"""The share of the signal's RMS that a residual may have, beyond its noise."""


@dataclass(frozen=True, eq=False)
class TurningCost(Cost):
    weight: float = 0.0


@dataclass(frozen=True, eq=False)
class RoundCost(Cost):
    tolerance: float = 0.0


def reconstruct(model: Model, effort: float) -> Generator[Step, None, Fit]:
    job = _Reconstruction(model, effort)
    yield job.point.step()
    # A run that was stopped in its search has yet to fit its levels.
    if effort > 1 or not job.is_settled(job.levels or job.free):
        yield from job.search()
    if not job.is_settled(job.free):
        yield from job.finish()
    return Fit(job.point.step(), *job.verdict(), rivals=job.rivals)


def _polygon(variables: Sequence[Variable]) -> Variable:
    shapes = [v for v in variables if isinstance(v.start, ControlPoints)]
    is_polygon = len(shapes) == 1 and type(shapes[0].start) in (ControlPoints, Contours)
    if not is_polygon or shapes[0].start.constraint or shapes[0].start.locked:
        raise BieError("It varies one Polygon with no locks. For others, use an Optimizer.")
    return shapes[0]


class _Reconstruction:
    def __init__(self, model: Model, effort: float) -> None:
        self.variables, self.posterior, self.effort = model.variables, Posterior(model), effort
        self.shape = _polygon(self.variables)
        self.free = [v for v in self.variables if v.role not in ("weight", "misfit")]
        self.levels = [v for v in self.free if v is not self.shape]
        self.first = Contours.of(self.shape.start.layout.split(self.shape.start.data))
        start = {**{v.ref: v.start for v in self.variables}, self.shape.ref: self.first}
        self.point = self.posterior.at(start, FULL_SCALE)

        terms = self.point.evaluation.terms.values()
        self.weight = sum(own.weight for own in terms if isinstance(own, TurningCost))
        self.roundness = next((own.tolerance for own in terms if isinstance(own, RoundCost)), None)
        if not (model.scan and self.weight and len(self.point.evaluation.cost.comparisons) == 1):
            raise BieError("Its cost needs the likelihood of one scan, and a Turning Prior.")
        self.scan, angles = model.scan, model.scan.scanner.angles
        if np.ptp(np.sin(angles - angles[0])) < 1e-6:
            raise BieError("All views look along one line, which fixes no outline.")

        self.has_searched, self.doubt = False, ""
        self.rivals: tuple[Values, ...] = ()

    def is_settled(self, free: list[Variable]) -> bool:
        """Whether these still stand where an earlier run rightly left them."""
        if self.has_searched or not all(variable.fitted for variable in self.variables):
            return False
        *_, last = islice(gauss_newton.descend(self.point, free, _CLOSE), 2)
        return self.point.cost - last.point.cost < _NEGLIGIBLE * self.point.excess

    def search(self) -> Iterator[Step]:
        (comparison,) = self.point.evaluation.cost.comparisons
        sigma = comparison.sigma() + np.zeros(comparison.data.grid.shape)
        measured = Measured.of(self.scan.scanner, comparison.data.data, sigma)
        # A lone outline that was never fitted is the hull or the circle, which the search has too.
        given = [self.first] if len(self.first.loops) > 1 or self.shape.fitted else []
        effort = self.effort
        held = self.posterior.model.held_levels
        if self.roundness is None and self.scan.may_be_round:
            # A short arc shows little of the outer outline, and a circle is a good guess at it.
            guess = Search(Problem(self.scan, measured, self.weight, _ROUND, held), effort / 2)
            yield from self._steps(guess, guess.run([]))
            given, effort = [guess.best.contours, *given], effort / 4
        search = Search(Problem(self.scan, measured, self.weight, self.roundness, held), effort)
        yield from self._steps(search, search.run(given))
        self.doubt, self.has_searched = search.doubt(), True
        self.rivals = tuple({self.shape.ref: own} for own in search.rivals())
        self.point = self.point.changed({self.shape.ref: search.best.contours})

    def _steps(self, search: Search, trials: Iterator[Trial]) -> Iterator[Step]:
        before = self.posterior.evaluations
        for trial in trials:
            self.posterior.evaluations = before + search.evaluations
            scale = Scale(round(trial.measured.scanner.pitch / self.scan.scanner.pitch))
            values = {**self.point.values, self.shape.ref: trial.contours}
            yield Step(values, scale, trial.cost, trial.reduced_chi2, self.posterior.evaluations)

    def finish(self) -> Iterator[Step]:
        list(self._descend(self.levels, _LEVEL_STEPS))  # unseen: they catch up with the search
        (comparison,) = self.point.evaluation.cost.comparisons
        misfit = max(comparison.chi2 / min(comparison.count, MOST_INDEPENDENT), 1.0)
        self.point = self.point.changed(
            {v.ref: misfit for v in self.variables if v.role == "misfit"}
        )
        chart = Chart(self.point, self.free)
        if weights := [v for v in self.variables if v.role == "weight"]:
            self.point = self.point.changed(Evidence(chart).better_weights(weights))
        yield from self._descend(self.free, _LAST_STEPS, chart)
        yield from self._descend(self.levels, _LEVEL_STEPS)
        yield self.point.step()

    def _descend(
        self, free: list[Variable], steps: int, nearby: Chart | None = None
    ) -> Iterator[Step]:
        charts = gauss_newton.descend(self.point, free, _CLOSE, nearby)
        for chart in islice(charts if free else [], 1, steps + 1):
            self.point = chart.point
            yield self.point.step()

    def verdict(self) -> tuple[bool, str]:
        (comparison,) = self.point.evaluation.cost.comparisons
        data = comparison.data.data
        beyond_noise = max(1 - 1.5 * comparison.count / max(comparison.chi2, 1), 0)
        squares = np.nanmean((data - comparison.prediction.data) ** 2)
        if (share := np.sqrt(beyond_noise * squares) / np.nanstd(data)) > _UNEXPLAINED:
            return False, (
                f"The best outlines miss the data by {share:.0%} of the signal. Check the scan's "
                "angles, centre and distances, and that the object is of one material."
            )
        if self.doubt:
            return True, f"Converged, but be warned: {self.doubt}"
        return True, "Converged on the best of several starts and changes of topology."
