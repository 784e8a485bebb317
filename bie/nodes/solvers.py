"""Solvers, which run on request."""

from collections.abc import Generator

from bie.core.fields import Choice, Count, Number
from bie.core.model import Fit, Model, Step
from bie.core.node import Solver
from bie.inference import multiscale


class Optimizer(Solver, id="solver.optimizer"):
    """Minimises the cost on its left by varying what is wired to its right.

    It works from coarse to fine, by damped Gauss-Newton steps along the outlines' normals, and
    never lets outlines cross.
    """

    schedule = Choice(
        *multiscale.SCHEDULES,
        doc="What the coarse stages do: bin data and model alike; smooth only the model, as "
        "Cunningham, Koyfman and Hanson did; or nothing, as there are none.",
    )
    start_error = Number(
        positive=True, unit="length", doc="How far off the start may be. Else its own size."
    )
    max_steps = Count(1000, min=1, doc="Give up after this many steps.")

    @staticmethod
    def solve(
        model: Model, schedule: str, start_error: float | None, max_steps: int
    ) -> Generator[Step, None, Fit]:
        return multiscale.fit(model, schedule, start_error, max_steps)
