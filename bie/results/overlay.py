"""Where outlines fall on the data: as they are, or through a projection or registration."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, cast

import numpy as np

from bie.core.errors import BieError
from bie.core.node import Node
from bie.core.scan import Scan
from bie.core.view import View
from bie.graph.document import gradient_sources
from bie.graph.scheduler import Scheduler
from bie.nodes import Register
from bie.nodes.abel import Projection
from bie.nodes.sections import Viewed
from bie.numerics.arrays import Array
from bie.numerics.polygon import as_points


def placement(scheduler: Scheduler, name: str) -> Array:
    """The affine map from a node's outlines to the data: (x, y, 1) @ placement."""
    view = view_of(scheduler, name)
    where = view.placement if view else np.eye(3, 2)
    for own in _arguments_after(scheduler, name, lambda kind: kind is Register):
        turn = own["scale"] * np.exp(1j * np.radians(own["angle"]))
        where = where @ as_points(turn * np.array([1, 1j]))
        where[2] += own["x"], own["y"]
    return where


def view_of(scheduler: Scheduler, name: str) -> View | None:
    users = _arguments_after(scheduler, name, lambda kind: issubclass(kind, Projection | Viewed))
    return next((View(own["axis"], own["beam"]) for own in users), None)


def _arguments_after(
    scheduler: Scheduler, name: str, is_wanted: Callable[[type[Node]], bool]
) -> Iterator[dict[str, Any]]:
    for user in scheduler.graph.downstream([name], gradient_sources):
        if is_wanted(scheduler.graph[user].kind):
            with suppress(BieError):
                yield scheduler.arguments(user)


def scan_of(scheduler: Scheduler, name: str) -> Scan | None:
    """The scan that a node's value is seen through, or has come through."""
    graph = scheduler.graph
    users = graph.downstream([name], gradient_sources)
    for other in graph.upstream(users, gradient_sources):
        if graph[other].kind.output is Scan:
            with suppress(BieError):
                return cast(Scan, scheduler.value(other))
    return None


def placed(points: Array, placement: Array) -> Array:
    return np.asarray(points @ placement[:2] + placement[2])


def drawn(scheduler: Scheduler, name: str, loops: Sequence[Array] | None = None) -> list[Array]:
    """A node's outlines, or other loops like them, as the data show them.

    A section shows to both sides of its axis.
    """
    loops = scheduler.value(name).polygons.loops() if loops is None else loops
    if view_of(scheduler, name):
        halves = [np.where(loop[:, :1] < 0, np.nan, loop) for loop in loops]
        loops = [half * (side, 1) for half in halves for side in (1, -1)]
    where = placement(scheduler, name)
    return [placed(loop, where) for loop in loops]
