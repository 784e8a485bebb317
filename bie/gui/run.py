"""A run as the window follows it: which solvers have work to do, and when to show it again."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import perf_counter

from bie.core.errors import BieError
from bie.core.model import Fit, Step
from bie.graph.document import Graph
from bie.graph.scheduler import Scheduler
from bie.graph.solving import study_of, with_fitted
from bie.gui.report import Look, Progress, Report, report

FRAME_SECONDS = 0.2
"""Painting holds Python's lock, so more frames would slow a small fit markedly."""


def _standing(scheduler: Scheduler, solver: str) -> Fit | None:
    """A solver's stored result, unless running it again could add to that."""
    outcome = scheduler.graph[solver].outcome
    with suppress(BieError):
        if outcome and outcome.key == scheduler.key(solver) and (fit := outcome.fit):
            if solver in scheduler.graph.optimizers():
                return fit if fit.converged else None
            # A measure that was added since leaves the key as it was, but has no error bar.
            studied = study_of(scheduler, solver).names.keys()
            return fit if studied <= set(getattr(fit, "names", studied)) else None
    return None


class Run:
    def __init__(self, graph: Graph, look: Look, repeats: bool) -> None:
        """If it `repeats`, solvers run even where their results are up to date."""
        self._optimizers, self._repeats = graph.optimizers(), repeats
        self._next_frame, self._look = perf_counter() + FRAME_SECONDS, look
        self.kept: list[str] = []
        """The solvers whose results were left to stand."""
        self.begin("")

    def begin(self, solver: str) -> None:
        self._solver, self.steps, self._is_shown = solver, list[Step](), False

    def standing(self, scheduler: Scheduler, solver: str) -> Fit | None:
        if fit := None if self._repeats else _standing(scheduler, solver):
            self.kept.append(solver)
        return fit

    def is_due(self, look: Look) -> bool:
        return look != self._look or perf_counter() >= self._next_frame

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """Puts off the next frame, so that drawing takes at most a tenth of the time."""
        began = perf_counter()
        yield
        now = perf_counter()
        self._next_frame = now + max(FRAME_SECONDS, 9 * (now - began))

    def has_news(self, look: Look) -> bool:
        """An analysis changes no value, so it is shown again only for another node."""
        return self._solver in self._optimizers or not self._is_shown or look != self._look

    def report(self, scheduler: Scheduler, look: Look) -> Report:
        self._look, self._is_shown, progress = look, True, None
        if self._solver in self._optimizers:
            scheduler = with_fitted(scheduler, self.steps[-1].values)
            progress = Progress(self._solver, tuple(self.steps))
        return report(scheduler.graph, scheduler, look, self._solver, progress)
