"""Shows panels side by side, and zooms pictures of the same frame together."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QRectF

from bie.core.display import Panel, Picture, Plot
from bie.gui import theme
from bie.gui.editor.tool import Mark
from bie.gui.views.arranging import arrange
from bie.gui.views.contrast import Contrasts
from bie.gui.views.picture import PictureView
from bie.gui.views.plot import PanelView, PlotView
from bie.numerics.arrays import Array


class Gallery(pg.GraphicsView):
    def __init__(self) -> None:
        self.views: list[PanelView] = []
        super().__init__()
        self.contrasts = Contrasts()
        # Views are kept and used again, since one takes longer to make than a frame may.
        self._pictures: list[PictureView] = []
        self._plots: list[PlotView] = []
        # pyqtgraph's own linking feeds back on itself when the aspect ratio is locked.
        self._regions: dict[object, QRectF] = {}
        theme.on_change(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.setBackground(theme.colours().background)
        for view in (*self._pictures, *self._plots):
            view.restyle()

    @property
    def pictures(self) -> list[PictureView]:
        return [view for view in self.views if isinstance(view, PictureView)]

    def marks(self, view: PictureView, pixel: float) -> list[Mark]:
        """What to draw over a picture."""
        return []

    def draw(self, panels: Sequence[Panel], arrows: Array | None, is_preview: bool) -> None:
        """In a preview, the colour scales and places of the panels stay as they are."""
        pictures = [panel for panel in panels if isinstance(panel, Picture)]
        plots = [panel for panel in panels if isinstance(panel, Plot)]
        self._pictures += [self._new_picture() for _ in pictures[len(self._pictures) :]]
        self._plots += [PlotView() for _ in plots[len(self._plots) :]]
        views = [*self._pictures[: len(pictures)], *self._plots[: len(plots)]]
        for view, picture in zip(self._pictures, pictures, strict=False):
            frame = view.frame
            view.draw(picture, self.contrasts.of(picture, is_preview))
            view.overlay.arrows = arrows if picture is pictures[0] else None
            if view.frame != frame or view.frame not in self._regions:
                self._keep_region(view)
        for view in self._pictures[len(pictures) :]:
            view.overlay.picture = Picture("")  # lets go of the image
        for chart, plot in zip(self._plots, plots, strict=False):
            chart.draw(plot)
        changed, self.views = {*views} ^ {*self.views}, views
        for view in changed:
            self.scene().addItem(view) if view in views else self.scene().removeItem(view)
        if changed or not is_preview:
            self._arrange()

    def _new_picture(self) -> PictureView:
        view = PictureView()
        view.overlay.marks = partial(self.marks, view)
        view.vb.sigRangeChangedManually.connect(lambda _: self._follow(view))
        view.vb.sigResized.connect(lambda _: self._keep_region(view))
        return view

    def _arrange(self) -> None:
        if self.views:
            arrange(self.views, self.viewport().width(), self.viewport().height())

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _keep_region(self, view: PictureView) -> None:
        view.setRange(self._regions.setdefault(view.frame, view.extent), padding=0)

    def _follow(self, view: PictureView) -> None:
        self._regions[view.frame] = view.vb.viewRect()
        for other in self.pictures:
            if other is not view:
                self._keep_region(other)

    def forget(self) -> None:
        self._regions.clear()
        self.contrasts = Contrasts()

    def show_all(self) -> None:
        self._regions.clear()
        for view in self.views:
            self._keep_region(view) if isinstance(view, PictureView) else view.show_all()

    def zoom(self, factor: float) -> None:
        for view in self.pictures[:1]:
            view.vb.scaleBy((1 / factor, 1 / factor))
            self._follow(view)

    def place_of(self, point: Sequence[float], index: int = 0) -> QPoint:
        """Where in the widget a panel shows a point."""
        place: QPoint = self.mapFromScene(self.views[index].vb.mapViewToScene(QPointF(*point)))
        return place
