"""A run as the window follows it: which solver is at work, and when to show it again."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from bie.core.model import Step
from bie.graph.document import Graph
from bie.graph.scheduler import Scheduler
from bie.graph.solving import with_fitted
from bie.gui.report import Look, Progress, Report, report


class Run:
    def __init__(self, graph: Graph) -> None:
        self._optimizers = graph.optimizers()
        self._next_frame = 0.0
        self.begin("")

    def begin(self, solver: str) -> None:
        self._solver, self.steps = solver, list[Step]()
        self._shown: Look | None = None

    @property
    def is_due(self) -> bool:
        return perf_counter() >= self._next_frame

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """Puts off the next frame, so that drawing takes at most a fifth of the time."""
        began = perf_counter()
        yield
        now = perf_counter()
        self._next_frame = now + max(0.04, 4 * (now - began))

    def has_news(self, look: Look) -> bool:
        """An analysis changes no value, so it is shown again only for another node."""
        return self._solver in self._optimizers or look != self._shown

    def report(self, scheduler: Scheduler, look: Look) -> Report:
        self._shown, progress = look, None
        if self._solver in self._optimizers:
            scheduler = with_fitted(scheduler, self.steps[-1].values)
            progress = Progress(self._solver, tuple(self.steps))
        return report(scheduler.graph, scheduler, look, self._solver, progress)
