"""Adds nodes, frames and notes where the user is looking."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QCursor

from bie import catalog
from bie.core.node import Node
from bie.graph import layout
from bie.graph.document import Graph, Label, Position, Wire
from bie.gui.canvas.cables import Port
from bie.gui.canvas.gestures import Canvas
from bie.gui.canvas.labels import TextEntry
from bie.gui.canvas.wiring import fitting, port_for
from bie.gui.search import Search


class Adding(QObject):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.canvas, self.session = canvas, canvas.session
        self._menu_place: QPoint | None = None
        # Queued, so that the mouse's release is over before the list takes the keyboard.
        canvas.node_wanted.connect(self.search, Qt.ConnectionType.QueuedConnection)
        canvas.label_opened.connect(self.edit_label)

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
