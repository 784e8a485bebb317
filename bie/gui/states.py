"""How each node stands, for the canvas and the inspector. Prepared off the GUI thread."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from bie.core.errors import NodeError
from bie.core.model import Fit
from bie.core.values import summary
from bie.graph.scheduler import NotReady, Scheduler
from bie.results import findings


@dataclass(frozen=True)
class State:
    mood: Literal["done", "idle", "waiting", "error"]
    text: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    fitted: frozenset[str] = frozenset()


def states(scheduler: Scheduler, viewed: str | None, running: str | None) -> dict[str, State]:
    """`running` names the solver that is at work."""
    wanted = {*findings.in_use(scheduler.graph), viewed}
    found = {
        name: _state(scheduler, name) if name in wanted else State("idle", "unused")
        for name in scheduler.graph.nodes
    }
    return found | ({running: State("waiting", "running…")} if running else {})


def _state(scheduler: Scheduler, name: str) -> State:
    try:
        value, settings = scheduler.computed(name)
    except NodeError as error:
        if error.node != name:
            return State("idle", f"waits for {error.node}")
        return State("waiting" if isinstance(error, NotReady) else "error", error.reason)
    if isinstance(value, Fit):
        return State("done" if value.converged else "waiting", value.stop_reason, settings)
    return State("done", summary(value), settings, scheduler.fitted(name))
