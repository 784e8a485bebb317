"""The graph upstream of a solver, as a function of what it may vary."""

import math
from collections.abc import Iterator, Sequence

from bie.core.errors import BieError
from bie.core.fields import Number, Shared
from bie.core.image import Grid, Image
from bie.core.model import FULL_SCALE, Ref, Scale, Values, Variable
from bie.core.scan import Scan
from bie.core.view import PARALLEL, Axis, Beam
from bie.graph.document import Graph, gradient_sources
from bie.graph.program import Program
from bie.graph.scheduler import Scheduler
from bie.graph.tape import Tape


class GraphModel:
    """The `Model` that a solver node sees."""

    def __init__(
        self, scheduler: Scheduler, cost: str, refs: Sequence[Ref], kept: Sequence[Ref] = ()
    ) -> None:
        """The fitted values of what is `kept` are a better start than their automatic ones."""
        graph = scheduler.graph
        self.variables = [_variable(scheduler, ref) for ref in refs]
        self._scheduler, self._kept = scheduler, kept
        self.program = Program(scheduler, cost, refs)
        held = [
            (setting.role, key, call.constants[key])
            for call in self.program.calls
            for key, setting in graph[call.name].kind.settings.items()
            if key in call.constants
        ]
        self.held_blurs = [value for role, _, value in held if role == "blur"]
        self.held_levels = {key: value for role, key, value in held if role == "level"}
        names = [call.name for call in self.program.calls]
        arguments = (value for name in names for value in scheduler.arguments(name).values())
        self._geometry = [own for own in arguments if isinstance(own, Axis | Beam | Scan)]
        scheduler.release(names)  # the model has its own values for these

    @property
    def grid(self) -> Grid | None:
        if scan := self.scan:
            return scan.sinogram.grid
        constants = [value for own in self.program.constants(1) for value in own.values()]
        grids = [value.grid for value in constants if isinstance(value, Image)]
        return min(grids, key=lambda grid: grid.pixel, default=None)

    @property
    def magnification(self) -> float | None:
        values = self._geometry
        if not any(isinstance(value, Axis) for value in values):
            return None
        return next((own for own in values if isinstance(own, Beam)), PARALLEL).magnification

    @property
    def scan(self) -> Scan | None:
        return next((own for own in self._geometry if isinstance(own, Scan)), None)

    def first_guesses(self) -> Values:
        graph, arguments = self._scheduler.graph, self._scheduler.arguments
        refs = (v.ref for v in self.variables if v.fitted and v.ref not in self._kept)
        return {ref: graph.setting(ref).automatic(arguments(ref.node)) for ref in refs}

    def at(self, values: Values, scale: Scale = FULL_SCALE) -> Tape:
        return self.program.run(values, scale)


def model_of(scheduler: Scheduler, solver: str) -> GraphModel:
    scheduler.require_wires(solver)
    entry = scheduler.graph[solver]
    (cost,) = entry.inputs["cost"]
    scheduler.computed(cost)
    if not entry.vary:
        raise BieError("Nothing to vary. Wire its right side to control points or a number.")
    refs = [*entry.vary, *_left_to_the_fit(scheduler.graph, cost, solver)]
    return GraphModel(scheduler, cost, refs, refs if "after" in entry.inputs else entry.vary)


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
        next((own.unit for own in fed if isinstance(own, Number) and own.unit), ""),
    )


def _fed_by(graph: Graph, ref: Ref) -> Iterator[Ref]:
    yield ref
    if isinstance(graph.setting(ref), Shared):
        for wire in graph.wires():
            if wire.source == ref.node and wire.port in graph[wire.target].kind.settings:
                yield from _fed_by(graph, Ref(wire.target, wire.port))
