"""The canvas's menu entries and keys."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QCursor, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from bie import catalog
from bie.core.errors import BieError
from bie.core.node import Node
from bie.graph import editing, file, layout
from bie.graph.document import Graph, Label, Position, Wire
from bie.gui import chrome, icons, theme
from bie.gui.canvas.cables import Port
from bie.gui.canvas.gestures import Canvas
from bie.gui.canvas.labels import TextEntry
from bie.gui.canvas.wiring import fitting, port_for
from bie.gui.search import Search
from bie.gui.views import export

Key = QKeySequence.StandardKey
_ROOT = Path(Path.home().anchor)
"""Paths on the clipboard start from here, so that they hold in any other graph."""


class Commands(QObject):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.canvas, self.session = canvas, canvas.session
        self._menu_place: QPoint | None = None
        local = partial(chrome.action, canvas, local=True)
        self._menu = [
            local("Node", "&Add Node…", lambda: self.search(self._pointer()), "Tab", "Shift+A"),
            local("Edit", "Cu&t", self.cut, Key.Cut),
            local("Edit", "&Copy", self.copy, Key.Copy),
            local("Edit", "&Paste", self.paste, Key.Paste),
            local("Edit", "D&uplicate", self.duplicate, "Ctrl+D"),
            local("Edit", "&Delete", self.delete, "Del", "Backspace"),
            chrome.action(canvas, "Node", "&Bypass", self.bypass, "Ctrl+B"),
            local("Node", "Add &Frame", self.add_frame, "Ctrl+J"),
            local("Node", "Add &Note", self.add_note, "Ctrl+Shift+J"),
        ]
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
        # Queued, so that the mouse's release is over before the list takes the keyboard.
        canvas.node_wanted.connect(self.search, Qt.ConnectionType.QueuedConnection)
        canvas.label_opened.connect(self.edit_label)
        canvas.menu_wanted.connect(self._show_menu)

    def _show_menu(self, place: QPoint) -> None:
        menu = QMenu(self.canvas)
        menu.addActions(self._menu)
        for first in self._menu[1], self._menu[6]:
            menu.insertSeparator(first)
        self._menu_place = place
        menu.exec(place)
        self._menu_place = None
        menu.deleteLater()

    def _pointer(self) -> QPoint:
        """Where the mouse is on the canvas, or else its middle."""
        view = self.canvas.viewport()
        place: QPoint = view.mapFromGlobal(self._menu_place or QCursor.pos())
        return place if view.rect().contains(place) else view.rect().center()

    def _in_scene(self, place: QPoint) -> Position:
        point = self.canvas.mapToScene(place)
        return 1.0 * round(point.x()), 1.0 * round(point.y())

    def _selection(self) -> tuple[list[str], list[int]]:
        self.canvas.sync()
        names = [name for name, box in self.canvas.boxes.items() if box.isSelected()]
        return names, [index for index, box in enumerate(self.canvas.labels) if box.isSelected()]

    def _select(self, names: Iterable[str], labels: Iterable[int]) -> None:
        canvas = self.canvas
        canvas.sync()
        canvas.scene().clearSelection()
        for name in names:
            canvas.boxes[name].setSelected(True)
        for index in labels:
            canvas.labels[index].setSelected(True)
        canvas.follow_selection()

    def _show_selected(self) -> None:
        left, top, right, bottom = layout.extent(self.session.graph, self._selection()[0] or None)
        region = QRectF(QPointF(left, top), QPointF(right, bottom))
        self.canvas.show_region(region.adjusted(-30, -20, 30, 20))

    # Adding

    def search(self, place: QPoint, port: Port | None = None) -> None:
        """Offer every kind of node, or those that a loose wire from `port` fits."""
        x, y = self._in_scene(place)
        corner = x - (layout.NODE_WIDTH if port and port.is_input else 0), y - (47 if port else 16)
        loose = (port.node.id, port.name) if port else None

        def wire(graph: Graph, name: str) -> Graph:
            if loose is None:
                return graph
            node, key = loose
            if key:
                return graph.connect(Wire(name, node, key))
            return graph.connect(
                Wire(node, name, port_for(graph[node].kind, graph[name].kind) or "")
            )

        def add(kind: type[Node]) -> None:
            self._add(kind, corner, wire)

        kinds = fitting(port.node.kind, port.name) if port else None
        Search(self.canvas, kinds, add).pop_up(self.canvas.viewport().mapToGlobal(place))

    def _add(self, kind: type[Node], near: Position, wire: Callable[[Graph, str], Graph]) -> None:
        self.session.add(kind, layout.free_place(self.session.graph, kind, near), wire)

    def add_in_view(self, type_id: str) -> None:
        """At the first free place in the view, or failing that below it."""
        kind = catalog.node_types()[type_id]
        (left, top), (right, _) = map(
            self._in_scene, (QPoint(30, 20), self.canvas.rect().topRight())
        )
        columns = range(max(1, int((right - left) // layout.COLUMN)))
        places = (
            layout.free_place(self.session.graph, kind, (left + i * layout.COLUMN, top))
            for i in columns
        )
        self._add(kind, min(places, key=lambda place: place[1]), lambda graph, _: graph)

    def add_frame(self) -> None:
        """Around the selected nodes, if there are any."""
        if names := self._selection()[0]:
            self._add_label(layout.frame_around(self.session.graph, names, "Frame"))
        else:
            self._add_label(Label("frame", "Frame", *self._in_scene(self._pointer()), 360, 220))

    def add_note(self) -> None:
        self._add_label(Label("note", "Note", *self._in_scene(self._pointer()), 220, 100))

    def _add_label(self, label: Label) -> None:
        self.session.edit(f"Add {label.kind}", lambda g: replace(g, labels=(*g.labels, label)))
        self._select([], [last := len(self.session.graph.labels) - 1])
        self.canvas.keep_selection_in_view()
        self.edit_label(last)

    def edit_label(self, index: int) -> None:
        box, old = self.canvas.labels[index], self.session.graph.labels[index]

        def keep(text: str) -> None:
            def edit(graph: Graph) -> Graph:
                labels = (own._replace(text=text) if own is old else own for own in graph.labels)
                return replace(graph, labels=tuple(labels))

            if text != old.text:
                self.session.edit(f"Edit {old.kind}", edit)

        area = self.canvas.mapFromScene(box.mapRectToScene(box.text_area)).boundingRect()
        TextEntry(self.canvas, area, old.text, keep)

    # The selection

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
        canvas = self.canvas
        if path := chrome.save_name(canvas, "Export", "PNG (*.png);;SVG (*.svg)", "graph"):
            with self.session.telling(f"Exported {path}"), canvas.as_vectors():
                export.save(canvas.scene(), canvas.extent, theme.colours().background, path)
