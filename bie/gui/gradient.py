"""The gradient of the cost with respect to any node's output."""

from typing import Any

import numpy as np

from bie.core.cost import Cost
from bie.core.errors import BieError
from bie.core.fields import Param
from bie.core.linear import Linearized, identity
from bie.core.model import Ref
from bie.core.node import Node
from bie.graph.document import gradient_sources
from bie.graph.program import Program
from bie.graph.scheduler import Scheduler
from bie.numerics.arrays import Array
from bie.results import findings


class _Free(Node):
    value = Param(doc="A node's output, as if a solver could vary it.")

    @staticmethod
    def evaluate(value: Any) -> Linearized[Any]:
        return Linearized(value, value=identity)


class _Cut(Scheduler):
    """A graph in which one node is free. All keep their values, so no fitted value lapses."""

    def __init__(self, whole: Scheduler, name: str) -> None:
        super().__init__(whole.graph.changed(name, kind=_Free, inputs={}), whole.cache)
        self._whole, self._name = whole, name

    def arguments(self, name: str) -> dict[str, Any]:
        return {"value": None} if name == self._name else self._whole.arguments(name)


def gradient(scheduler: Scheduler, name: str) -> tuple[str, Array]:
    """The last cost that depends on a node, and its gradient by the node's flattened output."""
    graph, ref = scheduler.graph, Ref(name, "value")
    if not (costs := findings.giving(graph, Cost, graph.downstream([name], gradient_sources))):
        raise BieError(f"No cost has a gradient by {name}: data and starts only guide a fit.")
    tape = Program(_Cut(scheduler, name), costs[-1], [ref]).run({ref: scheduler.value(name)})
    return costs[-1], np.asarray(tape.gradient([ref])[0])
