"""`bie check`: whether a graph's wiring, files and gradients are sound, without fitting it."""

from collections.abc import Iterator

from bie.core.errors import BieError
from bie.graph.document import Graph
from bie.graph.model import model_of
from bie.graph.scheduler import Scheduler, blaming
from bie.results import findings
from bie.testing import DerivativeError, check_node


def check(graph: Graph) -> Iterator[str]:
    """Yield a line for each thing found sound. Raise at the first that is not."""
    scheduler = Scheduler(graph)
    graph = scheduler.graph
    names = findings.in_use(graph)
    for name in names:
        scheduler.require_wires(name)
    yield f"wiring: {len(names)} nodes in use, all wired"

    waiting = set(graph.downstream(graph.solvers()))
    for name in names:
        if name not in waiting:
            scheduler.value(name)
    yield f"values: {len(set(names) - waiting)} nodes evaluate, and their files read"

    for name in names:
        if name in graph.optimizers():
            yield _gradients(scheduler, name)


def _gradients(scheduler: Scheduler, optimizer: str) -> str:
    with blaming(optimizer):
        model = model_of(scheduler, optimizer)
        model.at({variable.ref: variable.start for variable in model.variables})
    count = 0
    for call in model.program.calls:
        try:
            count += len(
                check_node(scheduler.graph[call.name].kind, scheduler.arguments(call.name))
            )
        except DerivativeError as error:
            raise BieError(f"{call.name}: {error}") from error
    varied = ", ".join(str(variable.ref) for variable in model.variables)
    return f"gradients: {count} match finite differences; {optimizer} finds {varied}"
