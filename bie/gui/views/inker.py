"""Draws lines, bands, arrows and symbols, at a cost that goes by what can be seen of them."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from bie.core.display import as_quadrilaterals
from bie.gui.editor.tool import Symbol, segments, spacing
from bie.numerics.arrays import Array, Mask
from bie.numerics.polygon import as_complex, as_points

_SHADOW = QColor(0, 0, 0, 150)
_MOST_SYMBOLS = 600
_MOST_WIDE_VERTICES = 1500
"""Qt strokes a line over one pixel wide about twenty times more slowly."""
_LONGEST_ARROW, _ARROW_SPACING = 30, 13


class Inker:
    """It takes the painter's coordinates, and paints in the screen's so that widths are pixels."""

    def __init__(self, painter: QPainter, visible: QRectF) -> None:
        self._painter, to_screen = painter, painter.transform()
        self.scale = np.array([to_screen.m11(), to_screen.m22()])
        self.origin = np.array([to_screen.dx(), to_screen.dy()])
        self.window = to_screen.mapRect(visible)
        painter.resetTransform()

    def _on_screen(self, points: Array) -> Array:
        return np.asarray(np.clip(points * self.scale + self.origin, -1e6, 1e6))

    def _is_seen(self, low: Array, high: Array) -> Mask:
        """Which boxes reach into the window. One with a NaN does not."""
        own = self.window.adjusted(-8, -8, 8, 8)
        across = (high[:, 0] > own.left()) & (low[:, 0] < own.right())
        return across & (high[:, 1] > own.top()) & (low[:, 1] < own.bottom())

    def line(
        self,
        points: Array,
        colour: QColor,
        width: float,
        is_dashed: bool = False,
        has_shadow: bool = False,
    ) -> None:
        """NaN breaks it. With a shadow it shows on any image."""
        if len(points):
            self._stroke(self._on_screen(points), colour, width, is_dashed, has_shadow)

    def _stroke(
        self, points: Array, colour: QColor, width: float, is_dashed: bool, has_shadow: bool
    ) -> None:
        if len(points) > _MOST_WIDE_VERTICES:  # keep one vertex in each pixel, and every end
            steps = np.diff(np.floor(points), axis=0)
            is_new = (steps[:, 0] != 0) | (steps[:, 1] != 0)
            points = points[np.append(True, is_new) | np.append(np.isnan(steps[:, 0]), True)]
        edges = self._is_seen(
            np.minimum(points[:-1], points[1:]), np.maximum(points[:-1], points[1:])
        )
        if not edges.any():
            return
        leaving = np.append(edges, False)
        used = leaving | np.append(False, edges)
        path = pg.arrayToQPath(*points[used].T, connect=leaving[used], finiteCheck=False)
        is_light = used.sum() <= _MOST_WIDE_VERTICES
        if has_shadow and is_light:
            self._painter.strokePath(path, QPen(_SHADOW, width + 2))
        style = Qt.PenStyle.DashLine if is_dashed else Qt.PenStyle.SolidLine
        self._painter.strokePath(path, QPen(colour, width if is_light else min(width, 1), style))

    def bands(self, bands: Sequence[tuple[Array, Array]], colour: QColor) -> None:
        """As one shape, so that no seams show. A band that its outline would cover is left out."""
        wide = [(a, b) for a, b in bands if (np.abs(a - b) * np.abs(self.scale) > 0.5).any()]
        corners = self._on_screen(as_quadrilaterals(wide))
        corners = corners[self._is_seen(corners.min(axis=1), corners.max(axis=1))]
        if len(corners):
            connect = np.tile([True, True, True, False], len(corners))
            path = pg.arrayToQPath(*corners.reshape(-1, 2).T, connect=connect)
            path.setFillRule(Qt.FillRule.WindingFill)
            self._painter.fillPath(path, colour)

    def arrows(self, feet: Array, vectors: Array, colour: QColor) -> None:
        """Where they would crowd, one stands for the mean of its neighbours."""
        feet = self._on_screen(feet)
        along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(feet, axis=0).T))])
        _, firsts, counts = np.unique(along // _ARROW_SPACING, True, return_counts=True)
        shafts = np.add.reduceat(as_complex(vectors * self.scale), firsts) / counts
        shafts *= _LONGEST_ARROW / (np.abs(shafts).max() or 1.0)
        tips = as_complex(feet[firsts + counts // 2]) + shafts
        barbs = shafts * np.minimum(0.4, 5 / (np.abs(shafts) + 1e-9))
        ends = [tips - shafts, *(tips - barbs * np.exp(turn) for turn in (0.45j, -0.45j))]
        pairs = np.concatenate([np.stack([as_points(tips), as_points(end)], 1) for end in ends])
        self._stroke(segments(pairs), colour, 1.3, False, True)

    def symbols(self, points: Array, colour: QColor, symbol: Symbol) -> None:
        if not len(points):
            return
        painter, points = self._painter, self._on_screen(points)
        points = points[self._is_seen(points, points)]
        if len(points) > _MOST_SYMBOLS:
            painter.setPen(QPen(colour, 1))
            painter.drawPoints(pg.functions.arrayToQPolygonF(*points.T))
            return
        size = {"handle": 2.8, "turn": 7.0}.get(symbol, min(max(spacing(points) / 4, 1.8), 3.5))
        is_hollow = symbol in ("handle", "grip", "turn")
        painter.setPen(QPen(colour if is_hollow else QColor("black"), 1))
        painter.setBrush(QColor("white") if is_hollow else colour)
        diamond = QPolygonF(
            [QPointF(x, y) * 1.4 * size for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1))]
        )
        for x, y in points.tolist():
            if symbol in ("square", "grip"):
                painter.drawRect(QRectF(x - size, y - size, 2 * size, 2 * size))
            elif symbol == "diamond":
                painter.drawPolygon(diamond.translated(x, y))
            else:
                painter.drawEllipse(QPointF(x, y), size, size)
            if symbol == "turn":
                painter.drawArc(QRectF(x - 3.5, y - 3.5, 7, 7), 0, 270 * 16)
                barb = (1.5, -1.5), (3.5, 1), (5.5, -1.5)
                painter.drawPolyline([QPointF(x + dx, y + dy) for dx, dy in barb])
