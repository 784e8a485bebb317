"""The one thread that computes. The GUI thread only asks, and draws what comes back."""

import math
import threading
import traceback
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QThread, Signal

from bie.core.errors import BieError
from bie.core.image import Image
from bie.core.model import Step, Values
from bie.graph.document import Graph
from bie.graph.scheduler import Cache, Computed, Scheduler
from bie.graph.solving import Solution, solve, with_fitted
from bie.gui.preview import PreviewScheduler
from bie.gui.report import Look, Report, preview_report, report
from bie.gui.run import Run
from bie.gui.sight import large_data
from bie.numerics.jit import announcing_compilation

T = TypeVar("T")
_CACHE_BYTES = 512 << 20
_CACHED_GRAPHS = 12
"""How many states' values are kept, so that undo is quick and memory levels off."""
_URGENT = "data", "solve"


class _Values(Cache):
    """Besides those that it has room for, it has every value of the graph on show."""

    on_show: Mapping[str, Computed] = {}

    def get(self, key: str, default: Any = None) -> Any:
        return super().get(key) or self.on_show.get(key, default)

    def follow(self, scheduler: Scheduler, shown: Report) -> None:
        done = (name for name, state in shown.states.items() if state.mood == "done")
        self.on_show = {scheduler.key(name): scheduler.computed(name) for name in done}
        self.trim(_CACHED_GRAPHS * len(shown.states))


