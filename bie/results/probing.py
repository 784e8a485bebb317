"""The reliability probe by hand: pulling on a fitted outline."""

from weakref import WeakKeyDictionary

from threadpoolctl import threadpool_limits

from bie import nodes
from bie.core.errors import BieError
from bie.core.model import Fit
from bie.graph.document import Graph, Wire, free_name, gradient_sources
from bie.graph.scheduler import NotReady, Scheduler
from bie.graph.solving import study_of
from bie.inference.uncertainty.probe import Probe, Pull, pull
from bie.numerics.arrays import Array

_latest: WeakKeyDictionary[Graph, tuple[Fit, Probe]] = WeakKeyDictionary()
"""Kept while a drag lasts, since the curvature takes longer than a pull. It goes with its graph."""


def pulled(scheduler: Scheduler, node: str, point: Array, to: Array) -> Pull:
    """The refit with a node's outline pulled from near `point` toward `to`."""
    graph = scheduler.graph
    moving = set(graph.upstream([node], gradient_sources))
    solvers = [n for n in graph.optimizers() if any(r.node in moving for r in graph[n].vary)]
    if not solvers:
        raise BieError(f"No solver varies {node}, so there is no fit to pull on.")
    try:
        fit = scheduler.value(solvers[-1])
    except NotReady as error:
        raise BieError("Run the fit first. Then pull on its outline.") from error
    if graph not in _latest or _latest[graph][0] is not fit:
        name = free_name(nodes.Probe, graph.nodes)
        probed = graph.add(name, nodes.Probe).connect(Wire(solvers[-1], name, "fit"))
        _latest.clear()
        with threadpool_limits(1, "blas"):
            _latest[graph] = fit, Probe(study_of(Scheduler(probed, scheduler.cache), name))
    return pull(_latest[graph][1], node, point, to)
