"""The open graph: its history, its file, and what is being viewed and computed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

import bie
from bie.core.errors import BieError
from bie.core.model import Ref, Step
from bie.core.node import Node
from bie.graph.bypass import in_effect, stand_in
from bie.graph.document import Graph, Position, free_name
from bie.graph.editing import with_results
from bie.graph.history import History
from bie.graph.layout import laid_out
from bie.graph.solving import Solution
from bie.gui import opening, verdict
from bie.gui.report import Report
from bie.gui.states import State
from bie.gui.worker import Worker

Edit = Callable[[Graph], Graph]


@dataclass
class _Running:
    history: History
    graph: Graph
    is_paused: bool
    has_stepped: bool = False
    is_stopped: bool = False
    is_followed: bool = False
    """Whether the graph that has been opened since is to run next."""


class Session(QObject):
    changed = Signal()
    """The graph, the selection, the file or whether a fit is running."""
    replaced = Signal()
    reported = Signal()
    said = Signal(str, bool)
    """A message, and whether it is of something wrong."""

    def __init__(self) -> None:
        super().__init__()
        self.history = History(Graph())
        self.path: Path | None = None
        self.selected: str | None = None
        self.viewed: str | None = None
        self.report = Report(self.graph)
        self._saved: Graph | None = self.graph
        self._is_notice_shown = False
        self._run: _Running | None = None
        self._failures: tuple[Graph | None, dict[str, str]] = None, {}
        self.worker = Worker()
        self.worker.reported.connect(self._take_report)
        self.worker.stepped.connect(self._take_step)
        self.worker.solved.connect(self._take_solution)
        self.worker.failed.connect(self._take_failure)
        self.worker.noticed.connect(self._take_notice)
        self.worker.start()

    @property
    def graph(self) -> Graph:
        return self.history.graph

    @property
    def unsaved(self) -> bool:
        return self.graph is not self._saved

    def at_stake(self) -> Graph | None:
        """What a crash would lose: the graph, with all that any run has found so far."""
        if (run := self._own_run) and run.has_stepped:
            return with_results(self.graph, run.graph, self.report.graph)
        return self.graph if self.unsaved else None

    def state_of(self, name: str) -> State:
        """As last reported, unless the node is bypassed, or is a solver that has just failed."""
        if self.graph[name].bypassed:
            passed = stand_in(self.graph, name)
            return State("idle", f"passes {passed} on" if passed else "bypassed")
        graph, reasons = self._failures
        if graph is self.graph and name in reasons and not self.running:
            return State("error", reasons[name])
        return self.report.states.get(name, State("idle", "…"))

    def close(self) -> None:
        self.worker.shut_down()

    @contextmanager
    def telling(self, success: str) -> Iterator[None]:
        """Says how what is done inside went."""
        try:
            yield
        except BieError as error:
            self.said.emit(str(error), True)
        else:
            self.said.emit(success, False)

    # Editing

    def edit(self, label: str, edit: Edit, merge: bool = False) -> bool:
        """Make one undoable change, or say why not. With `merge`, repeats are one undo step."""
        with self.telling(""):
            self.history.commit(label, edit(self.graph), merge)
            self._refresh()
            return True
        self.changed.emit()
        return False

    def set(self, ref: Ref, value: object) -> bool:
        return self.edit(f"Set {ref}", lambda graph: graph.set(ref, value))

    def add(
        self,
        kind: type[Node],
        position: Position,
        then: Callable[[Graph, str], Graph] = lambda graph, _: graph,
    ) -> None:
        """`then` is given the graph and the new node's name, and is part of the same undo step."""
        name = free_name(kind, self.graph.nodes)
        if self.edit(f"Add {kind.title}", lambda g: then(g.add(name, kind, position), name)):
            self.select(name)

    def rename(self, old: str, new: str) -> None:
        is_selected = self.selected == old
        if self.edit(f"Rename {old}", lambda graph: graph.rename(old, new)) and is_selected:
            self.select(new)

    def select(self, name: str | None) -> None:
        """Selecting a node views it. Selecting nothing leaves the view as it is."""
        self.selected, self.viewed = name, name or self.viewed
        self._refresh()

    def undo(self) -> None:
        self.said.emit(f"Undid: {self.history.undo_label}", False)
        self.history.undo()
        self._refresh()

    def redo(self) -> None:
        self.said.emit(f"Redid: {self.history.redo_label}", False)
        self.history.redo()
        self._refresh()

    # Files

    def open(self, source: str | Path | None) -> None:
        """Open a graph, an example, a data file, or nothing. A failure changes nothing."""
        self.begin(*opening.opened(source))

    def begin(self, graph: Graph, path: Path | None = None, is_saved: bool = True) -> None:
        self.stop()
        self.history, self.path = History(laid_out(graph)), path
        self._saved, self.report = self.graph if is_saved else None, Report(self.graph)
        self.selected, self.viewed = None, opening.main_node(graph)
        self.said.emit("", False)
        self.worker.show_large_data(self.graph, self.viewed)
        self._refresh()
        self.replaced.emit()

    def save(self, path: Path) -> None:
        bie.save(path, self.graph)
        self.path, self._saved = path, self.graph
        self.said.emit(f"Saved {path}", False)
        self.changed.emit()

    # Running

    @property
    def running(self) -> bool:
        return self._run is not None

    @property
    def paused(self) -> bool:
        return self._run is not None and self._run.is_paused

    @property
    def _own_run(self) -> _Running | None:
        """None too while the run of a graph that has been closed is still stopping."""
        return self._run if self._run and self._run.history is self.history else None

    def run(self, paused: bool = False, repeats: bool = False) -> None:
        """Start or go on. If `paused`, halt after one step.

        Results that are up to date stand, unless it `repeats` them.
        """
        if run := self._own_run:
            run.is_paused = paused
            (self.worker.step if paused else self.worker.resume)()
            self.changed.emit()
        elif self._run:
            self._run.is_followed = True
        elif in_effect(self.graph).solvers():
            self._run = _Running(self.history, self.graph, paused)
            self.viewed = opening.main_node(self.graph, self.viewed)
            self.said.emit("Running…", False)
            self._refresh()
            self.worker.solve(self.graph, paused, repeats)
        else:
            self.said.emit("Nothing needs running: this graph has no Optimizer.", False)

    def stop(self) -> None:
        if self._run:
            self._run.is_stopped, self._run.is_followed = True, False
            self.worker.stop_solving()
            self.said.emit("Stopping…", False)

    def _refresh(self) -> None:
        graph = self.graph
        if self.selected not in graph.nodes:
            self.selected = None
        viewed = self.viewed and self.viewed in graph.nodes and stand_in(graph, self.viewed)
        self.worker.show(graph, viewed or None)
        self.changed.emit()

    def _take_report(self, report: Report) -> None:
        if self._run is not self._own_run:
            return
        self.report = report
        if self._is_notice_shown:
            self._is_notice_shown = False
            self.said.emit("", False)
        self.reported.emit()

    def _take_notice(self, message: str) -> None:
        self._is_notice_shown = True
        self.said.emit(message, False)

    def _take_step(self, step: Step) -> None:
        if (run := self._own_run) and not run.is_stopped:
            run.has_stepped, self._is_notice_shown = True, False
            self.said.emit(
                f"{'Paused' if run.is_paused else 'Running'}: {verdict.progress(step)}", False
            )

    def _take_failure(self, message: str) -> None:
        if self._own_run:
            node, _, reason = message.partition(": ")
            if node in self.graph.nodes:
                self._failures, self.selected = (self.graph, {node: reason}), node
            self.said.emit(message, True)
        self._end_run()

    def _take_solution(self, solution: Solution, kept: list[str]) -> None:
        if run := self._own_run:
            is_idle = len(kept) == len(solution.fits)
            now = with_results(
                self.graph, run.graph, run.graph if is_idle else solution.scheduler.graph
            )
            self.history.commit("Fit", now)
            self._failures = now, {} if run.is_stopped else verdict.failures(solution)
            is_wrong = not (run.is_stopped or all(fit.converged for fit in solution.fits.values()))

            def say(text: str) -> None:
                if run.history is self.history:
                    self.said.emit(text, is_wrong)

            # Asked of the worker, since a measure may not have been computed yet.
            self.worker.call(lambda _: verdict.verdict(solution, now, kept), say, say)
        self._end_run()

    def _end_run(self) -> None:
        ended, self._run, self._is_notice_shown = self._run, None, False
        self._refresh()
        if ended and ended.is_followed:
            self.run()
