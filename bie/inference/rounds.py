"""One stage of a fit: rounds of a few steps, each followed by new weights and points."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from math import log
from typing import Any

from bie.core.controls import ControlPoints
from bie.core.model import FULL_SCALE, Model, Ref, Scale, Step, Values, Variable
from bie.core.shape import Shape
from bie.inference import first_order, gauss_newton, mesh
from bie.inference.chart import Chart
from bie.inference.evidence import Evidence
from bie.inference.misfit import better_misfits
from bie.inference.posterior import Point, Posterior

Descent = Callable[[Point, Sequence[Variable], float], Iterator[Chart]]
METHODS: dict[str, Descent] = {
    "gauss-newton": gauss_newton.descend,
    **{name: partial(first_order.descend, name) for name in ("l-bfgs", "conjugate", "descent")},
}
ROUGH, CLOSE, FINE = 0.1, 0.004, 5e-4
"""Tolerances, as cost per coordinate. The finest is 0.03 standard deviations."""
HALVED = Scale(2)
_COSTLY, _HUGE = 200_000, 2_000_000
"""Pixels."""
_ROUNDS = 10
_OPENING_ROUNDS = 4
"""After these, waiting variables are freed, and no more corners are added, so that rounds end."""


class Rounds:
    """Moves `point` downhill at its own scale. `chart` is that of the last step."""

    def __init__(self, model: Model, method: str) -> None:
        self.variables, self._method = model.variables, METHODS[method]
        self._steps_a_round = 6 if method == "gauss-newton" else 60
        self.shapes = [v for v in self.variables if isinstance(v.start, Shape)]
        self._polygons = [
            v.ref
            for v in self.variables
            if type(v.start) is ControlPoints and not v.start.constraint
        ]
        self.weights = [v for v in self.variables if v.role == "weight"]
        self._misfits = [v for v in self.variables if v.role == "misfit"]
        self.free = self._free_but()
        self.posterior = Posterior(model)
        self.start: Values = {v.ref: v.start for v in self.variables}
        self.point = self.posterior.at(self.start, FULL_SCALE)
        self.chart = Chart(self.point, self.free)

    def _free_but(self, *roles: str) -> list[Variable]:
        return [v for v in self.variables if v.role not in ("weight", "misfit", *roles)]

    @property
    def is_hasty(self) -> bool:
        """Where the model is wrong, costly last steps would only trade one error for another."""
        comparisons = self.point.evaluation.cost.comparisons
        is_costly = (
            self.posterior.has_density
            and sum(own.data.data.size * self.point.scale.binning**2 for own in comparisons)
            > _COSTLY
        )
        return is_costly and any(own.misfit > 2 for own in comparisons)

    @property
    def is_blurred(self) -> bool:
        """If so, the halved image shows all the detail, and the whole one only settles the fit."""
        return self.posterior.shows_outlines and self.point.harmless_binning > 1

    @property
    def shows_all(self) -> bool:
        return self.point.scale == FULL_SCALE or (self.point.scale == HALVED and self.is_blurred)

    @property
    def _is_huge(self) -> bool:
        """If so, a round that only trims a weight costs far more than it gains."""
        pixels = sum(own.data.data.size for own in self.point.evaluation.cost.comparisons)
        return self.posterior.shows_outlines and pixels > _HUGE

    def settle(self, may_be_far: bool) -> Iterator[Step]:
        """Descend, then revise the weights and the points, until neither changes much."""
        scale = self.point.scale
        # These would explain away the misfit of an outline that has yet to arrive.
        far = self._free_but("level", "field", "density", "blur", "noise") or self.free
        near = (
            self.free
            if scale == FULL_SCALE
            else far
            if scale.smoothing
            else self._free_but("noise")
        )
        free = far if may_be_far else near
        self._ease(has_arrived=not may_be_far and not scale.smoothing)
        for round in range(_ROUNDS):
            is_opening, is_last = round < _OPENING_ROUNDS, self.shows_all
            tolerance = CLOSE if is_last else ROUGH
            arrived = yield from self.descend(free, tolerance, self._steps_a_round)
            changes = self._revisions(free, free is near and not scale.smoothing, is_opening)
            is_strict = is_last and not self._is_huge
            is_settled = all(
                _is_close(new, self.point.values[ref], is_strict) for ref, new in changes.items()
            ) or (self.is_hasty and round >= (1 if scale.binning <= 2 else 3))
            is_done = arrived and is_settled and free is near
            if is_done and self.posterior.has_density:
                return  # new points would need new curvatures to recover what this has found
            for ref in () if is_last else self._polygons:
                changes[ref] = mesh.evened(self.point.values[ref], self.point.resolution)
            revised = self.point.changed(changes)
            self.point = self.point if revised.is_tangled else revised
            if is_done:
                return
            free = near if arrived or not is_opening else free

    def _ease(self, has_arrived: bool) -> None:
        """Each stage may find more detail than the last, but not under a prior that forbids it."""
        terms = self.point.evaluation.terms
        refs = [v.ref for v in self.weights if not terms[v.ref.node].is_on_image]
        eased = {ref: min(self.point.values[ref], self.start[ref]) for ref in refs}
        misfits = better_misfits(self.point, self._misfits, has_arrived)
        self.point = self.point.changed({**eased, **misfits})

    def _revisions(
        self, free: Sequence[Variable], has_arrived: bool, may_add_corners: bool
    ) -> dict[Ref, Any]:
        evidence = Evidence(self.chart)
        return {
            **evidence.better_weights(self.weights if has_arrived else []),
            **better_misfits(self.point, self._misfits, has_arrived),
            **{v.ref: mesh.revised(v, evidence, may_add_corners) for v in self.shapes if v in free},
        }

    def descend(
        self, free: Sequence[Variable], tolerance: float, most: int | None = None
    ) -> Generator[Step, None, bool]:
        """Returns whether it came to rest within `most` steps."""
        for count, chart in enumerate(self._method(self.point, free, tolerance)):
            self.chart, self.point = chart, chart.point
            yield self.point.step()
            if count == most:
                return False
        return True


def _is_close(new: Any, old: Any, strictly: bool) -> bool:
    if isinstance(new, Shape):
        same_corners = len(new.layout.corners) == len(old.layout.corners)
        return same_corners and abs(log(len(new.data) / len(old.data))) < (
            0.15 if strictly else 0.3
        )
    return old > 0 and abs(log(new / old)) < (0.3 if strictly else 1.0)
