"""The reliability probe of the original engine: pull on something, refit, and see what gives.

Under a force f on a quantity, the fit moves by f times its covariance with that quantity.
"""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf, sqrt

import numpy as np

from bie.core.curves import Curves
from bie.core.display import Exhibit
from bie.core.errors import BieError
from bie.core.model import Fit, Step
from bie.core.study import Study
from bie.core.values import Quantity, flatten, summary
from bie.inference.uncertainty import readings, spreads
from bie.inference.uncertainty.laplace import Laplace
from bie.inference.uncertainty.whitened import Whitened
from bie.numerics import polygon
from bie.numerics.arrays import Array

Gauge = Callable[[Array], tuple[float, Array]]
"""A quantity and its gradient after a step."""
_MOST_STEPS = 2000
_FARTHEST_PULL = 5.0
"""In standard deviations."""


@dataclass(frozen=True, eq=False)
class Probed(Fit, Exhibit):
    sd: float = 0.0
    unit: str = ""
    names: Mapping[str, str] = field(default_factory=dict)
    """As an `Uncertainty` has them."""
    correlations: Mapping[str, float] = field(default_factory=dict)
    outlines: Mapping[str, Sequence[Sequence[Array]]] = field(default_factory=dict)
    """For each outline node, its loops when pushed and when pulled."""

    def quantities(self) -> dict[str, float]:
        others = {f"correlation.{label}": own for label, own in self.correlations.items()}
        return {"sd": Quantity(self.sd, self.unit), **others}


@dataclass(frozen=True, eq=False)
class Pull:
    """An outline that has been pulled by hand."""

    loops: Sequence[Array]
    sd: float
    sigmas: float
    """How far it has gone."""
    unit: str


class Probe:
    def __init__(self, study: Study) -> None:
        self.laplace = Laplace(study)
        self.study, self.around = study, self.laplace.around
        self._target, self.converged = Whitened(self.laplace.gaussian), True

    def unit(self, name: str) -> str:
        return getattr(self.study.read(name, self.around.point.values).output, "unit", "")

    def on_outline(self, name: str, near: Array) -> tuple[Gauge, Array]:
        """How far out the nearest point of the outline moves, to first order; and its normal."""
        reading, refs = self.study.read(name, self.around.point.values), self.around.feeding(name)
        polygons, sampling, normals = spreads.with_normals(reading.output)
        nearest = np.argmin(np.abs(polygon.as_complex(polygons.data - near)))
        picked = np.where(np.arange(len(normals))[:, None] == nearest, normals, 0.0)
        parts = reading.pull(sampling.pull(picked.reshape(1, -1)), refs)
        gradient = self.around.pulled(dict(zip(refs, parts, strict=True)), self.around.point.values)
        return lambda step: (float(gradient @ step), gradient), normals[nearest]

    def expected(self, gauge: Gauge) -> tuple[float, float]:
        """Laplace's standard deviation before any widening, and the widening."""
        gradient = gauge(np.zeros(self.around.size))[1]
        sd, widening, _ = self.laplace.judged(gradient, self.laplace.gaussian.response(gradient))
        if not 0 < sd < inf:
            raise BieError("Nothing holds it." if sd else "It does not move with the fit.")
        return sd / widening, widening

    def refitted(self, gauge: Gauge, force: float) -> Array:
        """The step to the minimum of the cost less `force` times the quantity."""
        from scipy.optimize import minimize  # slow to import

        at_rest, gradient = gauge(np.zeros(self.around.size))

        def pulling(step: Array) -> tuple[float, Array]:
            value, slope = gauge(step)
            return -force * (value - at_rest), -force * slope

        def energy(white: Array) -> tuple[float, Array]:
            cost, slope = self._target.energy(white, pulling)
            return min(cost - self.around.point.cost, 1e100), slope

        gaussian = self.laplace.gaussian
        guess = force * gaussian.whitened(gradient) * gaussian.is_factored
        limits = {"maxiter": _MOST_STEPS, "ftol": 1e-9, "gtol": 1e-4}
        found = minimize(energy, guess, jac=True, method="L-BFGS-B", options=limits)
        self.converged &= found.nit < _MOST_STEPS
        return self._target.step(found.x)


def probe(
    study: Study, point: tuple[float, float] | None, sigmas: float
) -> Generator[Step, None, Probed]:
    job, outlines = Probe(study), study.following(Curves)
    yield from job.laplace.run()
    if point is None:
        subject = job.laplace.require_asked()
        gauge: Gauge = partial(readings.measure, job.around, subject)
        unit = job.unit(subject)
    elif outlines:
        subject = "the outline at ({:g}, {:g})".format(*point)
        gauge = job.on_outline(outlines[-1], np.array(point))[0]
        unit = job.unit(outlines[-1])
    else:
        raise BieError("The fit has no outline to pull on. Clear x and y, and wire 'quantity'.")
    expected, widening = job.expected(gauge)
    ends = []
    for way, note in (-1, "pushing"), (1, "pulling"):
        yield job.laplace.step(note)
        ends.append(job.refitted(gauge, way * sigmas / expected))
    steps, twice_the_force = np.array(ends), 2 * sigmas / expected
    sd = sqrt(max(gauge(steps[1])[0] - gauge(steps[0])[0], 0) / twice_the_force)
    correlations = _correlations(job.laplace, steps, twice_the_force * sd) if sd else {}
    correlations.pop(subject, None)
    reason = (
        f"Pulling on {subject} gives ± {summary(Quantity(float(f'{sd * widening:.3g}'), unit))}, "
        f"{sd / expected:.2f} times Laplace's."
    )
    return Probed(
        job.laplace.step(""),
        job.converged,
        reason if job.converged else f"{reason} The refits did not converge.",
        sd=sd * widening,
        unit=unit,
        names=study.names,
        correlations=correlations,
        outlines={
            name: [readings.loops(job.around, name, own) for own in steps] for name in outlines
        },
    )


def _correlations(laplace: Laplace, ends: Array, sigmas: float) -> dict[str, float]:
    """With a quantity that has gone `sigmas` of its own sd between two steps."""
    around, found = laplace.around, {}
    moves = {name: spreads.measured(around, name, ends) for name in laplace.measures}
    for ref in around.refs:
        moves[str(ref)] = np.array([flatten(around.values(own, [ref])[ref])[0] for own in ends])
    for label, own in laplace.estimates.items():
        if label in moves and 0 < own.sd < inf and np.isfinite(moves[label]).all():
            first, last = moves[label]
            found[label] = float(np.clip((last - first) * own.widening / own.sd / sigmas, -1, 1))
    return found


def pull(job: Probe, name: str, point: Array, to: Array) -> Pull:
    """Refit under the force that would take the outline about as far as `to`."""
    gauge, normal = job.on_outline(name, point)
    expected, widening = job.expected(gauge)
    sigmas = float(
        np.clip((to - point) @ normal / (expected * widening), -_FARTHEST_PULL, _FARTHEST_PULL)
    )
    step = job.refitted(gauge, sigmas * widening / expected)
    sd = expected * widening
    return Pull(readings.loops(job.around, name, step), sd, gauge(step)[0] / sd, job.unit(name))
