"""What to draw for a node's value, in the setting of its graph."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from bie.core.cost import Comparison, Cost
from bie.core.curves import Curves
from bie.core.display import Exhibit, Line, Panel, Picture, Plot
from bie.core.errors import BieError
from bie.core.image import Image
from bie.core.model import Fit, Step
from bie.core.node import Solver
from bie.core.scan import Scan
from bie.graph.document import gradient_sources
from bie.graph.scheduler import Scheduler
from bie.numerics.arrays import Array
from bie.results import overlay
from bie.results.findings import ends, final_costs, giving, last_of


def compared(comparison: Comparison, loops: Sequence[Array], scan: Scan | None) -> list[Panel]:
    images = [comparison.data, comparison.prediction, comparison.residual]
    measured, predicted, left = map(scan.at_axis, images) if scan else images
    data = Picture("Data", measured, () if scan else loops)
    prediction = Picture("Prediction", predicted, scaled_like=data)
    residual = Picture("Residual / σ", left, signed=1.0)
    if scan:  # the window has room for the first three
        return [Picture("Back-projection", scan.preview, loops), data, residual, prediction]
    return [data, prediction, residual]


def convergence(history: Sequence[Step]) -> Plot:
    lines = []
    for scale, stage in groupby(history, lambda step: step.scale):
        steps = list(stage)
        heights = [s.energy if s.reduced_chi2 is None else s.reduced_chi2 for s in steps]
        lines.append(
            Line(str(scale), np.array([1.0 * s.evaluations for s in steps]), np.array(heights))
        )
    has_data = all(step.reduced_chi2 is not None for step in history)
    return Plot("χ² per pixel" if has_data else "Cost", "evaluations", lines, logarithmic=True)


def of_node(scheduler: Scheduler, name: str) -> list[Panel]:
    """An image alone; an outline or a cost with its data, prediction and residual."""
    graph = scheduler.graph
    if issubclass(graph[name].kind, Solver):
        scheduler.require_wires(name)
        # Empty until it has run, so that the pictures keep their places while a point is dragged.
        history = [step for fit in _available(scheduler, [name]) for step in fit.history]
        return [*of_node(scheduler, graph[name].inputs["cost"][0]), convergence(history)]
    value = scheduler.value(name)
    if isinstance(value, Exhibit):
        return value.panels(name)
    if isinstance(value, Image):
        return [Picture(name, value)]
    before = graph.upstream([name], gradient_sources)
    shapes = [
        n for n in last_of(graph, giving(graph, Curves, before)) if _available(scheduler, [n])
    ]
    loops = [loop for shape in shapes for loop in overlay.drawn(scheduler, shape)]
    after = graph.downstream(giving(graph, Curves, before) or [name], gradient_sources)
    for cost in _available(scheduler, giving(graph, Cost, [name, *after])):
        if cost.comparisons:
            return compared(cost.comparisons[0], loops, overlay.scan_of(scheduler, name))
    if not loops:
        return []
    if scan := overlay.scan_of(scheduler, name):
        return [Picture(name, scan.preview, loops)]
    # Not yet wired to a likelihood: show the nearest data, and the model as far as it goes.
    guides = [n for n in graph.upstream(after)[::-1] if n not in after]
    data = next(iter(_available(scheduler, giving(graph, Image, guides))), None)
    models = _available(scheduler, giving(graph, Image, after))[-1:]
    return [Picture(name, data, loops), *(Picture("Prediction", m) for m in models)]


def overview(scheduler: Scheduler, fits: Mapping[str, Fit]) -> list[Panel]:
    """Each final cost with its fits, then any scan, and every exhibit that feeds nothing."""
    graph, shown = scheduler.graph, list[Panel]()
    for cost in final_costs(graph):
        before = graph.upstream([cost])
        own = [fit for name, fit in fits.items() if graph[name].inputs["cost"][0] in before]
        shown += [*of_node(scheduler, cost), *(convergence(fit.history) for fit in own)]
    scans = giving(graph, Scan, graph.upstream(final_costs(graph), gradient_sources))
    for name in dict.fromkeys([*scans, *giving(graph, Exhibit, ends(graph))]):
        shown += of_node(scheduler, name)
    return shown


def _available(scheduler: Scheduler, names: Iterable[str]) -> list[Any]:
    values = []
    for name in names:
        try:
            values.append(scheduler.value(name))
        except BieError:
            continue
    return values
