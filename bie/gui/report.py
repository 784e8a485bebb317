"""Everything that the window shows of a graph's values, prepared off the GUI thread."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bie.core.errors import BieError
from bie.core.model import Fit, Step
from bie.graph.document import Graph
from bie.graph.scheduler import Scheduler
from bie.gui.sight import Sight, editable, sight
from bie.gui.states import State, states
from bie.results import findings


class Look(NamedTuple):
    """What the user is looking at."""

    viewed: str | None = None
    backdrop: str | None = None
    with_gradient: bool = False


class Progress(NamedTuple):
    solver: str = ""
    steps: Sequence[Step] = ()


@dataclass(frozen=True)
class Report:
    graph: Graph
    states: Mapping[str, State] = field(default_factory=dict)
    viewed: str | None = None
    sight: Sight = field(default_factory=Sight)
    quantities: Mapping[str, float] = field(default_factory=dict)
    progress: Progress = field(default_factory=Progress)
    """Of the viewed optimizer, or else the last."""
    fits: Mapping[str, Fit | None] = field(default_factory=dict)
    """For each solver, its result if it has one for this graph."""
    is_preview: bool = False
    """A frame of a drag, or of a fit's history. Only its sight is new, and that has no figures."""


def _sight(scheduler: Scheduler, look: Look) -> Sight:
    if look.viewed is None or look.viewed not in scheduler.graph.nodes:
        return Sight()
    return sight(scheduler, look.viewed, look.backdrop, look.with_gradient)


def preview_report(last: Report, graph: Graph, scheduler: Scheduler, look: Look) -> Report:
    return replace(last, graph=graph, sight=_sight(scheduler, look), is_preview=True)


def report(
    graph: Graph, scheduler: Scheduler, look: Look, running: str | None, live: Progress | None
) -> Report:
    seen, fits, quantities = _sight(scheduler, look), dict[str, Fit | None](), {}
    for picture in seen.pictures:
        _ = picture.levels  # found here, and kept, so that the GUI thread need not
    for name in scheduler.graph.solvers():
        fits[name] = None
        with suppress(BieError):
            fits[name] = scheduler.value(name)
    if not running:
        seen = editable(scheduler, look.viewed or "", seen)
        with suppress(BieError):
            quantities = findings.quantities(findings.finished(scheduler))
    histories = {name: fit.history for name, fit in fits.items() if fit and fit.history}
    solver = look.viewed if look.viewed in histories else next(reversed(histories), None)
    progress = live or (Progress(solver, histories[solver]) if solver else Progress())
    viewed = look.viewed if look.viewed in graph.nodes else None
    standing = states(scheduler, viewed, running)
    return Report(graph, standing, viewed, seen, quantities, progress, fits)
