"""Handles for dragging control points."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from bie.core.controls import ControlPoints
from bie.core.model import Ref
from bie.gui import theme
from bie.gui.report import Report
from bie.gui.session import Session
from bie.numerics.arrays import Array
from bie.results.overlay import placed

_GRAB_PIXELS = 10


class Handles(pg.ScatterPlotItem):
    """Drag to move a point; with Shift, its whole outline. The edit is made on release."""

    def __init__(self, session: Session) -> None:
        super().__init__(pen=pg.mkPen("#000000"), brush=pg.mkBrush(theme.OUTLINE))
        self.session = session
        self.setZValue(10)
        self._shapes: Mapping[Ref, ControlPoints] = {}
        self._report = session.report
        self._held: tuple[Ref, ControlPoints, Any] | None = None

    def show_shapes(self, report: Report) -> None:
        if self._held is None:
            self._report = report
            self._draw(report.shapes)

    def _draw(self, shapes: Mapping[Ref, ControlPoints]) -> None:
        self._shapes = shapes
        points = np.vstack([np.zeros((0, 2)), *map(self._seen, shapes)])
        points = points[np.isfinite(points[:, 0])]
        self.setData(pos=points, size=8 if len(points) < 50 else 5)

    def _seen(self, ref: Ref) -> Array:
        """Where its points are drawn, with those that do not count infinitely far off."""
        points = self._shapes[ref].data
        is_idle = (points[:, :1] < 0) & (ref in self._report.sections)
        return np.where(is_idle, np.inf, placed(points, self._report.placements[ref]))

    def _nearest(self, position: QPointF) -> tuple[Ref, int] | None:
        reach, nearest = _GRAB_PIXELS * self.getViewBox().viewPixelSize()[0], None
        for ref in self._shapes:
            distances = np.hypot(*(self._seen(ref) - (position.x(), position.y())).T)
            if distances.min() < reach:
                reach, nearest = distances.min(), (ref, int(distances.argmin()))
        return nearest

    def hoverEvent(self, event: Any) -> None:
        if not event.isExit() and self._nearest(event.pos()):
            event.acceptDrags(Qt.MouseButton.LeftButton)
            self.setCursor(Qt.CursorShape.SizeAllCursor)
        else:
            self.unsetCursor()

    def mouseDragEvent(self, event: Any) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        if event.isStart() and is_left and (found := self._nearest(event.buttonDownPos())):
            ref, index = found
            shape = self._shapes[ref]
            outline = shape.layout.per_point(shape.layout.ids)
            whole = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._held = ref, shape, outline == outline[index] if whole else index
        if self._held is None:
            event.ignore()
            return
        event.accept()
        ref, shape, moving = self._held
        shift, points = event.pos() - event.buttonDownPos(), shape.data.copy()
        points[moving] += np.linalg.solve(
            self._report.placements[ref][:2].T, (shift.x(), shift.y())
        )
        moved = shape.like(points)
        self._draw({**self._shapes, ref: moved})
        if event.isFinish():
            self._held = None
            self.session.edit(f"Drag {ref.node}", lambda graph: graph.set(ref, moved))
        elif ref.node in self.session.graph.nodes:
            self.session.preview(lambda graph: graph.set(ref, moved))
