"""Opening and saving graphs, and never discarding one unasked."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from bie import catalog, templates
from bie.core.errors import BieError
from bie.core.fields import File
from bie.core.files import Inputs
from bie.core.model import Ref
from bie.graph import attachments
from bie.gui import chrome, opening
from bie.gui.offer import Offer
from bie.gui.preferences import Preferences
from bie.gui.session import Session

if TYPE_CHECKING:
    from bie.gui.batch_dialog import BatchDialog

Button = QMessageBox.StandardButton


class Files(QObject):
    def __init__(self, window: QWidget, session: Session, preferences: Preferences) -> None:
        super().__init__(window)
        self.window, self.session, self.preferences = window, session, preferences
        self.batches: list[BatchDialog] = []

    @property
    def namesake(self) -> Path:
        """The graph's file or else its data's: where dialogs start, and what they suggest."""
        known = self.session.path, *attachments.paths(self.session.graph).values()
        last = [path.with_name("graph") for path in self.preferences.recent[:1]]
        return next(path for path in (*known, *last, Path.cwd() / "graph") if path)

    def new(self) -> None:
        self._replace(lambda: self.session.open(None))

    def open_example(self, name: str) -> None:
        self._replace(lambda: self.session.open(catalog.examples()[name]))

    def choose_and_open(self) -> None:
        kinds = f"Graphs and data (*.bie {templates.patterns()});;Graphs (*.bie);;All files (*)"
        if path := chrome.open_name(self.window, "Open", kinds, self.namesake.parent):
            self.open(path)

    def open(self, source: str | Path, node: str = "") -> None:
        """A graph, or data. Data dropped on a node that reads a file go to that node."""
        path, graph = Path(source).resolve(), self.session.graph
        settings = graph[node].kind.settings if node in graph.nodes else {}
        takers = [key for key, own in settings.items() if isinstance(own, File)]
        if path.suffix.lower() in (".bie", ".json"):
            if self._replace(lambda: self.session.open(path)):
                self.preferences.remember(path)
        elif takers:
            self.session.set(Ref(node, takers[0]), path)
        elif self.attempt(lambda: opening.require_file(path)):
            self.session.said.emit(f"Reading {path.name}…", False)
            offer = partial(self._offer, path)
            self.session.worker.call(lambda _: templates.suited(path), offer, self.complain)

    def _offer(self, path: Path, names: list[str]) -> None:
        self.session.said.emit("", False)
        if not names:
            advice = "Unzip it, and open the graph inside." if path.suffix == ".zip" else ""
            known = f"It opens graphs (*.bie) and {templates.patterns().replace('*', '')}."
            self.complain(f"BIE cannot open {path.name}. {advice or known}")
            return
        offer = Offer(self.window, self.session, path, names)
        if offer.exec():
            self.preferences.remember(path)
            if offer.edit:
                offer.edit()
            elif self._replace(lambda: self.session.begin(offer.graph)) and offer.runs.isChecked():
                self.session.run()
        offer.deleteLater()

    def _replace(self, do: Callable[[], None]) -> bool:
        return self.may_discard() and self.attempt(do)

    def save(self) -> bool:
        return self._save(self.session.path) if self.session.path else self.save_as()

    def save_as(self) -> bool:
        suggested = str(self.namesake.with_suffix(".bie"))
        path = chrome.save_name(self.window, "Save As", "Graphs (*.bie)", suggested)
        return path is not None and self._save(path)

    def _save(self, path: Path) -> bool:
        def save() -> None:
            Inputs(attachments.paths(self.session.graph).values()).protect([path])
            self.session.save(path)
            self.preferences.remember(path)

        return self.attempt(save)

    def run_batch(self) -> None:
        from bie.gui.batch_dialog import BatchDialog  # slow to import

        dialog = BatchDialog(self.session.graph, self.namesake.parent, self.window)
        dialog.opened.connect(self.open, Qt.ConnectionType.QueuedConnection)
        self.batches.append(dialog)
        dialog.show()

    def relink(self) -> None:
        for lost in attachments.missing(self.session.graph)[:1]:
            kinds = f"{lost.suffix or 'All'} files (*{lost.suffix});;All files (*)"
            folder = self.namesake.parent
            if found := chrome.open_name(self.window, f"Locate {lost.name}", kinds, folder):
                self.session.edit("Relink", partial(attachments.relinked, lost=lost, found=found))

    def attempt(self, do: Callable[[], None]) -> bool:
        try:
            do()
        except BieError as error:
            self.complain(str(error))
            return False
        return True

    def complain(self, message: str) -> None:
        self.session.said.emit(message, True)
        chrome.ask(self.window, message, Button.Ok)

    def may_quit(self) -> bool:
        busy = [dialog for dialog in self.batches if dialog.is_running]
        question, buttons = "A batch is running. Stop it?", Button.Yes | Button.Cancel
        if busy and chrome.ask(self.window, question, buttons) != Button.Yes:
            return False
        if not self.may_discard():
            return False
        for dialog in self.batches:
            dialog.stop()
            dialog.close()
        return True

    def may_discard(self) -> bool:
        chrome.finish_typing()
        if self.session.running:
            question = "A fit is running. Abandon it? To keep what it has found, press Stop first."
            if chrome.ask(self.window, question, Button.Discard | Button.Cancel) != Button.Discard:
                return False
        if not self.session.unsaved:
            return True
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = chrome.ask(self.window, "Save the changes to this graph?", buttons)
        return self.save() if answer == Button.Save else answer == Button.Discard
