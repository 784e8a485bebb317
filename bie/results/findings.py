"""Which of a graph's values are its findings. The rules hold for any graph, template or not."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from bie.core.array_settings import OutlineNumbers
from bie.core.cost import Comparison, Cost
from bie.core.curves import Curves
from bie.core.display import Exhibit
from bie.core.errors import NodeError
from bie.core.fields import Param, Shared
from bie.core.model import Fit
from bie.core.values import Quantity
from bie.graph.document import Graph, gradient_sources, live_sources, own_sources
from bie.graph.placeholder import Placeholder
from bie.graph.scheduler import NotReady, Scheduler
from bie.numerics.arrays import Array
from bie.results import estimates


def giving(graph: Graph, kind: type, among: Iterable[str]) -> list[str]:
    return [name for name in among if issubclass(graph[name].kind.output, kind)]


def last_fit(graph: Graph, fits: Mapping[str, Fit]) -> Fit | None:
    return next((fits[name] for name in graph.optimizers()[::-1] if name in fits), None)


def in_use(graph: Graph) -> list[str]:
    """Every node but those on a branch that a setting has replaced."""
    return graph.upstream(graph.ends())


def last_of(graph: Graph, names: list[str]) -> list[str]:
    """Those of `names` that feed none of the others."""
    feeding = {source for name in names for source in live_sources(graph[name])}
    return [name for name in names if name not in feeding]


def model(graph: Graph) -> list[str]:
    """The nodes that follow from what is varied; if nothing is, all but starts and simulations."""
    if graph.varied:
        return graph.downstream((ref.node for ref in graph.varied), gradient_sources)
    return graph.upstream(graph.ends(), gradient_sources)


def unfinished(scheduler: Scheduler) -> dict[str, str]:
    """Nodes beside a fit that lack a wire, a plug-in or a run, each with the reason."""
    graph, reasons = scheduler.graph, {}
    for name in in_use(graph) if graph.solvers() else ():
        try:
            scheduler.value(name)
        except NodeError as error:
            if not (isinstance(error, NotReady) or issubclass(graph[error.node].kind, Placeholder)):
                raise
            reasons[name] = str(error)
    return reasons


def finished(scheduler: Scheduler) -> Scheduler:
    left_out = unfinished(scheduler)
    return Scheduler(scheduler.graph.remove(*left_out), scheduler.cache) if left_out else scheduler


def outline_nodes(graph: Graph) -> list[str]:
    nodes = model(graph)
    if graph.varied and not giving(graph, Curves, nodes):
        nodes = graph.upstream(graph.ends(), gradient_sources)
    return last_of(graph, giving(graph, Curves, nodes))


def outlines(scheduler: Scheduler) -> list[Array]:
    names = outline_nodes(scheduler.graph)
    return [loop for name in names for loop in scheduler.value(name).polygons.loops()]


def with_error(scheduler: Scheduler, name: str, setting: str | None = None) -> Any:
    """A node's value or one of its settings: as a `Quantity` if it has an error bar."""
    value, settings = scheduler.computed(name)
    if setting is None:
        return estimates.attached(
            value, estimates.estimate(scheduler, name) if isinstance(value, float) else None
        )
    return estimates.attached(settings[setting], estimates.estimate(scheduler, name, setting))


def quantities(scheduler: Scheduler) -> dict[str, float]:
    """Measures, what exhibits and analyses report, and fitted numbers; those with errors first."""
    graph = scheduler.graph
    found = {name: with_error(scheduler, name) for name in giving(graph, Quantity, in_use(graph))}
    unsimulated = graph.upstream(graph.ends(), own_sources)
    for name in giving(graph, Exhibit, unsimulated):
        found |= {f"{name}.{k}": number for k, number in scheduler.value(name).quantities().items()}
    for name, uncertainty in estimates.uncertainties(scheduler).items():
        if uncertainty.probability is not None:
            found[f"{name}.probability"] = uncertainty.probability
    length = next((each.data.grid.unit for each in comparisons(scheduler)), "")
    for name in unsimulated:
        found.update(_fitted_numbers(scheduler, name, {"length": length, "degrees": "°"}))
    return dict(sorted(found.items(), key=lambda item: getattr(item[1], "sd", None) is None))


def _fitted_numbers(
    scheduler: Scheduler, name: str, units: Mapping[str, str]
) -> Iterator[tuple[str, float]]:
    """With their labels. A blur counts even if it was given."""
    for key, value in scheduler.computed(name).settings.items():
        setting, is_fitted = scheduler.graph[name].kind.settings[key], key in scheduler.fitted(name)
        if isinstance(setting, Param) and (is_fitted or setting.role == "blur"):
            # A blur and a Parameter are their nodes' one number, so go by the node's name.
            is_sole = setting.role == "blur" or isinstance(setting, Shared)
            number = Quantity(value, units.get(setting.unit, ""))
            error = estimates.estimate(scheduler, name, key)
            yield name if is_sole else f"{name}.{key}", estimates.attached(number, error)
        elif isinstance(value, OutlineNumbers) and is_fitted:
            numbers = value.as_dict()
            for k, id in enumerate(scheduler.arguments(name)["polygons"].layout.ids):
                error = estimates.estimate(scheduler, name, key, value.ids.index(id))
                yield f"{name}.{key}.{k}", estimates.attached(numbers[id], error)


def final_costs(graph: Graph) -> list[str]:
    return last_of(graph, giving(graph, Cost, in_use(graph)))


def comparisons(scheduler: Scheduler) -> list[Comparison]:
    costs = final_costs(scheduler.graph)
    return [own for name in costs for own in scheduler.value(name).comparisons]
