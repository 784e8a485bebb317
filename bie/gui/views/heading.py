"""A panel's title, and under it the names of its lines, where they hide nothing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QApplication

from bie.gui import theme

_SWATCH, _GAP, _MOST_ROWS = 15, 7, 4
_DASHES = {"dashed": Qt.PenStyle.DashLine, "dots": Qt.PenStyle.DotLine}


def small_font() -> QFont:
    font = QApplication.font()
    font.setPointSizeF(0.85 * font.pointSizeF())
    return font


class Key(NamedTuple):
    label: str
    colour: str
    style: str


class Heading(pg.GraphicsWidget):
    """Plain text, shortened to fit. pyqtgraph's own titles are HTML, and widen their panels.

    It lies in the panel's top margin: an item taken out of the layout for it would crash at exit.
    """

    def __init__(self, panel: pg.PlotItem) -> None:
        super().__init__(panel)
        self._panel = panel
        panel.vb.sigResized.connect(self._fit)
        self.title, self.keys = "", list[Key]()
        self._fit()

    def write(self, title: str, keys: Sequence[Key] = ()) -> None:
        if (title, [*keys]) != (self.title, self.keys):
            self.title, self.keys = title, [*keys]
            self._fit()
            self.update()

    @property
    def _title_height(self) -> int:
        return (QFontMetrics(QApplication.font()).height() + 4) * bool(self.title)

    def _places(self) -> list[QRectF]:
        metrics, x, row, places = QFontMetrics(small_font()), 0.0, 0, []
        for key in self.keys:
            width = min(_SWATCH + metrics.horizontalAdvance(key.label) + 2, self.width())
            x, row = (0, row + 1) if x + width > self.width() else (x, row)
            if row < _MOST_ROWS:
                top = self._title_height + row * metrics.height()
                places.append(QRectF(x, top, width, metrics.height()))
            x += width + _GAP
        return places

    def _fit(self) -> None:
        below = self._panel.vb.geometry()
        self.setGeometry(below.left(), 0, below.width(), self.height())
        height = max([4, self._title_height, *(own.bottom() for own in self._places())])
        if height != self.height():
            self.resize(below.width(), height)
            self._panel.layout.setContentsMargins(3, height, 0, 3)

    def paint(self, painter: QPainter, *_: Any) -> None:
        def write(text: str, place: QRectF, side: Qt.AlignmentFlag) -> None:
            painter.setPen(theme.colours().text)
            elide, width = Qt.TextElideMode.ElideRight, int(place.width())
            text = painter.fontMetrics().elidedText(text, elide, width)
            painter.drawText(
                place, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, text
            )

        painter.setFont(QApplication.font())
        top = QRectF(0, 0, self.width(), self._title_height)
        if painter.fontMetrics().horizontalAdvance(self.title) > self.width():
            painter.setFont(small_font())
        write(self.title, top, Qt.AlignmentFlag.AlignHCenter)
        painter.setFont(small_font())
        for key, place in zip(self.keys, self._places(), strict=False):
            painter.setPen(
                QPen(QColor(key.colour), 1.5, _DASHES.get(key.style, Qt.PenStyle.SolidLine))
            )
            y = place.center().y()
            painter.drawLine(QLineF(place.left(), y, place.left() + _SWATCH - 4, y))
            write(key.label, place.adjusted(_SWATCH, 0, 0, 0), Qt.AlignmentFlag.AlignLeft)
