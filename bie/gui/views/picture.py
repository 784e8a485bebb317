"""A panel that shows an image on physical axes, with its colour bar."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from bie.core.display import Panel, Picture
from bie.core.scan import ViewGrid
from bie.gui import theme
from bie.gui.sampling import sampled
from bie.gui.shading import Contrast, colour_table
from bie.gui.views.heading import small_font
from bie.gui.views.overlay import Overlay
from bie.gui.views.plot import PanelView, tick_label

BAR_WIDTH, AXIS_WIDTH = 50, 46
_BAR = 9


def frame_of(panel: Panel) -> object:
    """Pictures with the same frame show the same places, and zoom together."""
    if not isinstance(panel, Picture) or panel.image is None:
        return panel.title
    grid = panel.image.grid
    return isinstance(grid, ViewGrid), *np.array(grid.bounds, np.float32).tolist()


class ColourBar(pg.GraphicsWidget):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__()
        self._overlay = overlay
        self.setFixedWidth(BAR_WIDTH)
        self.setToolTip("Click to set the contrast")

    def boundingRect(self) -> QRectF:
        """A long label reaches into the gap beside it."""
        return QRectF(0, -2, self.width() + 8, self.height() + 4)

    def paint(self, painter: QPainter, *_: Any) -> None:
        low, high, colours = self._overlay.contrast
        height, table = self.height(), colour_table(colours)[:0:-1, None].copy()
        strip = pg.functions.ndarray_to_qimage(table, QImage.Format.Format_RGB32)
        painter.drawImage(QRectF(3, 0, _BAR, height), strip)
        painter.setPen(theme.colours().line)
        painter.drawRect(QRectF(3, 0, _BAR, height))
        painter.setFont(small_font())
        painter.setPen(theme.colours().dim)
        rough = (high - low) * 30 / max(height, 60)
        power = 10 ** np.floor(np.log10(rough))
        step = next(power * k for k in (1, 2, 5, 10) if power * k >= rough)
        for level in step * np.arange(np.ceil(low / step), np.floor(high / step) + 1) + 0.0:
            y = height * (high - level) / (high - low)
            painter.drawLine(pg.Point(3 + _BAR, y), pg.Point(5 + _BAR, y))
            place = QRectF(7 + _BAR, min(max(y - 7, -2), height - 12), 60, 14)
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, tick_label(level))


class PictureView(PanelView):
    def __init__(self) -> None:
        super().__init__()
        self.setAspectLocked(True)
        self.disableAutoRange()
        self.overlay = Overlay()
        self.addItem(self.overlay, ignoreBounds=True)
        self.bar = ColourBar(self.overlay)
        self.layout.addItem(self.bar, 2, 3)
        self.getAxis("left").setWidth(AXIS_WIDTH)
        # Qt paints all that borders on the image with each frame of a drag.
        for item in self.bar, self.heading, self.getAxis("left"), self.getAxis("bottom"):
            item.setCacheMode(self.CacheMode.DeviceCoordinateCache)

    @property
    def picture(self) -> Picture:
        return self.overlay.picture

    @property
    def frame(self) -> object:
        return frame_of(self.picture)

    @property
    def extent(self) -> QRectF:
        if (image := self.picture.image) is not None:
            left, right, bottom, top = image.grid.bounds
            return QRectF(left, bottom, right - left, top - bottom)
        path = self.picture.path[np.isfinite(self.picture.path[:, 0])]
        if not len(path):
            return QRectF(-50, -50, 100, 100)
        margin = 0.2 * np.ptp(path, axis=0).max() or 1.0
        return QRectF(*(path.min(axis=0) - margin), *(np.ptp(path, axis=0) + 2 * margin))

    def draw(self, picture: Picture, contrast: Contrast) -> None:
        old, self.overlay.picture = self.picture, picture
        self.heading.write(picture.title)
        self.set_contrast(contrast)
        grid = picture.image and picture.image.grid
        if grid != (old.image and old.image.grid):
            unit, ticks = f" ({grid.unit})" if grid and grid.unit else "", None
            if isinstance(grid, ViewGrid):
                views = range(0, grid.shape[0], -(-grid.shape[0] // 6))
                ticks = [[(grid.coordinates()[1][view, 0], str(view)) for view in views]]
            self.getAxis("left").setTicks(ticks)
            self.label_axis("bottom", ("across the beam" if ticks else "x") + unit)
            self.label_axis("left", "view" if ticks else "y" + unit)
        self.overlay.update()

    def decorate(self, has_axis: bool, has_bar: bool) -> None:
        if (has_axis, has_bar) != (self.getAxis("left").isVisible(), self.bar.isVisible()):
            self.showAxis("left", has_axis)
            self.bar.setVisible(has_bar)
            self.bar.setFixedWidth(BAR_WIDTH * has_bar)

    def is_on_bar(self, point: QPointF) -> bool:
        return bool(self.bar.isVisible() and self.bar.sceneBoundingRect().contains(point))

    def set_contrast(self, contrast: Contrast) -> None:
        if contrast != self.overlay.contrast:
            self.overlay.contrast = contrast
            self.bar.update()

    def value_at(self, x: float, y: float) -> float:
        image = self.picture.image
        return np.nan if image is None else float(sampled(image, np.array([[x, y]]))[0])

    def read_out(self, x: float, y: float) -> str:
        if (image := self.picture.image) is None:
            return f"x {x:.5g}  y {y:.5g}"
        grid = image.grid.whole or image.grid  # as the file counts, before any crop or binning
        column, row = np.floor(grid.to_pixels(np.array([x, y]))).astype(int)
        is_inside = bool(0 <= row < grid.shape[0] and 0 <= column < grid.shape[1])
        if isinstance(grid, ViewGrid):
            return f"view {row}, bin {column}" * is_inside
        places = max(0, 1 - int(np.floor(np.log10(grid.pixel))))
        where = f"x {x:.{places}f}  y {y:.{places}f} {grid.unit}".rstrip()
        return where + f"   column {column}, row {row}" * is_inside
