"""The one thread that computes. The GUI thread only asks, and draws what comes back."""

import threading
import time
import traceback

from PySide6.QtCore import QThread, Signal

from bie.core.errors import BieError
from bie.core.model import Step
from bie.graph.document import Graph
from bie.graph.scheduler import Cache, Scheduler
from bie.graph.solving import Solution, solve, with_fitted
from bie.gui.report import Report, report
from bie.numerics.jit import announcing_compilation


class Worker(QThread):
    reported = Signal(Report)
    stepped = Signal(Step)
    solved = Signal(Graph, Solution)
    """The graph that was run, and what came of it."""
    failed = Signal(str)
    noticed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setStackSize(16 << 20)  # numba's compiler outgrows the default on macOS
        self._cache = Cache(512 << 20)
        self._wake = threading.Condition()
        self._to_show: Graph | None = None
        self._to_solve: Graph | None = None
        self._viewed: str | None = None
        self._stopping = False

    def show(self, graph: Graph, viewed: str | None) -> None:
        """Ask for a report. It replaces any request that has not been started."""
        with self._wake:
            self._to_show, self._viewed = graph, viewed
            self._wake.notify()

    def solve(self, graph: Graph) -> None:
        with self._wake:
            self._to_solve, self._stopping = graph, False
            self._wake.notify()

    def stop_solving(self) -> None:
        self._stopping = True

    def shut_down(self) -> None:
        with self._wake:
            self.requestInterruption()
            self._stopping = True
            self._wake.notify()
        self.wait()

    def run(self) -> None:
        with announcing_compilation(self.noticed.emit):
            while True:
                with self._wake:
                    self._wake.wait_for(
                        lambda: self._to_show or self._to_solve or self.isInterruptionRequested()
                    )
                    to_show, to_solve, viewed = self._to_show, self._to_solve, self._viewed
                    self._to_show = self._to_solve = None
                if self.isInterruptionRequested():
                    return
                if to_solve:
                    self._solve(to_solve)
                elif to_show:
                    self._report(Scheduler(to_show, self._cache), viewed, [])

    def _report(self, scheduler: Scheduler, viewed: str | None, running: list[Step]) -> None:
        try:
            self.reported.emit(report(scheduler, viewed, running))
        except Exception as error:  # the thread must outlive any fault
            traceback.print_exc()
            self.reported.emit(Report(scheduler.graph))
            self.noticed.emit(f"Cannot show this: {type(error).__name__}: {error}")

    def _solve(self, graph: Graph) -> None:
        steps: list[Step] = []
        next_frame = 0.0

        def watch(scheduler: Scheduler, step: Step) -> bool:
            nonlocal next_frame
            steps.append(step)
            if (began := time.perf_counter()) >= next_frame and not self._stopping:
                self.stepped.emit(step)
                self._report(with_fitted(scheduler, step.values), self._viewed, steps)
                # Drawing takes at most a fifth of the time.
                now = time.perf_counter()
                next_frame = now + max(0.04, 4 * (now - began))
            return self._stopping

        try:
            self.solved.emit(graph, solve(Scheduler(graph, self._cache), watch))
        except Exception as error:
            if not isinstance(error, BieError):
                traceback.print_exc()
            self.failed.emit(str(error))
