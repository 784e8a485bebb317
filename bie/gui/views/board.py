"""Lays out panels, zooms pictures together, and hands the mouse to the tool in use."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QMenu

from bie.core.display import Panel, Picture, Plot
from bie.gui import theme
from bie.gui.editor.tool import Mark, Pointer, Tool, spacing
from bie.gui.views.arranging import arrange
from bie.gui.views.contrast import Contrasts
from bie.gui.views.picture import PictureView
from bie.gui.views.plot import PanelView, PlotView
from bie.numerics.arrays import Array

_LEFT, _KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier


class Board(pg.GraphicsView):
    worked = Signal()
    """The tool has been given something, and may have changed."""
    pointed = Signal()
    """The pointer has moved."""
    bar_clicked = Signal(object)

    def __init__(self) -> None:
        self.views: list[PanelView] = []
        super().__init__()
        self.tool, self.contrasts = Tool(), Contrasts()
        self.subject: object = None
        """The frame of the pictures on which the tool works."""
        self.is_exporting = False
        self.menu = QMenu(self)
        self._spare_pictures: list[PictureView] = []
        self._spare_plots: list[PlotView] = []
        # pyqtgraph's own linking feeds back on itself when the aspect ratio is locked.
        self._regions: dict[object, QRectF] = {}
        self._held: PictureView | None = None
        self._hovered: PanelView | None = None
        self._pointer = QPointF()
        self._plan: object = None
        self._marked: set[PictureView] = set()
        self._redrawing = QTimer(self, singleShot=True, interval=16)
        self._redrawing.timeout.connect(self._redraw_marks)
        theme.on_change(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.setBackground(theme.colours().background)
        for view in (*self._spare_pictures, *self._spare_plots):
            view.restyle()

    @property
    def pictures(self) -> list[PictureView]:
        return [view for view in self.views if isinstance(view, PictureView)]

    @property
    def worked_on(self) -> list[PictureView]:
        return [view for view in self.pictures if view.frame == self.subject]

    def draw(self, panels: Sequence[Panel], arrows: Array | None, holds_contrast: bool) -> None:
        if self._held:  # nothing may move under the mouse
            new = {(type(panel), panel.title): panel for panel in panels}
            old = (
                view.picture if isinstance(view, PictureView) else view.shown for view in self.views
            )
            panels = [new.get((type(panel), panel.title), panel) for panel in old if panel]
        pictures = [panel for panel in panels if isinstance(panel, Picture)]
        plots = [panel for panel in panels if isinstance(panel, Plot)]
        self._spare_pictures += [self._new_picture() for _ in pictures[len(self._spare_pictures) :]]
        self._spare_plots += [PlotView() for _ in plots[len(self._spare_plots) :]]
        views = [*self._spare_pictures[: len(pictures)], *self._spare_plots[: len(plots)]]
        for view, picture in zip(self._spare_pictures, pictures, strict=False):
            frame = view.frame
            view.draw(picture, self.contrasts.of(picture, holds_contrast))
            view.overlay.arrows = arrows if picture is pictures[0] else None
            if view.frame != frame or view.frame not in self._regions:
                self._keep_region(view)
        for view in self._spare_pictures[len(pictures) :]:
            view.overlay.picture = Picture("")  # lets go of the image
        for chart, plot in zip(self._spare_plots, plots, strict=False):
            chart.draw(plot)
        for view in {*views} ^ {*self.views}:
            self.scene().addItem(view) if view in views else self.scene().removeItem(view)
        self.views = views
        if (
            plan := [(view, getattr(view, "frame", 0)) for view in views]
        ) != self._plan or not holds_contrast:
            self._plan = plan
            self._arrange()

    def _new_picture(self) -> PictureView:
        view = PictureView()
        view.overlay.marks = partial(self._marks, view)
        view.vb.sigRangeChangedManually.connect(lambda _: self._look_at(view, view.vb.viewRect()))
        view.vb.sigResized.connect(lambda _: self._keep_region(view))
        return view

    def _is_marked(self, view: PictureView) -> bool:
        """Only the first picture and the one under the pointer, to leave the others clear."""
        own = self.worked_on
        return view in own and view in (own[0], self._held or self._hovered)

    def _marks(self, view: PictureView, pixel: float) -> list[Mark]:
        marks = self.tool.marks(pixel) if self._is_marked(view) else []
        if self.is_exporting or view is not (self._held or self._hovered):
            return [mark for mark in marks if self._is_always_shown(mark, pixel)]
        return marks

    def _is_always_shown(self, mark: Mark, pixel: float) -> bool:
        """Crowded points would hide their outline and its band, so they wait for the pointer."""
        if mark.symbol == "line" or mark.ink == "probe":
            return not (self.is_exporting and mark.ink in ("thin", "box"))
        is_crowded = mark.ink == "outline" and spacing(mark.points) < 20 * pixel
        return not (self.is_exporting or is_crowded)

    def redraw_marks(self) -> None:
        """Soon: a mouse moves more often than a screen is drawn, and painting slows the worker."""
        if not self._redrawing.isActive():
            self._redrawing.start()

    def _redraw_marks(self) -> None:
        marked = {view for view in self.worked_on if self._is_marked(view)}
        for view in marked | self._marked:
            view.overlay.update()
        self._marked = marked

    def _arrange(self) -> None:
        arrange(self.views, self.viewport().width(), self.viewport().height())

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if self.views:
            self._arrange()

    def _keep_region(self, view: PictureView) -> None:
        view.setRange(self._regions.setdefault(view.frame, view.extent), padding=0)

    def _look_at(self, view: PictureView, region: QRectF) -> None:
        self._regions[view.frame] = region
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
        for view in self.worked_on[:1]:
            view.vb.scaleBy((1 / factor, 1 / factor))
            self._look_at(view, view.vb.viewRect())

    def place_of(self, point: Sequence[float], index: int = 0) -> QPoint:
        """Where in the widget a panel shows a point."""
        place: QPoint = self.mapFromScene(self.views[index].vb.mapViewToScene(QPointF(*point)))
        return place

    def read_out(self) -> str:
        """The place under the pointer, and the value there of each picture that shows it."""
        if (view := self._hovered) not in self.views or view is None:
            return ""
        x, y = view.vb.mapSceneToView(self._pointer).toTuple()
        alike = [own for own in self.pictures if own.frame == getattr(view, "frame", None)]
        values = [(own.title, own.value_at(x, y)) for own in alike]
        known = [f"{title} {value:.5g}" for title, value in values if np.isfinite(value)]
        return "   ".join([view.read_out(x, y), *known])

    def _track(self, event: QMouseEvent) -> PanelView | None:
        self._pointer = self.viewportTransform().inverted()[0].map(event.position())
        under = (view for view in self.views if view.vb.sceneBoundingRect().contains(self._pointer))
        self._hovered = next(under, None)
        return self._hovered

    def _at(self, view: PanelView, event: QMouseEvent) -> Pointer:
        position, keys = view.vb.mapSceneToView(self._pointer), event.modifiers()
        return Pointer(
            np.array(position.toTuple()),
            view.vb.viewPixelSize()[0],
            bool(keys & _KEYS.ShiftModifier),
            bool(keys & _KEYS.ControlModifier),
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        view, is_left = self._track(event), event.button() == _LEFT
        bars = [own for own in self.pictures if own.bar.sceneBoundingRect().contains(self._pointer)]
        if is_left and bars:
            self.bar_clicked.emit(bars[0])
        elif is_left and view in self.worked_on and view and self.tool.press(self._at(view, event)):
            self._held = view
            self.worked.emit()
        elif event.button() == Qt.MouseButton.RightButton and not self._held:
            self.menu.popup(event.globalPosition().toPoint())
        elif not self._held:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        view = self._track(event)
        if self._held:
            self.tool.drag(self._at(self._held, event))
            self.worked.emit()
            return
        super().mouseMoveEvent(event)
        is_near = view in self.worked_on and view and self.tool.hover(self._at(view, event))
        shapes = Qt.CursorShape
        usual = shapes.CrossCursor if view and self.tool.draws else shapes.ArrowCursor
        self.viewport().setCursor(shapes.PointingHandCursor if is_near else usual)
        self.redraw_marks()
        self.pointed.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._track(event)
        if self._held is None:
            super().mouseReleaseEvent(event)
        elif event.button() == _LEFT:
            view, self._held = self._held, None
            self.tool.release(self._at(view, event))
            self.worked.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        view = self._track(event)
        if view in self.worked_on and view and self.tool.double_click(self._at(view, event)):
            self.worked.emit()
        else:
            self.show_all()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hovered = None
        self.redraw_marks()
        self.pointed.emit()
