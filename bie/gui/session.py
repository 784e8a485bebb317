"""The open graph: its history, its file, and what is being viewed and computed."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

import bie
from bie import catalog
from bie.core.errors import BieError
from bie.core.model import Ref, Step
from bie.graph.document import Graph, Position, free_name
from bie.graph.history import History
from bie.graph.layout import laid_out
from bie.graph.solving import Solution
from bie.gui.report import Report
from bie.gui.worker import Worker
from bie.io.scans import SCAN_SUFFIXES, SUFFIXES

Edit = Callable[[Graph], Graph]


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
        self.running = False
        self.report = Report(self.graph)
        self._saved = self.graph
        self._is_notice_shown = False
        self._run_belongs_to: History | None = None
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

    def close(self) -> None:
        self.worker.shut_down()

    def edit(self, label: str, edit: Edit, merge: bool = False) -> bool:
        """Make one undoable change, or say why not. With `merge`, repeats are one undo step."""
        try:
            self.history.commit(label, edit(self.graph), merge)
        except BieError as error:
            self.said.emit(str(error), True)
            self.changed.emit()
            return False
        self.said.emit("", False)
        self._refresh()
        return True

    def preview(self, edit: Edit) -> None:
        """Show what an edit would give, without making it."""
        self.worker.show(edit(self.graph), self.viewed)

    def set(self, ref: Ref, value: object) -> bool:
        return self.edit(f"Set {ref}", lambda graph: graph.set(ref, value))

    def add(self, type_id: str, position: Position) -> None:
        kind = catalog.node_types()[type_id]
        name = free_name(kind, self.graph.nodes)
        self.edit(f"Add {kind.title}", lambda graph: graph.add(name, kind, position))
        self.select(name)

    def rename(self, old: str, new: str) -> None:
        if self.edit(f"Rename {old}", lambda graph: graph.rename(old, new)):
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

    def open(self, source: str | Path | None) -> None:
        """Open a graph, an example, an image, or nothing. A failure changes nothing."""
        if source is None:
            graph = Graph()
        elif Path(source).suffix.lower() in SUFFIXES:
            if not Path(source).is_file():
                raise BieError(f"Cannot read {source}: there is no such file.")
            template = "tomography" if Path(source).suffix.lower() in SCAN_SUFFIXES else "segment"
            graph = bie.load(catalog.examples()[template], {"data.file": source})
        else:
            graph = bie.load(source)
        self.stop()
        self.history = History(laid_out(graph))
        path = Path(source or "").resolve()
        is_own = path.is_file() and path.suffix.lower() not in SUFFIXES
        self.path = path if is_own and path not in catalog.examples().values() else None
        self._saved, self.report = self.graph, Report(self.graph)
        self.selected, self.viewed = None, next(reversed(graph.solvers()), None)
        self.said.emit("", False)
        self._refresh()
        self.replaced.emit()

    def save(self, path: Path) -> None:
        bie.save(path, self.graph)
        self.path, self._saved = path, self.graph
        self.said.emit(f"Saved {path}", False)
        self.changed.emit()

    def run(self) -> None:
        if self.running:
            return
        if not (solvers := self.graph.solvers()):
            self.said.emit("There is nothing to run. Add an Optimizer and wire a cost to it.", True)
            return
        self.running, self.viewed, self._run_belongs_to = True, solvers[-1], self.history
        self.said.emit("Running…", False)
        self._refresh()
        self.worker.solve(self.graph)

    def stop(self) -> None:
        self.worker.stop_solving()

    def _refresh(self) -> None:
        if self.selected not in self.graph.nodes:
            self.selected = None
        self.worker.show(self.graph, self.viewed)
        self.changed.emit()

    def _take_report(self, report: Report) -> None:
        self.report = report
        if self._is_notice_shown:
            self._is_notice_shown = False
            self.said.emit("", False)
        self.reported.emit()

    def _take_notice(self, message: str) -> None:
        self._is_notice_shown = True
        self.said.emit(message, False)

    def _take_step(self, step: Step) -> None:
        chi2 = "" if step.reduced_chi2 is None else f", χ² per pixel {step.reduced_chi2:.4g}"
        self.said.emit(f"Running: {step.scale}{chi2}", False)

    def _take_failure(self, message: str) -> None:
        self.running = self._is_notice_shown = False
        self.said.emit(message, True)
        self._refresh()

    def _take_solution(self, before: Graph, outcome: Solution) -> None:
        self.running = self._is_notice_shown = False
        if self._run_belongs_to is self.history:
            self.history.commit("Fit", _with_fit(self.graph, before, outcome.scheduler.graph))
            fit = list(outcome.fits.values())[-1]
            self.said.emit(fit.stop_reason, not fit.converged)
        self._refresh()


def _with_fit(now: Graph, before: Graph, after: Graph) -> Graph:
    """`now` with the values fitted between `before` and `after`. Edits made meanwhile stand."""
    old_names = {entry.identity: name for name, entry in before.nodes.items()}
    for name, entry in now.nodes.items():
        if (old_name := old_names.get(entry.identity)) is None:
            continue
        was, solved = before[old_name], after[old_name]
        if solved.fitted is not was.fitted:
            untouched = {
                key: fitted
                for key, fitted in solved.fitted.items()
                if entry.settings.get(key) is was.settings.get(key)
            }
            now = now.changed(name, fitted={**entry.fitted, **untouched})
    return now
