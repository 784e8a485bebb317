"""Runs a graph's solvers and writes what they find into the graph."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

from threadpoolctl import threadpool_limits

from bie.core.errors import BieError
from bie.core.fields import Shared
from bie.core.image import Grid, Image
from bie.core.model import FULL_SCALE, Fit, Ref, Scale, Step, Values, Variable
from bie.core.node import Solver
from bie.core.scan import Scan
from bie.core.view import PARALLEL, Axis, Beam
from bie.graph.document import Fitted, Graph, gradient_sources
from bie.graph.program import Program
from bie.graph.scheduler import Computed, Scheduler, blaming
from bie.graph.tape import Tape

Watcher = Callable[[Scheduler, Step], bool]
"""Called at every step with the graph as the solver found it. Returns True to stop."""


class GraphModel:
    """The `Model` that a solver node sees."""

    def __init__(self, scheduler: Scheduler, solver: str) -> None:
        scheduler.require_wires(solver)
        graph = scheduler.graph
        (cost,) = graph[solver].inputs["cost"]
        scheduler.computed(cost)
        if not graph[solver].vary:
            raise BieError("Nothing to vary. Wire its right side to control points or a number.")
        refs = [*graph[solver].vary, *_left_to_the_fit(graph, cost, solver)]
        self.variables = [_variable(scheduler, ref) for ref in refs]
        self._scheduler = scheduler
        is_later_stage = "after" in graph[solver].inputs
        self._kept = refs if is_later_stage else graph[solver].vary
        self.program = Program(scheduler, cost, refs)
        self.held_blurs = [
            call.constants[key]
            for call in self.program.calls
            for key, setting in graph[call.name].kind.settings.items()
            if setting.role == "blur" and key in call.constants
        ]

    @property
    def grid(self) -> Grid | None:
        if scan := self.scan:
            return scan.sinogram.grid
        constants = [value for own in self.program.constants(1) for value in own.values()]
        grids = [value.grid for value in constants if isinstance(value, Image)]
        return min(grids, key=lambda grid: grid.pixel, default=None)

    @property
    def magnification(self) -> float | None:
        values = self._arguments
        if not any(isinstance(value, Axis) for value in values):
            return None
        return next((own for own in values if isinstance(own, Beam)), PARALLEL).magnification

    @property
    def scan(self) -> Scan | None:
        return next((own for own in self._arguments if isinstance(own, Scan)), None)

    @cached_property
    def _arguments(self) -> list[Any]:
        calls = self.program.calls
        return [v for call in calls for v in self._scheduler.arguments(call.name).values()]

    def first_guesses(self) -> Values:
        graph, arguments = self._scheduler.graph, self._scheduler.arguments
        refs = (v.ref for v in self.variables if v.fitted and v.ref not in self._kept)
        return {ref: graph.setting(ref).automatic(arguments(ref.node)) for ref in refs}

    def at(self, values: Values, scale: Scale = FULL_SCALE) -> Tape:
        return self.program.run(values, scale)


def _left_to_the_fit(graph: Graph, cost: str, solver: str) -> list[Ref]:
    """The automatic settings that a fit finds though no solver lists them."""
    before = graph.upstream([cost], gradient_sources)
    roles = {
        Ref(name, key): setting.role
        for name in before
        for key, setting in graph[name].kind.settings.items()
        if key not in graph[name].settings
        and key not in graph[name].inputs
        and Ref(name, key) not in graph.varied
    }
    fields = [ref for ref, role in roles.items() if role in ("field", "density")]
    densities = [ref for ref in fields if roles[ref] == "density"]
    moving = graph.downstream((r.node for r in (*graph[solver].vary, *densities)), gradient_sources)
    roles = {ref: role for ref, role in roles.items() if ref.node in moving or ref in fields}
    # Where the user has given every weight, the balance of data and priors is theirs.
    found = [
        "level",
        "field",
        "density",
        "blur",
        "weight",
        *["misfit"] * ("weight" in roles.values()),
    ]
    return [ref for ref, role in roles.items() if role in found]


def _variable(scheduler: Scheduler, ref: Ref) -> Variable:
    graph, settings = scheduler.graph, scheduler.computed(ref.node).settings
    # A number keeps within the limits, and takes the role, of every setting that it feeds.
    fed = [graph.setting(own) for own in _fed_by(graph, ref)]
    lower, upper = (settings.get(key) if fed[0].bounded else None for key in ("lower", "upper"))
    return Variable(
        ref,
        settings[ref.setting],
        next((setting.role for setting in fed if setting.role != "plain"), "plain"),
        max(-math.inf if lower is None else lower, *(setting.min for setting in fed)),
        min(math.inf if upper is None else upper, *(setting.max for setting in fed)),
        settings.get("count"),
        ref.setting in scheduler.fitted(ref.node),
    )


def _fed_by(graph: Graph, ref: Ref) -> Iterator[Ref]:
    yield ref
    if isinstance(graph.setting(ref), Shared):
        for wire in graph.wires():
            if wire.source == ref.node and wire.port in graph[wire.target].kind.settings:
                yield from _fed_by(graph, Ref(wire.target, wire.port))


def with_fitted(scheduler: Scheduler, values: Values) -> Scheduler:
    """A scheduler for the same graph with `values` standing as fitted."""

    def is_new(ref: Ref) -> bool:
        if ref.setting not in scheduler.fitted(ref.node):
            return True
        fingerprint = scheduler.graph.setting(ref).fingerprint
        return fingerprint(values[ref]) != fingerprint(scheduler.given(ref.node)[ref.setting])

    nodes = {ref.node for ref in values if is_new(ref)}
    # In order, since a fitted node may guide a later one.
    for name in scheduler.graph.upstream(nodes):
        if name in nodes:
            origin = scheduler.origin(name)
            new = {key: Fitted(v, origin) for (node, key), v in values.items() if node == name}
            fitted = {**scheduler.graph[name].fitted, **new}
            scheduler = Scheduler(scheduler.graph.changed(name, fitted=fitted), scheduler.cache)
    return scheduler


@dataclass(frozen=True)
class Solution:
    scheduler: Scheduler
    """For the graph with its fitted values."""
    fits: dict[str, Fit]


def solve(scheduler: Scheduler, watch: Watcher = lambda *_: False) -> Solution:
    """Run every solver, each from where those before it ended."""
    fits: dict[str, Fit] = {}
    stopped = False
    for name in scheduler.graph.solvers():
        # The matrices are small, and BLAS's threads slow them down.
        with blaming(name), threadpool_limits(1, "blas"):
            fits[name], stopped = _run(scheduler, name, watch)
        scheduler = with_fitted(scheduler, fits[name].last.values)
        for done, fit in fits.items():
            scheduler.store(done, Computed(fit, scheduler.settings(done, {})))
        if stopped:
            break
    return Solution(scheduler, fits)


def _run(scheduler: Scheduler, name: str, watch: Watcher) -> tuple[Fit, bool]:
    kind = cast(type[Solver], scheduler.graph[name].kind)
    model = GraphModel(scheduler, name)
    began = time.perf_counter()
    steps = kind.solve(model, **scheduler.settings(name, {}))
    history: list[Step] = []
    stopped = False
    try:
        while not stopped:
            history.append(next(steps))
            stopped = watch(scheduler, history[-1])
        fit: Any = Fit(history[-1], False, "Stopped before it had converged. Run again to go on.")
    except StopIteration as finished:
        fit = finished.value
    return replace(fit, history=tuple(history), seconds=time.perf_counter() - began), stopped
