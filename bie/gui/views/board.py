"""Hands the mouse to the tool in use, and draws that tool's marks."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu

from bie.core.display import Panel
from bie.gui.editor.tool import Mark, Pointer, Tool, spacing
from bie.gui.views.gallery import Gallery
from bie.gui.views.picture import PictureView
from bie.gui.views.plot import PanelView
from bie.numerics.arrays import Array

_LEFT, _KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier


class Board(Gallery):
    worked = Signal()
    """The tool has been given something, and may have changed."""
    pointed = Signal()
    """The pointer has moved."""
    bar_clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.tool = Tool()
        self.subject: object = None
        """The frame of the pictures on which the tool works."""
        self.is_exporting = False
        self.menu = QMenu(self)
        self._held: PictureView | None = None
        self._hovered: PanelView | None = None
        self._pointer = QPointF()
        self._is_space_down = self._has_dragged = False
        self._clicked_with: Tool | None = None
        self._second_click: QPointF | None = None
        self._marked: set[PictureView] = set()
        self._redrawing = QTimer(self, singleShot=True, interval=33)
        self._redrawing.timeout.connect(self._redraw_marks)

    @property
    def worked_on(self) -> list[PictureView]:
        return [view for view in self.pictures if view.frame == self.subject]

    def draw(self, panels: Sequence[Panel], arrows: Array | None, is_preview: bool) -> None:
        if self._held:  # nothing may move under the mouse
            new = {(type(panel), panel.title): panel for panel in panels}
            old = (
                view.picture if isinstance(view, PictureView) else view.shown for view in self.views
            )
            panels = [new.get((type(panel), panel.title), panel) for panel in old if panel]
        super().draw(panels, arrows, is_preview)
        self._redrawing.stop()  # every picture is about to be painted

    def _is_marked(self, view: PictureView) -> bool:
        """Only the first picture and the one under the pointer, to leave the others clear."""
        own = self.worked_on
        return view in own and view in (own[0], self._held or self._hovered)

    def marks(self, view: PictureView, pixel: float) -> list[Mark]:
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
        if self._has_dragged:
            self.worked.emit()
        self._has_dragged = False
        self._redrawing.stop()
        marked = {view for view in self.worked_on if self._is_marked(view)}
        for view in marked | self._marked:
            view.overlay.update()
        self._marked = marked

    def read_out(self) -> str:
        """The place under the pointer, and the value there of each picture that shows it."""
        if (view := self._hovered) not in self.views or view is None:
            return ""
        x, y = view.vb.mapSceneToView(self._pointer).toTuple()
        if self._held:
            return view.read_out(x, y)  # type: ignore[no-any-return]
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

    def _offer_press(self, event: QMouseEvent) -> bool:
        view = self._track(event)
        is_for_tool = event.button() == _LEFT and view in self.worked_on and not self._is_space_down
        if view and is_for_tool and self.tool.press(self._at(view, event)):
            self._held = view
            self.worked.emit()
        return self._held is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._clicked_with = self.tool
        if self._offer_press(event):
            return
        bars = [own for own in self.pictures if own.is_on_bar(self._pointer)]
        if event.button() == Qt.MouseButton.RightButton:
            self.menu.popup(event.globalPosition().toPoint())
        elif bars:
            self.bar_clicked.emit(bars[0])
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        view = self._track(event)
        if self._held:
            self.tool.drag(self._at(self._held, event))
            self._has_dragged = True
            self.redraw_marks()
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
            tool, at, second = self.tool, self._at(view, event), self._second_click
            self._second_click = None
            tool.release(at)
            is_still = second is not None and (second - self._pointer).manhattanLength() < 4
            if is_still and not tool.double_click(at):
                self.show_all()
            self.worked.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """It counts on release, since a click and a drag soon after begin the same way."""
        if self._clicked_with is not self.tool:  # the first click closed a drawn shape
            return
        if self._offer_press(event):
            self._second_click = self._pointer
        else:
            self.show_all()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._is_space_down |= event.key() == Qt.Key.Key_Space

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._is_space_down &= event.key() != Qt.Key.Key_Space or event.isAutoRepeat()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._is_space_down = False
        super().focusOutEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hovered = None
        self.redraw_marks()
        self.pointed.emit()
