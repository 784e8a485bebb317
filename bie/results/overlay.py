"""Where outlines fall on the data: as they are, or through an axis and a beam."""

import numpy as np

from bie.core.errors import BieError
from bie.core.view import Axis, Beam, View
from bie.graph.document import gradient_sources
from bie.graph.scheduler import Scheduler
from bie.numerics.arrays import Array

AS_IT_IS = np.eye(3, 2)


def placement(scheduler: Scheduler, name: str) -> Array:
    """The affine map from a node's outlines to the data: (x, y, 1) @ placement."""
    graph = scheduler.graph
    for user in graph.downstream([name], gradient_sources):
        if any(port.accepts is Axis for port in graph[user].kind.ports.values()):
            try:
                values = scheduler.arguments(user).values()
            except BieError:
                continue
            axis, beam = (next((v for v in values if isinstance(v, k)), None) for k in (Axis, Beam))
            if isinstance(axis, Axis):
                return View(axis, beam if isinstance(beam, Beam) else None).placement
    return AS_IT_IS


def placed(points: Array, placement: Array) -> Array:
    return points @ placement[:2] + placement[2]


def drawn(scheduler: Scheduler, name: str) -> list[Array]:
    """A node's outlines as the data show them. A section shows to both sides of its axis."""
    loops: list[Array] = scheduler.value(name).polygons.loops()
    if (where := placement(scheduler, name)) is AS_IT_IS:
        return loops
    halves = [np.where(loop[:, :1] < 0, np.nan, loop) for loop in loops]
    return [placed(half * (side, 1), where) for half in halves for side in (1, -1)]
