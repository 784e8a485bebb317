"""Which part of the canvas is in view."""

from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtGui import QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsView

from bie.gui.canvas.toolkit import NodeViewer

_ZOOM = (0.05, 3.0)


class Zooming(NodeViewer):
    _whole_graph_in_view = False
    """While it is, resizing keeps it so."""

    @property
    def extent(self) -> QRectF:
        whole = QRectF()
        for box in self.all_nodes():
            whole |= box.sceneBoundingRect().adjusted(-30, -16, 30, 32)
        return whole

    def show_all(self) -> None:
        self.show_region(self.extent)
        self._whole_graph_in_view = bool(self.all_nodes())

    def keep_selection_in_view(self) -> None:
        seen = needed = self.mapToScene(self.viewport().rect()).boundingRect()
        for box in self.selected_nodes():
            needed = needed | box.sceneBoundingRect().adjusted(-12, -6, 24, 6)
        if needed != seen:
            self.show_region(needed)

    def show_region(self, region: QRectF) -> None:
        size = self.viewport().size()
        across, down = size.width() / (region.width() or 1), size.height() / (region.height() or 1)
        self._look_at(region.center(), max(min(1.0, across, down), 1e-4))

    def _look_at(self, centre: QPointF, zoom: float) -> None:
        area = QRectF(QPointF(), self.viewport().size().toSizeF() / zoom)
        area.moveCenter(centre)
        self.set_scene_rect(area.getRect())

    def _update_scene(self) -> None:
        # Not fitInView, whose margins would shrink the view a little at every resize.
        self.setSceneRect(self._scene_range)
        zoom = self.viewport().width() / (self._scene_range.width() or 1)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self._whole_graph_in_view = False

    def resizeEvent(self, event: QResizeEvent) -> None:
        QGraphicsView.resizeEvent(self, event)
        if event.size().isEmpty():
            return
        if self._whole_graph_in_view:
            self.show_all()
        elif event.oldSize().isValid():
            self._look_at(self._scene_range.center(), self.transform().m11() or 1.0)
        else:
            self._look_at(QPointF(), 1.0)

    def zoom(self, eighths: float) -> None:
        """By an angle of the wheel, in eighths of a degree."""
        self._set_viewer_zoom(eighths)

    def _set_viewer_zoom(
        self, value: float, sensitivity: float | None = None, pos: QPoint | None = None
    ) -> None:
        zoom = self.transform().m11()
        if zoom > _ZOOM[0] if value < 0 else zoom < _ZOOM[1]:
            super()._set_viewer_zoom(value, sensitivity, pos)
