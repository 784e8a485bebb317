"""How each node stands, for the canvas and the inspector. Prepared off the GUI thread."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from PySide6.QtGui import QImage

from bie.core.array_settings import Numbers
from bie.core.errors import NodeError
from bie.core.image import Image
from bie.core.model import Fit
from bie.core.node import Solver
from bie.core.values import summary
from bie.graph.scheduler import NotReady, Scheduler
from bie.gui.theme import Tone
from bie.gui.thumbnails import thumbnail
from bie.results import estimates, findings

Mood = Literal["done", "idle", "stale", "running", "waiting", "error"]
_TONES: dict[Mood, Tone] = {"done": "good", "idle": "dim", "error": "error"}


@dataclass(frozen=True)
class State:
    mood: Mood
    text: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    """As they were used. A fitted number has its standard deviation, once that is known."""
    fitted: frozenset[str] = frozenset()
    thumbnail: QImage | None = None
    length: str = ""
    """The unit of the graph's lengths, if it has a name."""

    @property
    def tone(self) -> Tone:
        return _TONES.get(self.mood, "waiting")


def states(scheduler: Scheduler, viewed: str | None, running: str | None) -> dict[str, State]:
    """`running` names the solver that is at work."""
    wanted = {*findings.in_use(scheduler.graph), viewed}
    found = {
        name: _state(scheduler, name) if name in wanted else State("idle", "unused")
        for name in scheduler.graph.nodes
    }
    computed = (name for name, state in found.items() if state.mood == "done")
    images = findings.giving(scheduler.graph, Image, scheduler.graph.upstream(computed))
    if length := next((scheduler.value(name).grid.unit for name in reversed(images)), ""):
        found = {name: replace(state, length=length) for name, state in found.items()}
    return found | ({running: State("running", "running…")} if running else {})


def _state(scheduler: Scheduler, name: str) -> State:
    entry = scheduler.graph[name]
    try:
        value, settings = scheduler.computed(name)
    except NodeError as error:
        if error.node != name:
            return State("idle", f"waits for {error.node}")
        if not isinstance(error, NotReady):
            return State("error", error.reason)
        if issubclass(entry.kind, Solver) and entry.outcome and entry.inputs:
            return State("stale", "Stale: the graph has changed since it ran.")
        return State("waiting", error.reason)
    if isinstance(value, Fit):
        return State("done" if value.converged else "waiting", value.stop_reason, settings)
    fitted = scheduler.fitted(name)
    settings = {**settings, **{key: _with_errors(scheduler, name, key) for key in fitted}}
    text = summary(findings.with_error(scheduler, name))
    return State("done", text, settings, fitted, thumbnail(value))


def _with_errors(scheduler: Scheduler, name: str, key: str) -> Any:
    """A short list of numbers becomes text, with an error bar on each."""
    value = findings.with_error(scheduler, name, key)
    if isinstance(value, Numbers) and value.data.size <= 4:
        found = (
            estimates.estimate(scheduler, name, key, index) for index in range(value.data.size)
        )
        return ", ".join(map(summary, map(estimates.attached, value.data.ravel().tolist(), found)))
    return value
