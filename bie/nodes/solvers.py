"""Solvers, which run on request."""

from collections.abc import Generator

from bie.core.fields import Choice, Count, Number
from bie.core.model import Fit, Model, Step
from bie.core.node import Solver
from bie.inference import inversion, multiscale
from bie.inference.rounds import METHODS
from bie.inference.schedule import SCHEDULES


class Optimizer(Solver, id="solver.optimizer"):
    """Minimises the cost on its left by varying what is wired to its right.

    It works from coarse to fine, adds control points where the data support more detail, and
    never lets outlines cross. Levels, fields, blurs and weights that you left automatic are found
    too. For stages that free different things, wire one Optimizer to the next one's `after`.
    """

    schedule = Choice(
        *SCHEDULES,
        doc="What the coarse stages do: bin data and model alike; smooth only the model, as "
        "Cunningham, Koyfman and Hanson did; or nothing, as there are none.",
    )
    method = Choice(*METHODS, doc="Gauss-Newton needs far fewer steps than the others.")
    start_error = Number(
        positive=True, unit="length", doc="How far off the start may be. Else its own size."
    )
    max_steps = Count(3000, min=1, doc="Give up after this many steps.")

    @staticmethod
    def solve(
        model: Model, schedule: str, method: str, start_error: float | None, max_steps: int
    ) -> Generator[Step, None, Fit]:
        return multiscale.fit(model, schedule, method, start_error, max_steps)


class Inversion(Solver, id="solver.inversion"):
    """Finds a Pixel Image whose rows are measured alike and linearly, as by an Abel projection.

    It adds a prior of its own: a Gaussian process, with the smoothness and strength that make the
    data most probable. It keeps to the image's bounds, and varies nothing else.
    """

    length = Number(
        positive=True, unit="length", doc="Of the smoothing along a row. Else the data choose."
    )

    @staticmethod
    def solve(model: Model, length: float | None) -> Generator[Step, None, Fit]:
        return inversion.invert(model, length)
