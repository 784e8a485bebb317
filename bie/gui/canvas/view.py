"""Turns gestures on the canvas into edits of the document, and mirrors the document back.

NodeGraphQt's own model, undo stack and files are not used: they would be a second truth.
"""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QPoint, QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QDropEvent, QKeyEvent, QMouseEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsView

from bie import catalog
from bie.core.errors import BieError
from bie.graph import layout
from bie.graph.document import Graph
from bie.gui.canvas.items import Cable, NodeBox
from bie.gui.canvas.toolkit import NodeViewer, PortItem
from bie.gui.canvas.wiring import unwired, wired
from bie.gui.palette import NODE_MIME
from bie.gui.session import Session

_ZOOM = (0.05, 3.0)


class Canvas(NodeViewer):
    file_dropped = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.boxes: dict[str, NodeBox] = {}
        self.acyclic = False  # the document refuses loops, and says why
        self.scene().background_color = (30, 33, 38)
        self.scene().grid_mode = 0
        self._cursor_text.setVisible(False)
        self._whole_graph_in_view = False
        # Items are never removed while one of them is handling an event.
        self._sync_soon = QTimer(self, singleShot=True, interval=0)
        self._sync_soon.timeout.connect(self.sync)
        self.moved_nodes.connect(self._move)
        self.connection_sliced.connect(self._cut)
        session.changed.connect(self._sync_soon.start)
        session.reported.connect(self._show_states)
        session.replaced.connect(self.show_all)

    def sync(self) -> None:
        """Make the scene match the document."""
        graph = self.session.graph
        gone = [
            n
            for n, box in self.boxes.items()
            if n not in graph.nodes or graph[n].kind is not box.kind
        ]
        if self._LIVE_PIPE.isVisible():
            if not gone:
                return
            self._drop_live_wire()
        for name in gone:
            box = self.boxes.pop(name)
            for pipe in {
                pipe for port in box.inputs + box.outputs for pipe in port.connected_pipes
            }:
                pipe.delete()
            self.remove_node(box)
        for name, entry in graph.nodes.items():
            if name not in self.boxes:
                self.boxes[name] = NodeBox(name, entry.kind)
                self.add_node(self.boxes[name], entry.position)
            elif not self.LMB_state:
                self.boxes[name].xy_pos = entry.position
        self._sync_wires(graph)
        chosen = self.boxes.get(self.session.selected or "")
        if chosen and not chosen.selected and not self.LMB_state:
            self.scene().clearSelection()
            chosen.selected = True
        self._show_states()

    def _sync_wires(self, graph: Graph) -> None:
        boxes = self.boxes
        wanted = {(boxes[w.source].result, boxes[w.target].left[w.port]) for w in graph.wires()}
        wanted |= {
            (boxes[name].vary or boxes[name].result, boxes[node].left[setting])
            for name, entry in graph.nodes.items()
            for node, setting in entry.vary
        }
        drawn = {(pipe.output_port, pipe.input_port): pipe for pipe in self.all_pipes()}
        for ends in drawn.keys() - wanted:
            drawn[ends].delete()
        for source, target in wanted - drawn.keys():
            cable = Cable(source, target)
            self.scene().addItem(cable)
            cable.draw_path(target, source)
            cable.reset()
        for port in {port for ends in wanted ^ drawn.keys() for port in ends}:
            port.update()

    def _show_states(self) -> None:
        for name, state in self.session.report.states.items():
            if name in self.boxes:
                self.boxes[name].show_state(state)

    # Editing

    def add_in_view(self, type_id: str) -> None:
        """Add a node at the first free place in the view, or failing that below it."""
        self.sync()
        view = self.mapToScene(self.viewport().rect()).boundingRect().adjusted(30, 20, 0, 0)
        size = QSizeF(layout.NODE_WIDTH + 30, layout.height(catalog.node_types()[type_id]) + 20)
        taken = [box.sceneBoundingRect().adjusted(0, 0, 30, 20) for box in self.boxes.values()]
        place = view.topLeft().toPoint().toPointF()
        while any(QRectF(place, size).intersects(own) for own in taken):
            place += QPointF(20, 0)
            if place.x() + size.width() > view.right():
                place = QPointF(round(view.left()), place.y() + 20)
        self.session.add(type_id, (place.x(), place.y()))

    def delete_selected(self) -> None:
        if names := [box.id for box in self.selected_nodes()]:
            self.session.edit(f"Delete {', '.join(names[:3])}", lambda graph: graph.remove(*names))

    def _move(self, boxes: dict[NodeBox, Any]) -> None:
        def edit(graph: Graph) -> Graph:
            for box in boxes:
                if box.id in graph.nodes:
                    graph = graph.changed(
                        box.id, position=tuple(1.0 * round(c) for c in box.xy_pos)
                    )
            return graph

        self.session.edit("Move", edit)

    def _cut(self, pairs: list[list[Any]]) -> None:
        def edit(graph: Graph) -> Graph:
            for ends in pairs:
                graph = unwired(graph, *ends)
            return graph

        self.session.edit("Cut wires", edit)

    def _rewiring(self, end: Any) -> Callable[[Graph], Graph]:
        start, detached = self._start_port, self._detached_port

        def edit(graph: Graph) -> Graph:
            if detached is not None:
                graph = unwired(graph, start, detached)
            return graph if end is None else wired(graph, start, end)

        return edit

    def _validate_accept_connection(self, start: Any, end: Any) -> bool:
        try:
            self._rewiring(end)(self.session.graph)
        except BieError as error:
            self.session.said.emit(str(error), True)
            return False
        self.session.said.emit("", False)
        return True

    def _validate_reject_connection(self, start: Any, end: Any) -> bool:
        return False

    def apply_live_connection(self, event: Any) -> None:
        if not self._LIVE_PIPE.isVisible():
            return
        under = self.scene().items(event.scenePos())
        end = next(
            (item for kind in (PortItem, NodeBox) for item in under if isinstance(item, kind)), None
        )
        if end is self._start_port and self._detached_port is None:
            return  # a click on a port: the wire stays live until the next one
        only_clicked = end is None and (self._previous_pos - self._origin_pos).manhattanLength() < 3
        unchanged = only_clicked or end in (
            self._start_port,
            self._detached_port or self._start_port,
        )
        edit = self._rewiring(end)
        self._drop_live_wire()
        if not unchanged:
            self.session.edit("Unwire" if end is None else "Wire", edit)

    def _drop_live_wire(self) -> None:
        self._start_port.hovered = False
        self._detached_port = None
        self.end_live_connection()
        self._sync_soon.start()

    # Events

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # NodeGraphQt tracks modifiers by key events, and misses those that a dialog takes.
        held, keys = event.modifiers(), Qt.KeyboardModifier
        self.ALT_state = bool(held & keys.AltModifier)
        self.CTRL_state = bool(held & keys.ControlModifier)
        self.SHIFT_state = bool(held & keys.ShiftModifier)
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        names = [box.id for box in self.selected_nodes() if box.id in self.session.graph.nodes]
        if self.session.selected not in names or self.session.selected != self.session.viewed:
            self.session.select(next(iter(names), None))
        self._sync_soon.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._LIVE_PIPE.isVisible():
            self._drop_live_wire()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_selected()
        else:
            QGraphicsView.keyPressEvent(self, event)

    def dragEnterEvent(self, event: QDropEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat(NODE_MIME) or event.mimeData().hasUrls())

    dragMoveEvent = dragEnterEvent

    def dropEvent(self, event: QDropEvent) -> None:
        dropped, place = event.mimeData(), self.mapToScene(event.position().toPoint())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if dropped.hasFormat(NODE_MIME):
            type_id = bytes(dropped.data(NODE_MIME).data()).decode()
            self.session.add(type_id, (round(place.x()) - 64.0, round(place.y()) - 14.0))
            self.setFocus()
        elif files := [url.toLocalFile() for url in dropped.urls() if url.isLocalFile()]:
            self.file_dropped.emit(files[0])

    # Zoom

    def show_all(self) -> None:
        self.sync()
        whole = QRectF()
        for box in self.boxes.values():
            whole |= box.sceneBoundingRect().adjusted(-30, -20, 30, 30)
        size = self.viewport().size()
        zoom = min(1.0, size.width() / (whole.width() or 1), size.height() / (whole.height() or 1))
        self._look_at(whole.center(), zoom)
        self._whole_graph_in_view = bool(self.boxes)

    def _look_at(self, centre: QPointF, zoom: float) -> None:
        area = QRectF(QPointF(), self.viewport().size().toSizeF() / zoom)
        area.moveCenter(centre)
        self.set_scene_rect(area.getRect())

    def _update_scene(self) -> None:
        # Not fitInView, whose margins would shrink the view a little at every resize.
        self.setSceneRect(self._scene_range)
        zoom = self.viewport().width() / self._scene_range.width()
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self._whole_graph_in_view = False

    def resizeEvent(self, event: QResizeEvent) -> None:
        QGraphicsView.resizeEvent(self, event)
        if self._whole_graph_in_view:
            self.show_all()
        elif event.oldSize().isValid() and not event.size().isEmpty():
            self._look_at(self._scene_range.center(), self.transform().m11())
        elif not event.size().isEmpty():
            self._look_at(QPointF(), 1.0)

    def _set_viewer_zoom(
        self, value: float, sensitivity: float | None = None, pos: QPoint | None = None
    ) -> None:
        zoom = self.transform().m11()
        if zoom > _ZOOM[0] if value < 0 else zoom < _ZOOM[1]:
            super()._set_viewer_zoom(value, sensitivity, pos)
