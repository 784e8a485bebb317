"""The canvas's menu entries and keys."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from bie import catalog
from bie.core.errors import BieError
from bie.graph import editing, file, layout
from bie.graph.document import Graph, Position
from bie.gui import chrome, icons
from bie.gui.canvas.adding import Adding
from bie.gui.canvas.gestures import Canvas
from bie.gui.views import export

Key = QKeySequence.StandardKey
_ROOT = Path(Path.home().anchor)
"""Paths on the clipboard start from here, so that they hold in any other graph."""


class Commands(Adding):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        local = partial(chrome.action, canvas, local=True)
        add = local("Node", "&Add Node…", lambda: self.search(self._pointer()), "Tab", "Shift+A")
        clipboard = [
            local("Edit", "Cu&t", self.cut, Key.Cut),
            local("Edit", "&Copy", self.copy, Key.Copy),
            local("Edit", "&Paste", self.paste, Key.Paste),
            local("Edit", "D&uplicate", self.duplicate, "Ctrl+D"),
            local("Edit", "&Delete", self.delete, "Del", "Backspace"),
        ]
        others = [
            chrome.action(canvas, "Node", "&Bypass", self.bypass, "Ctrl+B"),
            local("Node", "Add &Frame", self.add_frame, "Ctrl+J"),
            local("Node", "Add &Note", self.add_note, "Ctrl+Shift+J"),
        ]
        self._menu = [add], clipboard, others
        local(
            "Edit",
            "Select &All",
            lambda: self._select(canvas.boxes, range(len(canvas.labels))),
            Key.SelectAll,
        )
        self.on_toolbar = [
            chrome.action(canvas, "Node", "A&rrange", self.arrange, "Ctrl+L", icon=icons.ARRANGE),
            chrome.action(
                canvas, "View", "Whole &Graph", canvas.show_all, "Ctrl+0", icon=icons.WHOLE
            ),
        ]
        local("View", "Zoom &In", lambda: canvas.zoom(200), Key.ZoomIn, "Ctrl+=")
        local("View", "Zoom &Out", lambda: canvas.zoom(-200), Key.ZoomOut)
        local("View", "&Selected Nodes", self._show_selected, "F")
        chrome.action(canvas, "File/Export", "&Canvas as PNG or SVG…", self.export)
        canvas.menu_wanted.connect(self._show_menu)

    def _show_menu(self, place: QPoint) -> None:
        menu = QMenu(self.canvas)
        for group in self._menu:
            menu.addSeparator()
            menu.addActions(group)
        self._menu_place = place
        menu.exec(place)
        self._menu_place = None
        menu.deleteLater()

    def _show_selected(self) -> None:
        left, top, right, bottom = layout.extent(self.session.graph, self._selection()[0] or None)
        region = QRectF(QPointF(left, top), QPointF(right, bottom))
        self.canvas.show_region(region.adjusted(-30, -20, 30, 20))

    def delete(self) -> None:
        names, labels = self._selection()

        def edit(graph: Graph) -> Graph:
            kept = (own for index, own in enumerate(graph.labels) if index not in labels)
            return replace(graph.remove(*names), labels=tuple(kept))

        if names or labels:
            self.canvas.scene().clearSelection()
            self.session.edit(f"Delete {', '.join(names[:3])}".strip(), edit)

    def copy(self) -> None:
        if any(chosen := self._selection()):
            part = editing.fragment(self.session.graph, *chosen)
            QApplication.clipboard().setText(file.dumps(part, _ROOT))

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self) -> None:
        try:
            part = file.loads(QApplication.clipboard().text(), _ROOT, catalog.node_types())
        except BieError:
            self.session.said.emit("There are no nodes on the clipboard.", True)
            return
        self._place("Paste", part, self._in_scene(self._pointer()), is_fed=False)

    def duplicate(self) -> None:
        """The copies go below the originals, and have the same inputs."""
        if any(chosen := self._selection()):
            part = editing.fragment(self.session.graph, *chosen)
            left, _, _, bottom = layout.extent(part)
            self._place("Duplicate", part, (left, bottom + 20), is_fed=True)

    def _place(self, label: str, part: Graph, corner: Position, is_fed: bool) -> None:
        before = self.session.graph

        def edit(graph: Graph) -> Graph:
            graph, names = editing.pasted(graph, part, corner)
            return editing.fed_alike(graph, names) if is_fed else graph

        if self.session.edit(label, edit):
            after = self.session.graph
            added = [name for name in after.nodes if name not in before.nodes]
            self._select(added, range(len(before.labels), len(after.labels)))
            self.canvas.keep_selection_in_view()

    def bypass(self) -> None:
        names, graph = self._selection()[0], self.session.graph
        is_on = not all(graph[name].bypassed for name in names)
        for name in names:
            graph = graph.changed(name, bypassed=is_on)
        self.session.edit("Bypass" if is_on else "End bypass", lambda _: graph)

    def arrange(self) -> None:
        self.session.edit("Arrange", layout.arranged)
        self.canvas.show_all()

    def export(self) -> None:
        export.of_view(self.session, self.canvas, "graph", self.canvas.extent)
