"""Paints a picture's pixels, and the outlines, bands, arrows and handles that lie over them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from bie.core.display import Picture, as_one_line
from bie.gui.editor.tool import Ink, Mark
from bie.gui.shading import Contrast, shaded
from bie.gui.views.inker import Inker
from bie.numerics.arrays import Array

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
_BAND, _SAMPLES, _ARROWS = QColor(255, 159, 28, 105), QColor(23, 190, 207, 150), QColor("#22e0e0")


class Overlay(pg.GraphicsObject):
    """It fills its view box."""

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
        to_screen, picture = painter.transform(), self.picture
        ink = Inker(painter, self.boundingRect())
        if picture.image is not None:
            left, right, bottom, top = picture.image.grid.bounds
            frame = to_screen.mapRect(QRectF(left, bottom, right - left, top - bottom))
            self._paint_image(painter, frame & ink.window, ink.scale, ink.origin)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if len(picture.bands):
            ink.bands(picture.bands, _BAND)
        if len(picture.samples):
            ink.line(as_one_line(picture.samples), _SAMPLES, 0.6)
        if len(picture.loops):
            ink.line(picture.path, QColor(_INKS["outline"]), 1 if len(picture.bands) else 1.5)
        if self.arrows is not None and len(self.arrows):
            ink.arrows(self.arrows[:, 0], self.arrows[:, 1], _ARROWS)
        for points, name, symbol in self.marks(1 / ink.scale[0]):
            colour = QColor(_INKS[name])
            if symbol != "line":
                ink.symbols(points, colour, symbol)
            else:
                width = 1 if name in ("thin", "box", "outline") else 1.5
                ink.line(points, colour, width, name == "box", name in ("chosen", "probe", "thin"))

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