class Worker(QThread):
    """Of each kind of request, only the latest is served."""

    reported = Signal(Report)
    stepped = Signal(Step)
    solved = Signal(Solution, list)
    """With the solvers whose results were left to stand."""
    failed = Signal(str)
    noticed = Signal(str)
    _answered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setStackSize(16 << 20)  # numba's compiler outgrows the default on macOS
        self._cache = _Values(_CACHE_BYTES)
        self._wake = threading.Condition()
        self._requests: dict[str, Callable[[], None]] = {}
        self._jobs: deque[Callable[[], None]] = deque()
        self._graph, self._look = Graph(), Look()
        self._settled = self._graph, Scheduler(self._graph, self._cache)
        self._last = Report(self._graph)
        self._stopping = False
        self._steps_left = math.inf
        self._answered.connect(self._deliver)

    def _request(self, kind: str, do: Callable[[], None]) -> None:
        with self._wake:
            self._requests[kind] = do
            self._wake.notify()

    def show(self, graph: Graph, viewed: str | None) -> None:
        """Ask for a report."""
        self._graph, self._look = graph, self._look._replace(viewed=viewed)
        if (entry := graph.nodes.get(viewed or "")) and issubclass(entry.kind.output, Image):
            self._look = self._look._replace(backdrop=viewed)
        self._request("show", partial(self._show, graph))

    def show_large_data(self, graph: Graph, viewed: str | None) -> None:
        """Before all else, since the other values may take many seconds."""
        self._request("data", partial(self._show_large_data, graph, viewed))

    def show_gradient(self, is_on: bool) -> None:
        self._look = self._look._replace(with_gradient=is_on)
        self.preview(None)

    def preview(self, graph: Graph | None) -> None:
        """Show what an edit would give; or with None, the graph as it is."""
        if graph is None:
            self.show(self._graph, self._look.viewed)
        else:
            self._request("show", partial(self._preview, graph, {}))

    def recall(self, values: Values) -> None:
        """Show the graph as it was at a step of a fit."""
        self._request("show", partial(self._preview, self._graph, values))

    def ask(
        self,
        job: Callable[[Scheduler], T],
        done: Callable[[T], None],
        failed: Callable[[str], None],
    ) -> None:
        """As `call`, about the graph on show. A later question replaces one that is waiting."""
        self._request(
            "ask", partial(self._answer, lambda: job(self._scheduler(self._graph)), done, failed)
        )

    def call(
        self, job: Callable[[Cache], T], done: Callable[[T], None], failed: Callable[[str], None]
    ) -> None:
        """Run a job here, between the steps of any fit, and answer on the GUI thread."""
        self._jobs.append(partial(self._answer, partial(job, self._cache), done, failed))
        self._request("jobs", self._do_jobs)

    def solve(self, graph: Graph, paused: bool = False, repeats: bool = False) -> None:
        """If `paused`, it halts after one step. If it `repeats`, no result is left to stand."""
        self._stopping, self._steps_left = False, 1 if paused else math.inf
        self._request("solve", partial(self._solve, graph, repeats))

    def step(self) -> None:
        """Halt at the next step."""
        with self._wake:
            self._steps_left = 1 if self._steps_left == math.inf else self._steps_left + 1
            self._wake.notify()

    def resume(self) -> None:
        with self._wake:
            self._steps_left = math.inf
            self._wake.notify()

    def stop_solving(self) -> None:
        self._stopping = True
        self.resume()

    def shut_down(self) -> None:
        self.requestInterruption()
        self.stop_solving()
        self.wait()

    def run(self) -> None:
        with announcing_compilation(self.noticed.emit):
            while True:
                with self._wake:
                    self._wake.wait_for(lambda: self._requests or self.isInterruptionRequested())
                    if self.isInterruptionRequested():
                        return
                    kind = next(own for own in (*_URGENT, *self._requests) if own in self._requests)
                    do = self._requests.pop(kind)
                do()

    def _scheduler(self, graph: Graph) -> Scheduler:
        return self._settled[1] if graph is self._settled[0] else Scheduler(graph, self._cache)

    def _send(self, graph: Graph, make: Callable[[], Report]) -> None:
        try:
            self.reported.emit(make())
        except Exception as error:  # the thread must outlive any fault
            traceback.print_exc()
            self.reported.emit(Report(graph, viewed=self._look.viewed))
            self.noticed.emit(f"Cannot show this: {type(error).__name__}: {error}")

    def _show(self, graph: Graph) -> None:
        def make() -> Report:
            scheduler = Scheduler(graph, self._cache)
            self._settled = graph, scheduler
            self._last = report(graph, scheduler, self._look, None, None)
            self._cache.follow(scheduler, self._last)
            return self._last

        self._send(graph, make)

    def _show_large_data(self, graph: Graph, viewed: str | None) -> None:
        if seen := large_data(Scheduler(graph, self._cache)):
            self.reported.emit(Report(graph, viewed=viewed, sight=seen, is_preview=True))

    def _preview(self, graph: Graph, values: Values) -> None:
        def make() -> Report:
            settled = self._scheduler(self._graph)
            shown = with_fitted(settled, values).graph if values else graph
            return preview_report(self._last, graph, PreviewScheduler(shown, settled), self._look)

        self._send(graph, make)

    def _do_jobs(self) -> None:
        while self._jobs:
            self._jobs.popleft()()

    def _answer(
        self, job: Callable[[], T], done: Callable[[T], None], failed: Callable[[str], None]
    ) -> None:
        try:
            self._answered.emit(partial(done, job()))
        except Exception as error:
            self._answered.emit(partial(failed, _explained(error)))

    def _deliver(self, answer: Any) -> None:
        answer()

    def _solve(self, graph: Graph, repeats: bool) -> None:
        run = Run(graph, self._look, repeats)

        def draw(scheduler: Scheduler, step: Step) -> None:
            with self._wake:
                self._requests.pop("show", None)  # the session asks again when the run ends
            self.stepped.emit(step)
            with run.drawing():
                if run.has_news(look := self._look):
                    self._send(graph, partial(run.report, scheduler, look))

        def watch(scheduler: Scheduler, step: Step) -> bool:
            run.steps.append(step)
            self._do_jobs()
            with self._wake:
                self._steps_left -= 1
            if self._steps_left <= 0:
                self._halt(partial(draw, scheduler, step))
            elif run.is_due(self._look) and not self._stopping:
                draw(scheduler, step)
            return self._stopping

        try:
            scheduler = Scheduler(graph, self._cache)
            solution = solve(scheduler, watch, run.begin, lambda: self._stopping, run.standing)
            self.solved.emit(solution, run.kept)
        except Exception as error:
            self.failed.emit(_explained(error))

    def _halt(self, draw: Callable[[], None]) -> None:
        """Wait for leave to go on, and meanwhile show whichever node the user looks at."""
        draw()
        while True:
            with self._wake:
                self._wake.wait_for(
                    lambda: self._steps_left > 0 or self._jobs or "show" in self._requests
                )
                if self._steps_left > 0:
                    return
            self._do_jobs()
            draw()


def _explained(error: Exception) -> str:
    if not isinstance(error, BieError):
        traceback.print_exception(error)
    return str(error)
