"""Frames and notes on the canvas, and the box in which their text is typed."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from bie.graph.document import Label
from bie.graph.layout import FRAME_TITLE
from bie.gui import theme
from bie.gui.canvas.boxes import write
from bie.gui.canvas.toolkit import AbstractNodeItem

_GRIP = 22.0


class LabelBox(AbstractNodeItem):
    """A frame is held by its title, so that what lies in it stays within reach."""

    def __init__(self, label: Label) -> None:
        super().__init__()
        self.id, self.is_resized = "", False
        self.setCacheMode(self.CacheMode.NoCache)
        self.setToolTip("Double-click to edit. Drag the corner to resize.")
        self.show_label(label)

    def show_label(self, label: Label) -> None:
        self.prepareGeometryChange()
        self._label, self._width, self._height = label, label.width, label.height
        self.setPos(label.x, label.y)
        self.setZValue(-3 if label.kind == "frame" else -2)

    @property
    def label(self) -> Label:
        """As it is on the canvas now."""
        sizes = self.x(), self.y(), self._width, self._height
        return Label(*self._label[:2], *(1.0 * round(own) for own in sizes))

    @property
    def text_area(self) -> QRectF:
        is_frame = self._label.kind == "frame"
        return QRectF(0, 0, self._width, FRAME_TITLE - 4 if is_frame else self._height)

    @property
    def grip(self) -> QRectF:
        return QRectF(self._width - _GRIP, self._height - _GRIP, _GRIP, _GRIP)

    def shape(self) -> QPainterPath:
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        path.addRect(self.text_area)
        path.addRect(self.grip)
        return path

    def paint(self, painter: QPainter, *_: Any) -> None:
        colours, is_frame = theme.colours(), self._label.kind == "frame"
        tint = colours.accent if is_frame else "#e6c35c"
        edge = theme.mixed(colours.background, tint, 0.5)
        painter.setPen(QPen(QColor(colours.accent), 3) if self.isSelected() else QPen(edge, 1))
        painter.setBrush(theme.mixed(colours.background, tint, 0.1 if is_frame else 0.22))
        painter.drawRoundedRect(self.boundingRect().adjusted(1.5, 1.5, -1.5, -1.5), 6, 6)
        painter.setPen(QPen(edge, 1.5))
        grip = self.grip.adjusted(6, 6, -5, -5)
        painter.drawLine(grip.bottomLeft(), grip.topRight())
        area = self.text_area.adjusted(10, 6, -10, 0)
        if is_frame:
            write(painter, area, self._label.text, 18, colours.text, bold=True)
        else:
            theme.set_type(painter, 15, colours.text)
            painter.drawText(area, Qt.TextFlag.TextWordWrap, self._label.text)

    def mousePressEvent(self, event: Any) -> None:
        self.is_resized = self.grip.contains(event.pos())
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: Any) -> None:
        if self.is_resized:
            self.prepareGeometryChange()
            self._width, self._height = max(event.pos().x(), 80), max(event.pos().y(), 50)
        else:
            super().mouseMoveEvent(event)


class TextEntry(QPlainTextEdit):
    """Enter or a click elsewhere keeps the text, Shift+Enter breaks a line, and Esc gives up."""

    def __init__(
        self, parent: QWidget, rect: QRect, text: str, keep: Callable[[str], None]
    ) -> None:
        super().__init__(text, parent)
        self._keep: Callable[[str], None] | None = keep
        self.setGeometry(QRect(rect.topLeft(), rect.size().expandedTo(self.minimumSizeHint() / 2)))
        self.setMinimumWidth(180)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectAll()
        self.show()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() == Qt.Key.Key_Escape:
            self._keep = None
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or is_shifted:
            super().keyPressEvent(event)
            return
        if canvas := self.parentWidget():
            canvas.setFocus()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            keep, self._keep = self._keep, None
            self.hide()
            self.deleteLater()
            if keep:
                keep(self.toPlainText())
