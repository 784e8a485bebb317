"""Paints a picture's pixels, and the outlines, bands, arrows and handles that lie over them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from bie.core.display import Picture, as_one_line, as_quadrilaterals
from bie.gui.editor.tool import Ink, Mark, segments, spacing
from bie.gui.views.shading import Contrast, shaded
from bie.numerics.arrays import Array
from bie.numerics.polygon import as_complex, as_points

# They lie on images, so they are the same in either theme.
_INKS: dict[Ink, str] = {
    "outline": "#ff9f1c",
    "guide": "#3ddc97",
    "chosen": "#2f9bff",
    "locked": "#9aa0a8",
    "thin": "#8fb8e0",
    "box": "#2f9bff",
    "probe": "#ff4fd8",
}
_SAMPLES, _ARROWS = QColor(23, 190, 207, 150), QColor("#22e0e0")
_SHADOW = QColor(0, 0, 0, 150)
_MOST_SYMBOLS = 600
_LONGEST_ARROW, _ARROW_SPACING = 30, 13


class Overlay(pg.GraphicsObject):
    """It fills its view box, and works in the screen's pixels so that lines keep their width."""

    def __init__(self) -> None:
        super().__init__()
        self.picture = Picture("")
        self.contrast = Contrast(0, 1, "Grey")
        self.arrows: Array | None = None
        self.marks: Callable[[float], Sequence[Mark]] = lambda pixel: ()
        self._tile: tuple[object, QImage] = None, QImage()

    def boundingRect(self) -> QRectF:
        box = self.getViewBox()
        return QRectF(box.viewRect()) if box else QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_screen = painter.transform()
        scale = np.array([to_screen.m11(), to_screen.m22()])
        origin = np.array([to_screen.dx(), to_screen.dy()])
        window = to_screen.mapRect(self.boundingRect())
        reach = np.array(window.size().toTuple()) / 2 + 8
        painter.resetTransform()

        def on_screen(points: Array) -> Array:
            return np.asarray(np.clip(points * scale + origin, -1e6, 1e6))

        picture = self.picture
        if picture.image is not None:
            left, right, bottom, top = picture.image.grid.bounds
            frame = to_screen.mapRect(QRectF(left, bottom, right - left, top - bottom))
            self._paint_image(painter, frame & window, scale, origin)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if len(picture.bands):
            _fill(painter, on_screen(as_quadrilaterals(picture.bands)))
        _stroke(painter, on_screen(as_one_line(picture.samples)), QPen(_SAMPLES, 0.6))
        _stroke(
            painter,
            on_screen(picture.path),
            QPen(QColor(_INKS["outline"]), 1 if len(picture.bands) else 1.5),
        )
        if self.arrows is not None and len(self.arrows):
            path = _arrows(on_screen(self.arrows[:, 0]), self.arrows[:, 1] * scale)
            _stroke(painter, path, QPen(_SHADOW, 3))
            _stroke(painter, path, QPen(_ARROWS, 1.3))
        for points, ink, symbol in self.marks(1 / scale[0]):
            colour, points = QColor(_INKS[ink]), on_screen(points)
            if symbol == "line":
                style = Qt.PenStyle.DashLine if ink == "box" else Qt.PenStyle.SolidLine
                if ink in ("chosen", "probe"):  # it must show on any image
                    _stroke(painter, points, QPen(_SHADOW, 3.5))
                width = 1 if ink in ("thin", "box", "outline") else 1.5
                _stroke(painter, points, QPen(colour, width, style))
            else:
                is_seen = (np.abs(points - window.center().toTuple()) < reach).all(axis=1)
                _symbols(painter, points[is_seen], colour, symbol)

    def _paint_image(self, painter: QPainter, area: QRectF, scale: Array, origin: Array) -> None:
        image, ratio, box = self.picture.image, painter.device().devicePixelRatioF(), area.toRect()
        if image is None or box.isEmpty():
            return
        key = image, self.contrast, box, ratio, *scale, *origin
        if key != self._tile[0]:
            x = (box.left() + np.arange(0.5, box.width() * ratio) / ratio - origin[0]) / scale[0]
            y = (box.top() + np.arange(0.5, box.height() * ratio) / ratio - origin[1]) / scale[1]
            colours = shaded(image, x, y, self.contrast)
            self._tile = key, pg.functions.ndarray_to_qimage(colours, QImage.Format.Format_RGB32)
        painter.drawImage(box, self._tile[1])


def _stroke(painter: QPainter, points: Array, pen: QPen) -> None:
    if len(points) > 1:
        painter.strokePath(pg.arrayToQPath(*points.T, connect="finite"), pen)


def _fill(painter: QPainter, corners: Array) -> None:
    """As one shape, so that no seams show between the quadrilaterals."""
    connect = np.tile([True, True, True, False], len(corners))
    path: QPainterPath = pg.arrayToQPath(*corners.reshape(-1, 2).T, connect=connect)
    path.setFillRule(Qt.FillRule.WindingFill)
    colour = QColor(_INKS["outline"])
    colour.setAlphaF(0.42)
    painter.fillPath(path, colour)


def _arrows(feet: Array, vectors: Array) -> Array:
    """Where they would crowd, one stands for the mean of its neighbours."""
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(feet, axis=0).T))])
    _, firsts, counts = np.unique(along // _ARROW_SPACING, return_index=True, return_counts=True)
    feet, shafts = feet[firsts + counts // 2], np.add.reduceat(as_complex(vectors), firsts) / counts
    shafts *= _LONGEST_ARROW / (np.abs(shafts).max() or 1.0)
    tips, barbs = as_complex(feet) + shafts, shafts * np.minimum(0.4, 5 / (np.abs(shafts) + 1e-9))
    ends = [tips - shafts, *(tips - barbs * np.exp(turn) for turn in (0.45j, -0.45j))]
    return segments(np.concatenate([np.stack([as_points(tips), as_points(e)], 1) for e in ends]))


def _symbols(painter: QPainter, points: Array, colour: QColor, symbol: str) -> None:
    if len(points) > _MOST_SYMBOLS:
        painter.setPen(QPen(colour, 2.5))
        painter.drawPoints(pg.functions.arrayToQPolygonF(*points.T))
        return
    size = {"handle": 2.8, "turn": 7.0}.get(symbol, min(max(spacing(points) / 4, 1.8), 3.5))
    is_hollow = symbol in ("handle", "grip", "turn")
    painter.setPen(QPen(colour if is_hollow else QColor("black"), 1))
    painter.setBrush(QColor("white") if is_hollow else colour)
    diamond = QPolygonF([QPointF(x, y) * 1.4 * size for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1))])
    for x, y in points.tolist():
        if symbol in ("square", "grip"):
            painter.drawRect(QRectF(x - size, y - size, 2 * size, 2 * size))
        elif symbol == "turn":
            painter.drawEllipse(QPointF(x, y), size, size)
            painter.drawArc(QRectF(x - 3.5, y - 3.5, 7, 7), 0, 270 * 16)
            painter.drawPolyline(
                [QPointF(x + 1.5, y - 1.5), QPointF(x + 3.5, y + 1), QPointF(x + 5.5, y - 1.5)]
            )
        elif symbol == "diamond":
            painter.drawPolygon(diamond.translated(x, y))
        else:
            painter.drawEllipse(QPointF(x, y), size, size)
