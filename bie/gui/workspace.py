"""The canvas, with the docks around it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget

from bie.gui import chrome, icons
from bie.gui.canvas import Canvas, Commands
from bie.gui.inspector import Inspector
from bie.gui.palette import Palette
from bie.gui.session import Session
from bie.gui.views import Convergence, Results, Viewer

_Area = Qt.DockWidgetArea
_AREAS = {
    "Nodes": _Area.LeftDockWidgetArea,
    "Inspector": _Area.RightDockWidgetArea,
    "View": _Area.BottomDockWidgetArea,
    "Results": _Area.RightDockWidgetArea,
    "Convergence": _Area.RightDockWidgetArea,
}


class Workspace(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.canvas, self.nodes, self.inspector = Canvas(session), Palette(), Inspector(session)
        self.commands = Commands(self.canvas)
        self.canvas.setMinimumSize(200, 100)
        self.setCentralWidget(self.canvas)
        self.setFocusProxy(self.canvas)
        self.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        self.setTabPosition(_Area.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        panes = self.nodes, self.inspector, Viewer(session), Results(session), Convergence(session)
        self.docks = {title: QDockWidget(title, self, objectName=title) for title in _AREAS}
        for dock, pane in zip(self.docks.values(), panes, strict=True):
            dock.setWidget(pane)
        self.nodes.chosen.connect(self.commands.add_in_view)
        self._was_running = False
        self.large_canvas = chrome.action(
            self,
            "View",
            "&Large Canvas",
            self._make_room,
            "Ctrl+Space",
            "F11",
            icon=icons.LARGE,
            checkable=True,
        )
        self._session = session
        session.changed.connect(self._follow_run)
        toggle = self.docks["View"].toggleViewAction()
        toggle.toggled.connect(lambda is_shown: self.large_canvas.setChecked(not is_shown))
        self.reset()

    def reset(self) -> None:
        """Put the docks where they are at first."""
        docks = self.docks
        for title, dock in docks.items():
            dock.setFloating(False)
            self.addDockWidget(_AREAS[title], dock)
            dock.show()
        self.tabifyDockWidget(docks["Results"], docks["Convergence"])
        docks["Results"].raise_()
        across, down, tall = Qt.Orientation.Horizontal, Qt.Orientation.Vertical, self.height()
        wide = max(330, self.width() // 5)
        self.resizeDocks([docks["Nodes"], docks["Inspector"]], [185, wide], across)
        shares = {"View": 0.54, "Inspector": 0.6, "Results": 0.4}
        self.resizeDocks([docks[n] for n in shares], [int(tall * s) for s in shares.values()], down)

    def _make_room(self) -> None:
        self.docks["View"].setVisible(not self.large_canvas.isChecked())
        self.canvas.setFocus()

    def _follow_run(self) -> None:
        """A run shows its progress, and then its results, unless the user has closed them."""
        if self._session.running != self._was_running:
            self._was_running = self._session.running
            dock = self.docks["Convergence" if self._was_running else "Results"]
            if dock.toggleViewAction().isChecked():
                dock.raise_()
