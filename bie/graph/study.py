"""The `Study` that an analysis node sees."""

from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from bie.core.cost import Cost
from bie.core.errors import BieError
from bie.core.fields import Shared
from bie.core.image import Image
from bie.core.model import Fit, Ref, Role, Step, Values
from bie.core.node import Analysis, Node
from bie.graph.document import Graph, gradient_sources, own_sources
from bie.graph.model import GraphModel
from bie.graph.program import Program
from bie.graph.scheduler import Scheduler
from bie.graph.tape import Tape
from bie.numerics.arrays import Array

Refit = Callable[[Scheduler, str], Generator[Step, None, Scheduler]]
"""Runs a solver and those before it."""


def optimizer_of(graph: Graph, solver: str) -> str:
    """The solver itself, or for an analysis the one whose fit it studies."""
    while issubclass(graph[solver].kind, Analysis):
        if "fit" not in graph[solver].inputs:
            raise BieError(f"Wire {solver}'s 'fit' to an Optimizer.")
        (solver,) = graph[solver].inputs["fit"]
    return solver


class GraphStudy(GraphModel):
    def __init__(self, scheduler: Scheduler, solver: str, refit: Refit) -> None:
        graph, self._solver, self._refit = scheduler.graph, solver, refit
        self._optimizer = optimizer_of(graph, solver)
        self.fit: Fit = scheduler.value(self._optimizer)
        self.asked = next(iter(graph[solver].inputs.get("quantity", ())), None)
        (cost,) = graph[self._optimizer].inputs["cost"]
        refs = dict.fromkeys([*_uncertain(scheduler, cost), *graph[solver].vary])
        super().__init__(scheduler, cost, list(refs))
        self._programs: dict[str, Program] = {}
        self._readable: dict[str, bool] = {}

    @cached_property
    def _followers(self) -> list[str]:
        nodes = (v.ref.node for v in self.variables if v.role != "weight")
        graph = self._scheduler.graph
        waiting = set(graph.downstream(graph.solvers()))
        return [name for name in graph.downstream(nodes, gradient_sources) if name not in waiting]

    @cached_property
    def names(self) -> dict[str, str]:
        names = {}
        for name in self._followers:
            with suppress(BieError):  # it reads a file that is missing
                names[self._scheduler.key(name)] = name
        return names

    def following(self, *kinds: type) -> list[str]:
        outputs = {name: self._scheduler.graph[name].kind.output for name in self._followers}
        wanted = (name for name, own in outputs.items() if all(issubclass(own, k) for k in kinds))
        return [name for name in wanted if self._is_readable(name)]

    def _is_readable(self, name: str) -> bool:
        if name not in self._readable:
            self._readable[name] = False
            with suppress(BieError):  # unfinished, or from a plug-in that has no derivative
                self.read(name, {v.ref: v.start for v in self.variables})
                self._readable[name] = True
        return self._readable[name]

    def feeding(self, node: str) -> list[Ref]:
        before = set(self._scheduler.graph.upstream([node], gradient_sources))
        return [v.ref for v in self.variables if v.ref.node in before and v.role != "weight"]

    def read(self, node: str, values: Values) -> Tape:
        if node not in self._programs:
            self._programs[node] = Program(self._scheduler, node, self.feeding(node))
        return self._programs[node].run(values)

    def is_given(self, term: str, role: Role) -> bool:
        entry = self._scheduler.graph[term]
        keys = [key for key, setting in entry.kind.settings.items() if setting.role == role]
        is_varied = any(key in self._scheduler.fitted(term) for key in keys)
        return not is_varied and all(key in entry.settings or key in entry.inputs for key in keys)

    def refitted(self, data: Mapping[str, Array]) -> Generator[Step, None, "GraphStudy"]:
        before = graph = self._scheduler.graph
        for term, pixels in data.items():
            (source,) = before[term].inputs["data"]
            measured = self._scheduler.value(source)
            kind = _constant(term, replace(measured, data=pixels))
            # Starts and noise are found from unmasked copies, so those get the new data too.
            for name in before.upstream([source], own_sources):
                if _is_unmasked(self._scheduler.value(name), measured):
                    graph = graph.changed(name, kind=kind, settings={}, fitted={}, inputs={})
        scheduler = yield from self._refit(Scheduler(graph), self._optimizer)
        return GraphStudy(scheduler, self._solver, self._refit)


def _is_unmasked(value: object, masked: Image) -> bool:
    if not isinstance(value, Image) or value.grid != masked.grid:
        return False
    return bool(((value.data == masked.data) | ~np.isfinite(masked.data)).all())


def _uncertain(scheduler: Scheduler, cost: str) -> list[Ref]:
    """All that was fitted, every Parameter that has a prior, and the priors' weights."""
    graph = scheduler.graph
    before = graph.upstream([cost], gradient_sources)
    with_prior = {
        source
        for entry in (graph[name] for name in before if graph[name].kind.output is Cost)
        for port, sources in entry.inputs.items()
        for source in sources
        if port not in entry.kind.settings
    }
    return [
        Ref(name, key)
        for name in before
        for key, setting in graph[name].kind.settings.items()
        if key not in graph[name].inputs and setting.role != "misfit"
        if key in scheduler.fitted(name)
        or setting.role == "weight"
        or (isinstance(setting, Shared) and name in with_prior)
    ]


def _constant(label: str, image: Image) -> type[Node]:
    class Simulated(Node, id=f"simulated.{label}"):
        output = type(image)
        evaluate = staticmethod(lambda: image)

    return Simulated
