"""The main window: the first screen or the workspace, under its menus and banners."""

import traceback
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QVBoxLayout, QWidget

from bie import catalog
from bie.graph import attachments
from bie.gui import icons, theme
from bie.gui.banner import Banner
from bie.gui.files import Files
from bie.gui.menus import Menus
from bie.gui.preferences import Preferences
from bie.gui.recovery import Autosave
from bie.gui.session import Session
from bie.gui.welcome import Welcome
from bie.gui.workspace import Workspace


class Window(QMainWindow):
    def __init__(self, folder: Path) -> None:
        """`folder` keeps the preferences and the autosaved drafts."""
        super().__init__()
        self.preferences = Preferences(folder)
        theme.apply(self.preferences.text("theme"))
        self.session = session = Session()
        self.files = Files(self, session, self.preferences)
        self.autosave = Autosave(session, folder / "drafts")
        self.workspace, self.welcome = Workspace(session), Welcome(self.files)
        self.missing_file = Banner({"Locate…": self.files.relink})
        self.recovery = Banner({"Recover": self._recover, "Discard": self._discard_draft})
        self.problems = Banner({"Close": lambda: self.problems.tell("")})
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.pages.addWidget(self.workspace)
        self.setCentralWidget(QWidget())
        column = QVBoxLayout(self.centralWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for banner in self.problems, self.recovery, self.missing_file:
            column.addWidget(banner)
        column.addWidget(self.pages, 1)
        self.menus = Menus(self)
        self.setWindowIcon(icons.icon(icons.EMBLEM, theme.colours().outline))
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1600, 1000)))
        if not self.restoreGeometry(self.preferences.state("geometry")) and self.height() < 1000:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._has_docks = False
        # Queued, so that the program that the file came from is not kept waiting by a dialog.
        queued = Qt.ConnectionType.QueuedConnection
        self.workspace.canvas.file_dropped.connect(self.files.open, queued)
        session.changed.connect(self._refresh)
        session.replaced.connect(self.show_workspace)
        self.problems.tell("\n".join(catalog.problems()))
        self._offer_draft()
        self.show_welcome()

    def show_welcome(self) -> None:
        self._turn_to(self.welcome)

    def show_workspace(self) -> None:
        self._turn_to(self.workspace)
        if not self._has_docks:
            self._has_docks = True
            self.workspace.resize(self.width(), self.height() - 60)
            if not self.workspace.restoreState(self.preferences.state("docks")):
                self.workspace.reset()

    def _turn_to(self, page: QWidget) -> None:
        self.pages.setCurrentWidget(page)
        page.setFocus()
        self._refresh()

    def set_theme(self, name: str) -> None:
        self.preferences["theme"] = name
        theme.apply(name)

    def _refresh(self) -> None:
        session, at_work = self.session, self.pages.currentWidget() is self.workspace
        data = [f" ({path.name})" for path in attachments.paths(session.graph).values()]
        name = session.path.name if session.path else f"Untitled{''.join(data[:1])}"
        name = name.replace("[*]", "[*][*]")  # Qt's mark for unsaved changes
        self.setWindowTitle(f"{name}[*] – BIE" if at_work or session.unsaved else "BIE[*]")
        self.setWindowModified(session.unsaved)
        lost = attachments.missing(session.graph) if at_work else []
        more = f", and {len(lost) - 1} more" * (len(lost) > 1)
        self.missing_file.tell(f"Cannot find {lost[0]}{more}." if lost else "")
        self.menus.refresh(at_work)

    def _offer_draft(self) -> None:
        self._draft = draft = self.autosave.orphan()
        what = f"changes to {draft.home.name}" if draft and draft.home else "work"
        self.recovery.tell(f"BIE closed with unsaved {what}." if draft else "")

    def _recover(self) -> None:
        files, draft = self.files, self._draft
        if draft and files.may_discard() and files.attempt(lambda: self.autosave.recover(draft)):
            self._offer_draft()

    def _discard_draft(self) -> None:
        if self._draft:
            self._draft.discard()
        self._offer_draft()

    def survive(self, kind: type[BaseException], error: BaseException, _: object) -> None:
        """For `sys.excepthook`."""
        traceback.print_exception(error)
        message = f"Something went wrong, but your graph is intact. {kind.__name__}: {error}"
        self.session.said.emit(message, True)

    def dragEnterEvent(self, event: QDropEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        name = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        QTimer.singleShot(0, self, lambda: self.files.open(name))

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.files.may_quit())
        if event.isAccepted():
            self.preferences["geometry"] = self.saveGeometry()
            if self._has_docks:
                self.preferences["docks"] = self.workspace.saveState()
            self.autosave.close()
            self.hide()  # the worker may take a moment to stop
            self.session.close()
