"""Mirrors the document on the canvas.

NodeGraphQt's own model, undo stack and files are not used: they would be a second truth.
"""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsView

from bie.graph.document import Graph
from bie.gui import theme
from bie.gui.canvas.boxes import NodeBox
from bie.gui.canvas.cables import Cable
from bie.gui.canvas.labels import LabelBox
from bie.gui.canvas.zooming import Zooming
from bie.gui.session import Session

_HINT = "Press Tab to add a node, drag one from the list, or drop a data file here."


class Mirror(Zooming):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.boxes: dict[str, NodeBox] = {}
        self.labels: list[LabelBox] = []
        self.acyclic = False  # the document refuses loops, and says why
        self.scene().grid_mode = 0
        # Qt's index keeps pointers to removed items whose shapes had changed.
        self.scene().setItemIndexMethod(self.scene().ItemIndexMethod.NoIndex)
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self._cursor_text.setVisible(False)
        self._shown = Graph()
        self.obstacles = np.zeros((0, 4))
        """Each node's left, top, right and bottom, for wires to go round."""
        # Items are never removed while one of them is handling an event.
        self._sync_soon = QTimer(self, singleShot=True, interval=0)
        self._sync_soon.timeout.connect(self.sync)
        # Most edits are answered before this fires, so nothing flickers.
        self._overdue = QTimer(self, singleShot=True, interval=200)
        self._overdue.timeout.connect(self._mark_outdated)
        # In a run, apart from the viewer's drawing, so that neither pause is long.
        self._show_later = QTimer(self, singleShot=True, interval=150)
        self._show_later.timeout.connect(self._show_states)
        session.changed.connect(self._sync_soon.start)
        session.reported.connect(self._take_report)
        session.replaced.connect(self.scene().clearSelection)  # a namesake keeps its box
        session.replaced.connect(self.show_all)
        theme.on_change(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.scene().background_color = QColor(theme.colours().background).toTuple()
        self.resetCachedContent()
        for item in self.scene().items():
            item.update()
        for cable in self.all_pipes():
            cable.reset()

    def sync(self) -> None:
        """Make the scene match the document."""
        graph, boxes = self.session.graph, self.boxes
        gone = [n for n in boxes if n not in graph.nodes or graph[n].kind is not boxes[n].kind]
        if self._LIVE_PIPE.isVisible():
            if not gone:
                return
            self.drop_live_wire()
        for name in gone:
            box = boxes.pop(name)
            for cable in box.cables:
                cable.delete()
            box.delete()
        for name, entry in graph.nodes.items():
            if is_new := name not in boxes:
                boxes[name] = NodeBox(name, entry.kind)
                self.scene().addItem(boxes[name])
            if is_new or not self.LMB_state:
                boxes[name].xy_pos = entry.position
        old = self.obstacles
        self.locate_boxes()
        if not np.array_equal(old, self.obstacles):
            self.reroute()
        self._sync_wires(graph)
        if not self.LMB_state:
            self._sync_labels(graph)
            self._sync_selection()
        if bool(graph.nodes) != bool(self._shown.nodes):
            self.viewport().update()
        if graph is not self._shown:
            self._shown = graph
            self._show_states()
            self._overdue.start()

    def locate_boxes(self) -> None:
        corners = [box.sceneBoundingRect().getCoords() for box in self.boxes.values()]
        self.obstacles = np.reshape(corners, (-1, 4))

    def reroute(self) -> None:
        for cable in self.all_pipes():
            cable.reroute()

    def _sync_selection(self) -> None:
        if (chosen := self.boxes.get(self.session.selected or "")) and not chosen.isSelected():
            self.scene().clearSelection()
            chosen.setSelected(True)
            if chosen.id not in self._shown.nodes:
                self.keep_selection_in_view()

    def _sync_wires(self, graph: Graph) -> None:
        boxes = self.boxes
        wanted = {(boxes[w.source].result, boxes[w.target].left[w.port]) for w in graph.wires()}
        wanted |= {
            (boxes[name].vary or boxes[name].result, boxes[node].left[setting])
            for name, entry in graph.nodes.items()
            for node, setting in entry.vary
        }
        drawn = {(cable.output_port, cable.input_port): cable for cable in self.all_pipes()}
        for ends in drawn.keys() - wanted:
            drawn[ends].delete()
        for source, target in wanted - drawn.keys():
            cable = Cable(source, target)
            self.scene().addItem(cable)
            cable.reroute()
            cable.reset()
        for port in {port for ends in wanted ^ drawn.keys() for port in ends}:
            port.update()
            port.node.update()

    def _sync_labels(self, graph: Graph) -> None:
        while len(self.labels) > len(graph.labels):
            self.labels.pop().delete()
        for label in graph.labels[len(self.labels) :]:
            self.labels.append(LabelBox(label))
            self.scene().addItem(self.labels[-1])
        for box, label in zip(self.labels, graph.labels, strict=True):
            if box.label != label:
                box.show_label(label)

    def _take_report(self) -> None:
        if self.session.running:
            if not self._show_later.isActive():
                self._show_later.start()
        elif not self.session.report.is_preview:
            self._show_states()

    def _show_states(self) -> None:
        session = self.session
        for name, box in self.boxes.items():
            if name in session.graph.nodes:
                box.show_state(session.state_of(name), session.graph[name].bypassed)

    def _mark_outdated(self) -> None:
        """Flags the nodes whose values on show are from before an edit."""
        graph, known = self._shown, self.session.report.graph.nodes
        edited = [
            name
            for name, own in graph.nodes.items()
            if (old := known.get(name)) is None
            or (own.settings is not old.settings or own.inputs != old.inputs)
        ]
        if not self.session.running:
            for box in (self.boxes[name] for name in graph.downstream(edited)):
                if not box.is_bypassed:
                    box.show_state(replace(box.state, mood="stale", text="computing…"), False)

    def drop_live_wire(self) -> None:
        self._start_port.hovered = False
        self._detached_port = None
        self.end_live_connection()
        self._sync_soon.start()

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if not self.boxes and not self.labels:
            painter.resetTransform()
            painter.setPen(QColor(theme.colours().dim))
            painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, _HINT)

    def show_all(self) -> None:
        self.sync()
        super().show_all()
