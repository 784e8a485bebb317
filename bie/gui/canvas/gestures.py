"""Turns what the mouse does on the canvas into edits of the document."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QDropEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QGraphicsView

from bie import catalog
from bie.core.errors import BieError
from bie.core.node import Node
from bie.graph import editing, layout
from bie.graph.document import Graph, Wire
from bie.gui.canvas.boxes import NodeBox
from bie.gui.canvas.cables import Cable, Port
from bie.gui.canvas.labels import LabelBox
from bie.gui.canvas.view import Mirror
from bie.gui.canvas.wiring import unwired, wired
from bie.gui.palette import NODE_MIME
from bie.gui.session import Edit, Session


def _wire_of(cable: Cable) -> Wire:
    return Wire(cable.output_port.node.id, cable.input_port.node.id, cable.input_port.name)


class Canvas(Mirror):
    file_dropped = Signal(str, str)
    """A file's name, and that of the node under it, if any."""
    node_wanted = Signal(QPoint, object)
    """Where, and the port that a loose wire comes from, if any."""
    label_opened = Signal(int)
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._pressed: dict[Any, QRectF] = {}
        self._carried: list[NodeBox] = []
        self._host: Cable | None = None
        self.connection_sliced.connect(self._cut)

    def item_at(self, position: QPoint, *kinds: type) -> Any:
        under = self.items(position)
        return next((item for kind in kinds for item in under if isinstance(item, kind)), None)

    # Wires

    def _cut(self, pairs: list[list[Any]]) -> None:
        def edit(graph: Graph) -> Graph:
            for ends in pairs:
                graph = unwired(graph, *ends)
            return graph

        self.session.edit("Cut wires", edit)

    def _rewiring(self, end: Any) -> Edit:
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
        place = self.mapFromScene(event.scenePos())
        start, detached = self._start_port, self._detached_port
        end = self.item_at(place, Port, NodeBox)
        if end is start and detached is None:
            return  # a click on a port: the wire stays live until the next one
        only_clicked = end is None and (place - self._origin_pos).manhattanLength() < 3
        edit = self._rewiring(end)
        self.drop_live_wire()
        if end is None and detached is None:
            if not only_clicked and start.carries is not None:
                self.node_wanted.emit(place, start)
        elif not only_clicked and end not in (start, detached or start):
            self.session.edit("Unwire" if end is None else "Wire", edit)

    def _offer_wire(self, kind: type[Node] | None, area: QRectF) -> Wire | None:
        """Lights up a wire in `area` on which a node of this kind would sit."""
        graph = self.session.graph
        hosts = (
            item
            for item in (self.scene().items(area) if kind else ())
            if isinstance(item, Cable) and _wire_of(item) in graph.wires()
            if kind and editing.port_between(graph, kind, _wire_of(item))
        )
        if self._host:
            self._host.reset()
        self._host = next(hosts, None)
        if self._host is None:
            return None
        self._host.activate()
        return _wire_of(self._host)

    # Moving

    def _loose_box(self) -> NodeBox | None:
        """The node that is being dragged alone, if it has no wires."""
        match list(self._pressed.items()):
            case [(NodeBox() as box, was)] if not box.cables and box.sceneBoundingRect() != was:
                return box
        return None

    def _wire_under_drag(self) -> Wire | None:
        box = self._loose_box()
        area = box.sceneBoundingRect().adjusted(40, 8, -40, -8) if box else QRectF()
        return self._offer_wire(box.kind if box else None, area)

    def _finish_drag(self) -> None:
        box, wire = self._loose_box(), self._wire_under_drag()
        moved = [own for own, was in self._pressed.items() if own.sceneBoundingRect() != was]
        self._pressed = {}
        self._wire_under_drag()

        def edit(graph: Graph) -> Graph:
            labels = list(graph.labels)
            for own in moved:
                if own in self.labels[: len(labels)]:
                    labels[self.labels.index(own)] = own.label
                elif own.id in graph.nodes:
                    graph = graph.changed(
                        own.id, position=tuple(1.0 * round(c) for c in own.xy_pos)
                    )
            graph = replace(graph, labels=tuple(labels))
            return editing.inserted(graph, box.id, wire) if box and wire else graph

        if moved:
            self.reroute()
            self.session.edit(f"Insert {box.id}" if box and wire else "Move", edit)

    # Events

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # NodeGraphQt tracks modifiers by key events, and misses those that a dialog takes.
        held, keys = event.modifiers(), Qt.KeyboardModifier
        self.ALT_state = bool(held & keys.AltModifier)
        self.SHIFT_state = bool(held & (keys.ShiftModifier | keys.ControlModifier))
        if event.button() == Qt.MouseButton.RightButton:
            return
        selected = self.selected_nodes()
        super().mousePressEvent(event)
        if self._LIVE_PIPE.isVisible() or event.button() == Qt.MouseButton.MiddleButton:
            for own in selected:  # wiring and panning leave the inspector as it is
                own.setSelected(True)
        self.MMB_state = event.button() == Qt.MouseButton.MiddleButton
        grabbed = self.scene().mouseGrabberItem()
        is_frame = isinstance(grabbed, LabelBox) and grabbed.label.kind == "frame"
        if is_frame and not grabbed.is_resized:
            inside = (self.boxes[name] for name in layout.framed(self._shown, grabbed.label))
            self._carried = [box for box in inside if not box.isSelected()]
            for box in self._carried:
                box.setSelected(True)
        self._pressed = {own: own.sceneBoundingRect() for own in self.selected_nodes()}

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self._pressed:
            self.locate_boxes()
            for cable in {cable for own in self._pressed for cable in getattr(own, "cables", ())}:
                cable.reroute()
            self._wire_under_drag()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            return
        super().mouseReleaseEvent(event)
        self._finish_drag()
        while self._carried:
            self._carried.pop().setSelected(False)
        self.follow_selection()

    def follow_selection(self) -> None:
        session = self.session
        names = [box.id for box in self.selected_nodes() if box.id in session.graph.nodes]
        if session.selected not in names or session.selected != session.viewed:
            session.select(next(iter(names), None))
        self._sync_soon.start()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        item = self.item_at(place, Port, NodeBox, LabelBox, Cable)
        if event.button() != Qt.MouseButton.LeftButton or isinstance(item, Port | NodeBox | Cable):
            self.mousePressEvent(event)
        elif item:
            self.label_opened.emit(self.labels.index(item))
        else:
            self.node_wanted.emit(place, None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.LMB_state:
            return
        if (item := self.item_at(event.pos(), NodeBox, LabelBox)) and not item.isSelected():
            self.scene().clearSelection()
            item.setSelected(True)
            self.follow_selection()
        self.menu_wanted.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._LIVE_PIPE.isVisible():
            self.drop_live_wire()
        else:
            QGraphicsView.keyPressEvent(self, event)

    def _dragged(self, event: QDropEvent) -> tuple[type[Node] | None, QPointF, Wire | None]:
        type_id = bytes(event.mimeData().data(NODE_MIME).data()).decode(errors="replace")
        kind, place = catalog.node_types().get(type_id), self.mapToScene(event.position().toPoint())
        reach = 10 / self.transform().m11()
        near = QRectF(place, place).adjusted(-reach, -reach, reach, reach)
        return kind, place, self._offer_wire(kind, near)

    def dragEnterEvent(self, event: QDropEvent) -> None:
        event.setAccepted(self._dragged(event)[0] is not None or event.mimeData().hasUrls())

    dragMoveEvent = dragEnterEvent

    def dragLeaveEvent(self, event: Any) -> None:
        self._offer_wire(None, QRectF())

    def dropEvent(self, event: QDropEvent) -> None:
        kind, place, wire = self._dragged(event)
        self.dragLeaveEvent(event)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if kind:
            corner = (
                round(place.x()) - layout.NODE_WIDTH / 2,
                round(place.y()) - (47.0 if wire else 16.0),
            )
            self.session.add(kind, corner, lambda g, n: editing.inserted(g, n, wire) if wire else g)
            self.setFocus()
        elif files := [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]:
            box = self.item_at(event.position().toPoint(), NodeBox)
            self.file_dropped.emit(files[0], box.id if box else "")
