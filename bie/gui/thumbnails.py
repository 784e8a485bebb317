"""Small pictures of values. A `QImage` may be painted on any thread."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from bie.core.curves import Curves
from bie.core.display import Exhibit, Panel, Picture
from bie.core.image import Image
from bie.gui import theme
from bie.gui.shading import colour_table, levels
from bie.numerics.arrays import Array

_SIDE = 96
_MOST_POINTS, _MOST_PIECES = 2000, 100
_GREYS = [0, *colour_table("Grey")[1:].tolist()]
"""A missing pixel is clear."""
_made: WeakKeyDictionary[Any, QImage | None] = WeakKeyDictionary()


def thumbnail(value: Any) -> QImage | None:
    """The same object for as long as the value lives."""
    if not isinstance(value, Image | Curves | Exhibit):
        return None
    try:
        if value not in _made:
            _made[value] = next((drawn(panel, _SIDE) for panel in _panels(value)), None)
    except Exception:  # a plug-in's drawing fault is reported when its node is viewed
        return None
    return _made[value]


def _panels(value: Image | Curves | Exhibit) -> Sequence[Panel]:
    if isinstance(value, Image):
        return [Picture("", value)]
    if isinstance(value, Curves):
        return [Picture("", None, value.polygons.loops())]
    return value.panels("")


def drawn(panel: Panel, side: int) -> QImage:
    """A panel with no axes or text, in a square."""
    if isinstance(panel, Picture):
        image, lines = panel.image, [(panel.path, "solid")]
    else:
        image, lines = None, [(np.c_[own.x, own.y], own.style) for own in panel.lines]
    to_scale = isinstance(panel, Picture) or panel.frame is not None
    bounds = image.grid.bounds if image else getattr(panel, "frame", None) or _around(lines)
    low, span = np.array(bounds[::2]), np.subtract(bounds[1::2], bounds[::2])
    scale = side / np.maximum(span.max() if to_scale else span, 1e-300) * np.array([1, -1])

    def placed(points: Array) -> Array:
        return np.asarray((points - low - span / 2) * scale + side / 2)

    canvas = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    canvas.fill(Qt.GlobalColor.transparent)
    with QPainter(canvas) as painter:
        hint = QPainter.RenderHint
        painter.setRenderHints(hint.Antialiasing | hint.SmoothPixmapTransform)
        if image:
            corners = (QPointF(*own) for own in placed(np.array([low, low + span])))
            painter.drawImage(QRectF(*corners).normalized(), _grey(image, side))
        for points, style in lines:
            is_solid = style == "solid"
            colour = QColor(theme.THEMES["Dark"].outline if is_solid else "#60909090")
            painter.setPen(QPen(colour, 2.5 if is_solid else 1))
            _draw_line(painter, placed(points), style == "dots")
    return canvas


def _around(lines: Sequence[tuple[Array, Any]]) -> tuple[float, float, float, float]:
    points = np.vstack([np.zeros((0, 2)), *(own for own, _ in lines)])
    points = points[np.isfinite(points).all(axis=1)]
    low, high = (points.min(0), points.max(0)) if len(points) else (np.zeros(2), np.ones(2))
    margin = 0.06 * (high - low)
    (left, bottom), (right, top) = low - margin, high + margin
    return left, right, bottom, top


def _draw_line(painter: QPainter, points: Array, as_dots: bool) -> None:
    pieces = np.split(points, np.flatnonzero(~np.isfinite(points).all(axis=1)))
    for piece in pieces[:: 1 + len(pieces) // _MOST_PIECES]:
        if not len(piece := piece[np.isfinite(piece).all(axis=1)]):
            continue
        # Wide lines are slow to stroke, so a vertex is kept only every few pixels.
        is_kept = np.ones(len(piece), np.bool_)
        is_kept[1:-1] = np.diff(piece[:-1] // 3, axis=0).any(axis=1)
        line = arrayToQPolygonF(*piece[is_kept][:: 1 + is_kept.sum() // _MOST_POINTS].T)
        (painter.drawPoints if as_dots else painter.drawPolyline)(line)


def _grey(image: Image, side: int) -> QImage:
    stride = 1 + max(image.data.shape) // (2 * side)
    values = image.data[::stride, ::stride]
    known = values[np.isfinite(values)]
    known = np.sort(known[:: 1 + 2 * (known.size // 8000)])
    low, high = known[[known.size // 500, -1 - known.size // 500]] if known.size else (0.0, 1.0)
    pixels = levels(values.copy(), *((low, high) if high > low else (low - 1, high + 1)))
    rows, columns = pixels.shape
    grey = QImage(pixels.tobytes(), columns, rows, columns, QImage.Format.Format_Indexed8).copy()
    grey.setColorTable(_GREYS)
    return grey
