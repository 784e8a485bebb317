"""Adds an analysis to a graph, wired to its last fit."""

from bie import catalog
from bie.core.errors import BieError, unknown
from bie.core.node import Analysis, Node
from bie.core.values import Quantity
from bie.graph.document import Graph, Wire, free_name
from bie.results import findings


def kinds() -> dict[str, type[Node]]:
    """By the last part of their ids, such as "mcmc"."""
    known = catalog.node_types().items()
    return {id.rpartition(".")[2]: kind for id, kind in known if issubclass(kind, Analysis)}


def appended(graph: Graph, wanted: str) -> Graph:
    """It is asked what the graph's other analyses are, or else about the first measure."""
    if (kind := kinds().get(wanted.lower())) is None:
        raise unknown("analysis", wanted, kinds())
    if not (optimizers := graph.optimizers()):
        raise BieError(f"The graph has no solver, so there is no fit for {wanted} to study.")
    name = free_name(kind, graph.nodes)
    asked = [own for solver in graph.solvers() for own in graph[solver].inputs.get("quantity", ())]
    asked += findings.giving(graph, Quantity, findings.model(graph))
    graph = graph.add(name, kind).connect(Wire(optimizers[-1], name, "fit"))
    is_asking = asked and "quantity" in kind.ports
    return graph.connect(Wire(asked[0], name, "quantity")) if is_asking else graph
