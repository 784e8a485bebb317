"""Everything that the window shows of a graph's values, prepared off the GUI thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from bie.core.array_settings import Points
from bie.core.controls import ControlPoints
from bie.core.display import Panel, Picture
from bie.core.errors import BieError, NodeError
from bie.core.image import Image
from bie.core.model import Fit, Ref, Step
from bie.core.node import Solver
from bie.core.values import summary
from bie.graph.document import Graph, gradient_sources
from bie.graph.scheduler import NotReady, Scheduler
from bie.numerics.arrays import Array
from bie.results import findings, overlay, panels

Shades = NDArray[np.uint8]
"""An image as colour indices from 1 to 255, with 0 for a missing pixel."""


@dataclass(frozen=True)
class State:
    """How one node stands."""

    mood: Literal["done", "idle", "waiting", "error"]
    text: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    fitted: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Report:
    graph: Graph
    states: Mapping[str, State] = field(default_factory=dict)
    viewed: str | None = None
    panels: Sequence[Panel] = ()
    shades: Mapping[Picture, Shades] = field(default_factory=dict)
    shapes: Mapping[Ref, ControlPoints] = field(default_factory=dict)
    """The control points that may be dragged over the first panel."""
    placements: Mapping[Ref, Array] = field(default_factory=dict)
    """For each of them, the affine map to that panel."""
    sections: frozenset[Ref] = frozenset()
    """Those of which only the half right of an axis counts."""


def report(scheduler: Scheduler, viewed: str | None, running: Sequence[Step] = ()) -> Report:
    graph = scheduler.graph
    in_use = set(findings.in_use(graph))
    states = {
        name: _state(scheduler, name)
        if name in in_use or name == viewed
        else State("idle", "unused")
        for name in graph.nodes
    }
    if running:
        states |= {name: State("waiting", "running…") for name in graph.solvers()}
    if viewed is None or viewed not in graph.nodes:
        return Report(graph, states)
    try:
        shown = panels.of_node(scheduler, viewed)
    except BieError:
        return Report(graph, states, viewed)
    if running and issubclass(graph[viewed].kind, Solver):
        shown = [*(p for p in shown if isinstance(p, Picture)), panels.convergence(running)]
    pictures = [panel for panel in shown if isinstance(panel, Picture)]
    shades = {p: _shades(p.image, p.levels) for p in pictures if p.image is not None}
    shapes = {
        Ref(name, key): scheduler.computed(name).settings[key]
        for name in graph.upstream([viewed], gradient_sources)
        for key, setting in graph[name].kind.settings.items()
        if isinstance(setting, Points) and pictures and pictures[0].loops and not running
    }
    placements = {ref: overlay.placement(scheduler, ref.node) for ref in shapes}
    sections = frozenset(ref for ref in shapes if overlay.view_of(scheduler, ref.node))
    return Report(graph, states, viewed, shown, shades, shapes, placements, sections)


def _state(scheduler: Scheduler, name: str) -> State:
    try:
        value, settings = scheduler.computed(name)
    except NodeError as error:
        if error.node != name:
            return State("idle", f"waits for {error.node}")
        return State("waiting" if isinstance(error, NotReady) else "error", error.reason)
    if isinstance(value, Fit):
        return State("done" if value.converged else "waiting", value.stop_reason, settings)
    return State("done", summary(value), settings, scheduler.fitted(name))


_shaded: WeakKeyDictionary[Image, tuple[tuple[float, float], Shades]] = WeakKeyDictionary()


def _shades(image: Image, levels: tuple[float, float]) -> Shades:
    if image not in _shaded or _shaded[image][0] != levels:
        low, high = levels
        scaled = (image.data - low).astype(np.float32)
        scaled *= 254 / (high - low)
        scaled += 1.5
        np.clip(scaled, 1, 255, out=scaled)
        scaled[np.isnan(scaled)] = 0
        _shaded[image] = levels, scaled.astype(np.uint8)
    return _shaded[image][1]
