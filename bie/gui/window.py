"""The main window: its panes, menus and file dialogs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QFileDialog,
    QMainWindow,
    QMenu,
    QMessageBox,
    QSizePolicy,
    QWidget,
)

from bie import catalog
from bie.core.errors import BieError
from bie.graph.layout import laid_out
from bie.gui import theme
from bie.gui.canvas import Canvas
from bie.gui.chrome import Pane
from bie.gui.inspector import Inspector
from bie.gui.menus import Menus
from bie.gui.palette import Palette
from bie.gui.panes import panes
from bie.gui.session import Session
from bie.io.scans import SUFFIXES

Key = QKeySequence.StandardKey
Button = QMessageBox.StandardButton


_AREAS = {
    "left": Qt.DockWidgetArea.LeftDockWidgetArea,
    "right": Qt.DockWidgetArea.RightDockWidgetArea,
    "bottom": Qt.DockWidgetArea.BottomDockWidgetArea,
}


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session()
        self.nodes, self.canvas = Palette(), Canvas(session)
        self.inspector = Inspector(session)
        self.inspector.setMinimumWidth(300)
        self.setCentralWidget(self.canvas)
        self.setCorner(Qt.Corner.BottomRightCorner, _AREAS["right"])
        self.panes: dict[str, QWidget] = {}
        docks: dict[str, QDockWidget] = {}
        own = Pane("Nodes", self.nodes, "left"), Pane("Inspector", self.inspector, "right")
        for title, widget, area, behind in (*own, *panes(session)):
            self.panes[title] = widget
            docks[title] = dock = QDockWidget(title, self, objectName=title)
            dock.setWidget(widget)
            self.addDockWidget(_AREAS[area], dock)
            if behind:
                self.tabifyDockWidget(docks[behind], dock)
                docks[behind].raise_()
        self.resizeDocks([docks["View"]], [380], Qt.Orientation.Vertical)
        self.resizeDocks([docks["Nodes"]], [180], Qt.Orientation.Horizontal)
        self.viewer = self.panes["View"]
        self.message = theme.plain_label()
        self._add_actions()
        self.setMinimumSize(900, 560)
        self.resize(self.screen().availableSize().boundedTo(QSize(1500, 920)))
        self.nodes.chosen.connect(self.canvas.add_in_view)
        # Queued, so that the program that the file came from is not kept waiting by a dialog.
        self.canvas.file_dropped.connect(self.open, Qt.ConnectionType.QueuedConnection)
        session.changed.connect(self._refresh)
        session.said.connect(self.say)
        self.canvas.setFocus()
        self._refresh()

    def _add_actions(self) -> None:
        session, menus = self.session, Menus(self)
        file, edit, view, fit = (menus[name] for name in ("File", "Edit", "View", "Fit"))
        self._action(file, "&New", lambda: self.open(None), Key.New)
        open_ = self._action(file, "&Open…", self.choose_and_open, Key.Open)
        examples = file.addMenu("&Examples")
        for name, path in catalog.examples().items():
            self._action(examples, name, partial(self.open, path))
        save = self._action(file, "&Save", self.save, Key.Save)
        self._action(file, "Save &As…", self.save_as, "Ctrl+Shift+S")
        file.addSeparator()
        self._action(file, "&Quit", self.close, "Ctrl+Q")
        self.undo = self._action(edit, "&Undo", session.undo, Key.Undo)
        self.redo = self._action(edit, "&Redo", session.redo, "Ctrl+Shift+Z", "Ctrl+Y")
        self._action(edit, "&Delete Nodes\tDel", self.canvas.delete_selected)
        self._action(edit, "&Arrange Nodes", self._arrange, "Ctrl+L")
        self._action(view, "&Whole Graph", self.canvas.show_all, "Ctrl+0")
        for name in theme.THEMES:
            self._action(menus["View/Theme"], name, partial(theme.apply, name))
        for widget in self.panes.values():
            menus.add_all_of(widget)
        self.run = self._action(fit, "&Run", session.run, "Ctrl+R", "F5")
        self.stop = self._action(fit, "&Stop", session.stop, "Ctrl+.")
        for action, label in (
            (self.undo, "Undo"),
            (self.redo, "Redo"),
            (self.run, "▶ Run"),
            (self.stop, "■ Stop"),
        ):
            action.setIconText(label)
        self.tools = tools = self.addToolBar("Tools")
        tools.setMovable(False)
        tools.toggleViewAction().setVisible(False)
        for group in (open_, save), (self.undo, self.redo), (self.run, self.stop):
            tools.addActions(group)
            tools.addSeparator()
        self.message.setIndent(8)
        self.message.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        tools.addWidget(self.message)

    def _action(
        self, menu: QMenu, text: str, do: Callable[[], object], *keys: Key | str
    ) -> QAction:
        def triggered() -> None:
            self._finish_typing()
            do()

        action = menu.addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(triggered)
        return action

    def _finish_typing(self) -> None:
        """A setting that is half typed counts, as it would had the user pressed Enter."""
        if (focused := QApplication.focusWidget()) and self.inspector.isAncestorOf(focused):
            self.canvas.setFocus()

    def _refresh(self) -> None:
        session, history = self.session, self.session.history
        self.setWindowTitle(f"{session.path.name if session.path else 'Untitled'}[*] – BIE")
        self.setWindowModified(session.unsaved)
        for action, verb, label in (
            (self.undo, "&Undo", history.undo_label),
            (self.redo, "&Redo", history.redo_label),
        ):
            action.setEnabled(label is not None)
            action.setText(f"{verb} {(label or '').replace('&', '&&')}")
        self.run.setEnabled(not session.running)
        self.stop.setEnabled(session.running)

    def say(self, text: str, wrong: bool = False) -> None:
        self.message.setText(text)
        self.message.setToolTip(theme.as_markup(text))
        theme.set_tone(self.message, "error" if wrong else "text")

    def _arrange(self) -> None:
        self.session.edit("Arrange", lambda graph: laid_out(graph, everything=True))
        self.canvas.show_all()

    def choose_and_open(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (".bie", *SUFFIXES))
        kinds = f"Graphs and images ({patterns});;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Open", self._folder(), kinds)[0]:
            self.open(name)

    def open(self, source: str | Path | None) -> None:
        if self._may_discard():
            self._attempt(lambda: self.session.open(source))

    def save(self) -> bool:
        path = self.session.path
        return self._attempt(lambda: self.session.save(path)) if path else self.save_as()

    def save_as(self) -> bool:
        dialog = QFileDialog(self, "Save As", self._folder(), "Graphs (*.bie)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("bie")
        accepted = dialog.exec()
        dialog.deleteLater()
        return bool(accepted) and self._attempt(
            lambda: self.session.save(Path(dialog.selectedFiles()[0]))
        )

    def _folder(self) -> str:
        return str(self.session.path.parent) if self.session.path else ""

    def _attempt(self, do: Callable[[], None]) -> bool:
        try:
            do()
        except BieError as error:
            self.say(str(error), True)
            self._ask(QMessageBox.Icon.Warning, str(error), Button.Ok)
            return False
        return True

    def _may_discard(self) -> bool:
        if not self.session.unsaved:
            return True
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = self._ask(QMessageBox.Icon.Question, "Save the changes to this graph?", buttons)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def _ask(self, icon: QMessageBox.Icon, text: str, buttons: Button) -> int:
        box = QMessageBox(icon, "BIE", text, buttons, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        answer = box.exec()
        box.deleteLater()
        return answer

    def closeEvent(self, event: QCloseEvent) -> None:
        self._finish_typing()
        event.setAccepted(self._may_discard())
        if event.isAccepted():
            self.session.close()
