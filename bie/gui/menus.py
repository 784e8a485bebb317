"""The menu bar and the toolbar: the window's own commands, then those of each pane."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox, QToolButton, QWidget

from bie import catalog
from bie.core.files import file_errors
from bie.graph import layout
from bie.graph.document import Graph
from bie.gui import chrome, examples, exporting, icons, theme
from bie.gui.banner import Message
from bie.gui.chrome import Command
from bie.gui.shortcuts import Shortcuts
from bie.results import analyses
from bie.version import __version__

if TYPE_CHECKING:
    from bie.gui.window import Window

Key = QKeySequence.StandardKey
_TITLES = "&File", "&Edit", "&Node", "&Shape", "&View", "F&it", "&Help"
_ANALYSES = "Fit/Add an Analysis"


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window, workspace = window, window.workspace
        self._menus = {title.replace("&", ""): window.menuBar().addMenu(title) for title in _TITLES}
        self.message = Message(window.session)
        self._needing_a_graph: list[Command] = []
        self._add_file_menu()
        self._add_run_and_undo()
        self._list_commands_of(workspace.canvas)
        for dock in workspace.docks.values():
            self._list_commands_of(dock)
        self._add_view_and_help()
        self._add_toolbar()

    def __getitem__(self, place: str) -> QMenu:
        if place not in self._menus:
            above, _, title = place.rpartition("/")
            self._menus[place] = self[above].addMenu(title)
        return self._menus[place]

    def _list(self, *commands: Command) -> None:
        """As a group of their own in each menu."""
        for place in dict.fromkeys(command.place for command in commands):
            self[place].addSeparator()
            self[place].addActions([own for own in commands if own.place == place])

    def _list_commands_of(self, widget: QWidget) -> None:
        self._list(*(own for own in widget.findChildren(Command) if own.place))

    def _add_file_menu(self) -> None:
        window, files = self._window, self._window.files
        action = partial(chrome.action, window, "File")
        self.home = action(
            "&First Screen", self._turn_page, "Alt+Home", icon=icons.HOME, checkable=True
        )
        self.open = action("&Open…", files.choose_and_open, Key.Open, icon=icons.OPEN)
        self._list(self.home, action("&New", files.new, Key.New), self.open)
        self["File/Open Recent"].aboutToShow.connect(self._list_recent)
        for name in examples.graphs():
            title = examples.title(name).replace("&", "&&")
            self["File/Examples"].addAction(title, partial(files.open_example, name))
        self.save = action("&Save", files.save, Key.Save, icon=icons.SAVE)
        self._needing_a_graph += [
            self.save,
            action("Save &As…", files.save_as, "Ctrl+Shift+S"),
            action("&Pack with Data…", partial(exporting.pack, files)),
            chrome.action(
                window, "File/Export", "&Outlines…", partial(exporting.outlines, files), "Ctrl+E"
            ),
            chrome.action(window, "File/Export", "&Report…", partial(exporting.report, files)),
            chrome.action(
                window, "File/Export", "Results &Folder…", partial(exporting.results, files)
            ),
        ]
        self._list(*self._needing_a_graph)
        self._list(action("&Quit", window.close, "Ctrl+Q"))

    def _turn_page(self) -> None:
        (self._window.show_welcome if self.home.isChecked() else self._window.show_workspace)()

    def _list_recent(self) -> None:
        menu, files = self["File/Open Recent"], self._window.files
        menu.clear()
        for path in files.preferences.recent:
            menu.addAction(str(path).replace("&", "&&"), partial(files.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _add_run_and_undo(self) -> None:
        action, session = partial(chrome.action, self._window), self._window.session
        self.undo = action("Edit", "&Undo", session.undo, Key.Undo, icon=icons.UNDO)
        self.redo = action("Edit", "&Redo", session.redo, "Ctrl+Shift+Z", "Ctrl+Y", icon=icons.REDO)
        self.run = action("Fit", "&Run", session.run, "F5", "Ctrl+R", icon=icons.RUN)
        self.again = action("Fit", "Run A&gain", lambda: session.run(repeats=True), "Ctrl+F5")
        self.step = action("Fit", "S&tep", lambda: session.run(True), "F10", icon=icons.STEP)
        self.stop = action("Fit", "&Stop", session.stop, "Ctrl+.", "Shift+F5", icon=icons.STOP)
        self.step.setToolTip("Take one step of the fit, or pause it (F10)")
        self.stop.setToolTip("Stop, and keep the best state so far (Ctrl+.)")
        self._list(self.undo, self.redo, self.run, self.again, self.step, self.stop)
        adding = []
        for name, kind in analyses.kinds().items():
            adding.append(action(_ANALYSES, kind.title, partial(self._add_analysis, name)))
            adding[-1].setToolTip(theme.as_markup(kind.headline()))
        self[_ANALYSES].setToolTipsVisible(True)
        batch = action("Fit", "Run on &Many Files…", self._window.files.run_batch)
        self._needing_a_graph.append(batch)
        self._list(*adding, batch)

    def _add_analysis(self, wanted: str) -> None:
        session = self._window.session

        def edit(graph: Graph) -> Graph:
            graph = analyses.appended(graph, wanted)
            name = [*graph.nodes][-1]
            x, y = graph[graph[name].inputs["fit"][0]].position or (0.0, 0.0)
            others = graph.remove(name)
            place = layout.free_place(others, graph[name].kind, (x + layout.COLUMN, y))
            return graph.changed(name, position=place)

        if session.edit("Add an analysis", edit):
            session.select([*session.graph.nodes][-1])
            session.said.emit("Press Run to carry it out.", False)

    def _add_view_and_help(self) -> None:
        window, workspace = self._window, self._window.workspace
        action, themes = partial(chrome.action, window), QActionGroup(window)
        self["View"].addSeparator()
        self["View/Panes"].addActions(
            [dock.toggleViewAction() for dock in workspace.docks.values()]
        )
        self._list(workspace.large_canvas)
        self._list(action("View/Panes", "&Reset", workspace.reset))
        for name, colours in theme.THEMES.items():
            own = action("View/Theme", name, partial(window.set_theme, name), checkable=True)
            own.setChecked(colours is theme.colours())
            self["View/Theme"].addAction(themes.addAction(own))
        about = f"BIE {__version__}\nOutlines and densities from noisy images, with error bars."
        self._list(
            action("Help", "&Mouse and Keys", lambda: Shortcuts(window).show(), "F1"),
            action("Help", "Open the &Plug-in Folder", lambda: window.files.attempt(_show_plugins)),
            action("Help", "&About BIE", lambda: QMessageBox.about(window, "About BIE", about)),
        )

    def _add_toolbar(self) -> None:
        self._tools = tools = self._window.addToolBar("Tools")
        tools.setMovable(False)
        tools.setIconSize(QSize(20, 20))
        tools.toggleViewAction().setVisible(False)
        running = self.run, self.step, self.stop
        canvas = [*self._window.workspace.commands.on_toolbar, self._window.workspace.large_canvas]
        self._needing_a_graph += canvas
        for group in (self.home, self.open, self.save), (self.undo, self.redo), canvas, running:
            tools.addActions(group)
            tools.addSeparator()
        for button in tools.findChildren(QToolButton):
            if button.defaultAction() in running:
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        tools.addWidget(self.message)

    def refresh(self, at_work: bool) -> None:
        session = self._window.session
        for action, verb, label in (
            (self.undo, "&Undo", session.history.undo_label),
            (self.redo, "&Redo", session.history.redo_label),
        ):
            action.setEnabled(at_work and label is not None)
            action.setText(f"{verb} {(label or '').replace('&', '&&')}")
        for action in (*self._needing_a_graph, self.step):
            action.setEnabled(at_work)
        for place in "Edit", "Node", "Shape", "File/Export", _ANALYSES:
            self[place].setEnabled(at_work)
        self.home.setChecked(not at_work)
        self.run.setEnabled(at_work and (session.paused or not session.running))
        self.again.setEnabled(at_work and not session.running)
        self.stop.setEnabled(session.running)


def _show_plugins() -> None:
    with file_errors("make", folder := catalog.plugin_folder()):
        folder.mkdir(parents=True, exist_ok=True)
    QDesktopServices.openUrl(QUrl.fromLocalFile(folder))
