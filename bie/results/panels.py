"""What to draw for a node's value, in the setting of its graph."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from bie.core.cost import Comparison, Cost
from bie.core.curves import Curves
from bie.core.display import Exhibit, Line, Panel, Picture, Plot
from bie.core.errors import BieError
from bie.core.image import Image
from bie.core.model import Fit, Step
from bie.core.node import Analysis, Solver
from bie.core.scan import Scan
from bie.core.uncertainty import Uncertainty
from bie.graph.document import gradient_sources
from bie.graph.scheduler import Scheduler
from bie.graph.study import optimizer_of
from bie.numerics.arrays import Array
from bie.results import errorbars, estimates, overlay
from bie.results.findings import final_costs, giving, last_of


def compared(comparison: Comparison, loops: Sequence[Array], scan: Scan | None) -> list[Picture]:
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
    if issubclass(graph[name].kind, Analysis):
        return _of_analysis(scheduler, name)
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
    return _of_model(scheduler, name)


def _of_analysis(scheduler: Scheduler, name: str) -> list[Panel]:
    """The data and what it found; until it has run, the model that it will study."""
    scheduler.require_wires(name)
    costs = scheduler.graph[optimizer_of(scheduler.graph, name)].inputs.get("cost", ())
    model = [panel for cost in costs for panel in _of_model(scheduler, cost, name)]
    own = [p for found in _available(scheduler, [name]) for p in _analysed(scheduler, name, found)]
    return [*model[:1], *own] if own else model


def _analysed(scheduler: Scheduler, name: str, found: Fit, is_brief: bool = False) -> list[Panel]:
    if isinstance(found, Uncertainty):
        return errorbars.panels(scheduler, found, is_brief)
    return found.panels(name) if isinstance(found, Exhibit) else []


def _of_model(scheduler: Scheduler, name: str, analysis: str | None = None) -> list[Panel]:
    """The first picture has the outlines' bands, or else those that an `analysis` has drawn."""
    graph = scheduler.graph
    before = graph.upstream([name], gradient_sources)
    shapes = [
        n for n in last_of(graph, giving(graph, Curves, before)) if _available(scheduler, [n])
    ]
    shown = _with_data(
        scheduler, name, before, [own for s in shapes for own in overlay.drawn(scheduler, s)]
    )
    if not shown:
        return []
    bands, others = list[tuple[Array, Array]](), list[Array]()
    for shape in shapes:
        edges = [band.edges for band in errorbars.bands(scheduler, shape)]
        sides = (overlay.drawn(scheduler, shape, [pair[k] for pair in edges]) for k in (0, 1))
        bands += zip(*sides, strict=True)
        if analysis and _available(scheduler, [analysis]):
            others += overlay.drawn(
                scheduler, shape, errorbars.other_outlines(scheduler, analysis, shape)
            )
    return [replace(shown[0], bands=() if others else bands, samples=others), *shown[1:]]


def _with_data(
    scheduler: Scheduler, name: str, before: list[str], loops: list[Array]
) -> list[Picture]:
    graph = scheduler.graph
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
    """Each final cost with its fits, any scan, exhibits that feed only measures, and analyses."""
    graph, shown = scheduler.graph, list[Panel]()
    for cost in final_costs(graph):
        before = graph.upstream([cost])
        solvers = [name for name in graph.optimizers() if name in fits]
        own = [fits[name] for name in solvers if graph[name].inputs["cost"][0] in before]
        sampler = next(reversed(estimates.uncertainties(scheduler)), None)
        shown += [*_of_model(scheduler, cost, sampler), *(convergence(fit.history) for fit in own)]
    scans = giving(graph, Scan, graph.upstream(final_costs(graph), gradient_sources))
    analyses = [name for name in graph.solvers() if name not in graph.optimizers()]
    measures = giving(graph, float, graph.nodes)
    exhibits = giving(graph, Exhibit, graph.remove(*analyses, *measures).ends())
    for name in dict.fromkeys([*scans, *exhibits]):
        shown += of_node(scheduler, name)
    for name in analyses:
        shown += _analysed(scheduler, name, scheduler.value(name), is_brief=True)
    return shown


def _available(scheduler: Scheduler, names: Iterable[str]) -> list[Any]:
    values = []
    for name in names:
        try:
            values.append(scheduler.value(name))
        except BieError:
            continue
    return values
