"""Evaluates graphs that are on show for one frame, as in a drag."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from bie.core.cost import Cost
from bie.core.errors import BieError
from bie.graph.document import Graph
from bie.graph.scheduler import Computed, Scheduler
from bie.gui.sampling import LazyComparison


class PreviewScheduler(Scheduler):
    """For a graph that is on show for one frame, and differs a little from `settled`.

    It keeps nothing in the cache, and first guesses such as levels stay as they were for `settled`
    while the data do: guessing again would take longer than the prediction.
    """

    def __init__(self, graph: Graph, settled: Scheduler) -> None:
        super().__init__(graph, settled.cache)
        self._settled = settled

    def store(self, name: str, computed: Computed) -> None:
        pass

    def _is_untouched(self, name: str) -> bool:
        is_same = self.graph[name] is self._settled.graph.nodes.get(name)
        return is_same and self.origin(name) == self._settled.origin(name)

    def _compute(self, name: str) -> Computed:
        value, settings = super()._compute(name)
        if isinstance(value, Cost):
            value = replace(value, comparisons=tuple(map(LazyComparison.of, value.comparisons)))
        return Computed(value, settings)

    def settings(self, name: str, inputs: Mapping[str, Any]) -> dict[str, Any]:
        if self._is_untouched(name):
            with suppress(BieError):
                held = self._settled.computed(name).settings
                return {key: inputs.get(key, value) for key, value in held.items()}
        return super().settings(name, inputs)
