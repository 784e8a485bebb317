"""How a node looks."""

import re
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from bie.core.node import Node, Solver
from bie.core.values import noun
from bie.graph import layout
from bie.gui import theme
from bie.gui.canvas.cables import PORT_ROW, Port, colour_of
from bie.gui.canvas.toolkit import AbstractNodeItem
from bie.gui.states import State

Align = Qt.AlignmentFlag
_HEAD, _FOOT = 34.0, 19.0
_FAR = 0.66
"""Below this zoom small text cannot be read, so a node shows its name and its picture, large."""
_SPECK = 0.12
"""And below this, only whether it needs attention."""


def write(
    painter: QPainter,
    rect: QRectF,
    text: str,
    size: int,
    colour: str | QColor,
    align: Align = Align.AlignLeft,
    bold: bool = False,
) -> None:
    """One line, elided to fit."""
    theme.set_type(painter, size, colour, bold)
    line = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(rect.width()))
    painter.drawText(rect, align | Align.AlignVCenter | Qt.TextFlag.TextSingleLine, line)


class NodeBox(AbstractNodeItem):
    """Its name and type on top, its ports and a picture of its value, and how it stands."""

    def __init__(self, name: str, kind: type[Node]) -> None:
        super().__init__(name)
        self.id, self.kind, self.state = name, kind, State("idle", "")
        self.is_bypassed, self._picture = False, QImage()
        self._width, self._height = layout.NODE_WIDTH, layout.height(kind)
        self.left = {key: self._left_port(key) for key in layout.left_ports(kind)}
        self.result = Port(self, "", kind.output, is_input=False, many=True)
        self.result.setToolTip(theme.as_markup(f"Gives {noun(kind.output)}."))
        self.vary = None
        if issubclass(kind, Solver):
            self.vary = Port(self, "vary", None, is_input=False, many=True)
            self.vary.setToolTip("Wire this to what the solver may vary.")
        self.inputs = list(self.left.values())
        self.outputs = [self.result, self.vary] if self.vary else [self.result]
        for x, ports in (0, self.inputs), (self._width, self.outputs):
            for row, port in enumerate(ports):
                port.setPos(x - port.boundingRect().width() / 2, _HEAD + 3 + row * PORT_ROW)

    def _left_port(self, key: str) -> Port:
        takes = self.kind.ports.get(key)
        # A number's port takes a solver's wire as well as a value's.
        many = takes is None or takes.many or key in self.kind.settings
        port = Port(self, key, takes.accepts if takes else None, is_input=True, many=many)
        wanted = f"Takes {noun(takes.accepts)}." if takes else "Takes an Optimizer's vary wire."
        port.setToolTip(theme.as_markup(f"{key}: {self.kind.fields[key].doc}\n{wanted}"))
        return port

    @property
    def cables(self) -> set[Any]:
        return {cable for port in self.inputs + self.outputs for cable in port.connected_pipes}

    def show_state(self, state: State, is_bypassed: bool) -> None:
        old, self.state = self.state, state
        is_new_picture = state.thumbnail is not old.thumbnail
        if is_new_picture or (state.mood, state.text) != (old.mood, old.text):
            self._picture = QImage() if state.thumbnail is None else state.thumbnail
            self.is_bypassed = is_bypassed
            self.setOpacity(0.55 if is_bypassed or state.text == "unused" else 1)
            self.setToolTip(theme.as_markup(f"{self.id}: {self.kind.title}\n{state.text}"))
            self.update()

    def itemChange(self, change: Any, value: Any) -> Any:
        if change == self.GraphicsItemChange.ItemSelectedHasChanged:
            self.setZValue(2 if value else 1)
            for cable in self.cables:
                is_lit = cable.input_port.node.isSelected() or cable.output_port.node.isSelected()
                (cable.highlight if is_lit else cable.reset)()
        return value

    def paint(self, painter: QPainter, option: Any, widget: Any) -> None:
        colours, whole = theme.colours(), self.boundingRect().adjusted(1.5, 1.5, -1.5, -1.5)
        zoom = option.levelOfDetailFromTransform(painter.worldTransform())
        tone = getattr(colours, self.state.tone)
        if zoom < _SPECK:
            is_plain = self.state.mood in ("done", "idle")
            fill = colours.accent if self.isSelected() else colours.line if is_plain else tone
            painter.fillRect(whole, QColor(fill))
            return
        outline = QPainterPath()
        outline.addRoundedRect(whole, 6, 6)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillPath(outline, QColor(colours.panel))
        head = QPainterPath()
        head.addRect(0, 0, self._width, _HEAD)
        painter.fillPath(
            outline & head, theme.mixed(colours.panel, colour_of(self.kind.output), 0.24)
        )
        body = QRectF(10, _HEAD + 2, self._width - 20, self._height - _HEAD - 7)
        (self._paint_far if zoom < _FAR else self._paint_near)(painter, body, tone)
        if self.isSelected():
            pen = QPen(QColor(colours.accent), 3)
        elif self.state.mood in ("done", "idle"):
            pen = QPen(QColor(colours.line), 1)
        else:
            pen = QPen(QColor(tone), 3 if self.state.mood in ("error", "running") else 1.5)
        if self.is_bypassed or self.state.mood == "stale":
            pen.setStyle(Qt.PenStyle.DashLine)
        painter.strokePath(outline, pen)
        if self.is_bypassed:
            painter.setPen(QPen(QColor(colours.dim), 2))
            painter.drawLine(whole.bottomLeft(), QPointF(whole.right(), _HEAD))

    def _paint_near(self, painter: QPainter, body: QRectF, tone: str) -> None:
        colours, symbol = theme.colours(), self.kind.symbol
        head = QRectF(8, 2, self._width - (36 if symbol else 14), 17)
        write(painter, head, self.id, 13, colours.text, bold=True)
        write(painter, head.translated(0, 14), self.kind.title, 10, colours.dim)
        self._paint_symbol(painter, QRectF(self._width - 30, 2, 26, _HEAD - 2))
        side = min(body.height() - _FOOT + 3, 48.0)
        spot = QRectF(body.right() - side, body.bottom() - _FOOT + 4 - side, side, side)
        self._paint_picture(painter, spot)
        for port in self.inputs:
            row = QRectF(10, port.y(), body.width(), PORT_ROW)
            if not self._picture.isNull() and row.adjusted(0, 4, 0, -4).intersects(spot):
                row.setRight(spot.left() - 1)
            is_used = port.connected_pipes or port.name not in self.kind.settings
            write(painter, row, port.name, 11, colours.text if is_used else colours.dim)
        if self.vary:
            row = QRectF(10, self.vary.y(), body.width(), PORT_ROW)
            write(painter, row, "vary", 11, colours.text, Align.AlignRight)
        foot = QRectF(7, self._height - _FOOT - 2, self._width - 12, _FOOT)
        write(painter, foot, self.state.text, 11, tone)

    def _paint_far(self, painter: QPainter, body: QRectF, tone: str) -> None:
        size = 22 if len(self.id) < 10 else 19
        head = QRectF(4, 1, self._width - 8, _HEAD)
        write(painter, head, self.id, size, theme.colours().text, Align.AlignHCenter)
        if self.kind.symbol and self.state.mood == "done" and self.kind.output is not float:
            spot = QRectF(body)
            if not self._picture.isNull():
                spot.setWidth(min(34.0, body.height()))
                body.setLeft(spot.right())
            self._paint_symbol(painter, spot)
        elif self._picture.isNull():
            theme.set_type(painter, 18, tone)
            flags = Align.AlignCenter | Qt.TextFlag.TextWordWrap
            room = int(body.width() * max(1, 0.8 * (body.height() // 22)))
            gist = re.split(r"[.:]\s| before ", self.state.text)[0].removesuffix(".")
            text = painter.fontMetrics().elidedText(gist, Qt.TextElideMode.ElideRight, room)
            painter.drawText(body, flags, text)
        self._paint_picture(painter, body)

    def _paint_symbol(self, painter: QPainter, rect: QRectF) -> None:
        size = int(min(0.8 * rect.height(), 1.2 * rect.width(), 56))
        colour = colour_of(self.kind.output)
        write(
            painter, rect.adjusted(-4, 0, 4, 0), self.kind.symbol, size, colour, Align.AlignHCenter
        )

    def _paint_picture(self, painter: QPainter, room: QRectF) -> None:
        if not self._picture.isNull():
            size = self._picture.size().toSizeF()
            size.scale(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
            spot = QRectF(QPointF(), size)
            spot.moveCenter(room.center())
            painter.drawImage(spot, self._picture)
