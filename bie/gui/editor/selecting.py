"""The tool that selects and drags points, handles and outlines."""

from collections.abc import Callable
from math import pi

import numpy as np

from bie.gui.editor.editor import Editor, about
from bie.gui.editor.figure import Figure, Motion, Spot
from bie.gui.editor.free_form import PolygonFigure
from bie.gui.editor.marking import figure_marks
from bie.gui.editor.tool import GRAB, Mark, Pointer, Tool, box
from bie.numerics.arrays import Array, Mask
from bie.results.overlay import placed

_LEAST_DRAG = 3
_MARGIN = 10
_TURN_STEP = pi / 12


def spot_under(editor: Editor, at: Pointer, reach: float = GRAB / 2) -> tuple[Figure, Spot] | None:
    found = None
    for figure in editor.figures.values():
        spot = figure.nearest(figure.from_picture(at.position))
        distance = float(at.distances(placed(spot.position, figure.placement)))
        if distance <= reach and not (figure.is_section and spot.position[0] < 0):
            found, reach = (figure, spot), distance
    return found


class Selecting(Tool):
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self._began: Pointer | None = None
        self._has_moved = self._is_on_nothing = False
        self._held: Figure | None = None
        self._change: Callable[[Pointer], Figure] | None = None
        self._click: Callable[[], None] = lambda: None
        self._band: Array | None = None

    @property
    def hint(self) -> str:  # type: ignore[override]
        if not self.editor.figures:
            return Tool.hint
        if len(self._grips(1.0)):
            return "The squares scale, and the ring turns. Arrow keys nudge. Ctrl constrains."
        return "Drag points or the outline, or drag around points. Double-click it to add one."

    def _point_under(self, at: Pointer) -> tuple[Figure, int] | None:
        found, reach = None, float(GRAB)
        for figure in self.editor.figures.values():
            distances = at.distances(figure.seen)
            if distances.min() < reach:
                found, reach = (figure, int(distances.argmin())), distances.min()
        return found

    def _grips(self, pixel: float) -> Array:
        """Around several selected points: four corners that scale them, and one that turns."""
        figure, bounds = self.editor.active, self.editor.bounds()
        if not figure or bounds is None or not figure.is_free_form or self.editor.chosen.sum() < 2:
            return np.zeros((0, 2))
        grips = box(bounds[0] - _MARGIN * pixel, bounds[1] + _MARGIN * pixel)
        grips[4] = (grips[1] + grips[2]) / 2 + (18 * pixel, 0)
        return grips

    def hover(self, at: Pointer) -> bool:
        is_on_grip = (at.distances(self._grips(at.pixel)) < GRAB).any()
        return bool(is_on_grip or self._point_under(at) or spot_under(self.editor, at))

    def press(self, at: Pointer) -> bool:
        editor = self.editor
        if not editor.figures or not editor.is_current:
            return False
        self._began, self._has_moved, self._change, self._held = at, False, None, None
        self._click = (lambda: None) if at.shift else editor.choose_none
        if (grips := at.distances(self._grips(at.pixel))).min(initial=np.inf) < GRAB:
            self._take_grip(int(grips.argmin()), at)
        elif point := self._point_under(at):
            self._take_point(*point, at)
        elif spot := spot_under(editor, at):
            self._take_outline(*spot, at)
        self._is_on_nothing = not self.hover(at)
        return True

    def _hold(self, figure: Figure, chosen: Mask, motion: Callable[[Pointer], Motion]) -> None:
        if not figure.locked[chosen].all():
            self._held = figure
            self._change = lambda at: figure.moved_as_seen(chosen, motion(at))

    def _shift(self, at: Pointer) -> Array:
        assert self._began
        shift = at.position - self._began.position
        return np.asarray(shift * np.eye(2)[np.abs(shift).argmax()] if at.control else shift)

    def _sliding(self, at: Pointer) -> Motion:
        return lambda points: points + self._shift(at)

    def _take_point(self, figure: Figure, index: int, at: Pointer) -> None:
        editor = self.editor
        alone = np.arange(len(figure.points)) == index
        before = editor.chosen if figure is editor.active else figure.nothing
        self._click = lambda: editor.choose(figure, before ^ alone if at.shift else alone)
        if at.shift:
            self._hold(figure, figure.outline_of == figure.outline_of[index], self._sliding)
        else:
            editor.choose(figure, before if before[index] else alone)
            self._hold(figure, editor.chosen, self._sliding)

    def _take_outline(self, figure: Figure, spot: Spot, at: Pointer) -> None:
        editor = self.editor
        whole = (figure.outline_of == spot.outline) & ~figure.handles
        before = editor.chosen if figure is editor.active else figure.nothing
        self._click = lambda: editor.choose(figure, whole | (before & at.shift))
        editor.choose(figure, before)
        if figure.is_free_form and (at.shift or before[whole].all()):
            self._hold(figure, whole | before, self._sliding)
        elif not figure.locked[whole].all():
            origin = figure.from_picture(np.zeros(2))
            self._held = figure
            self._change = lambda to: figure.bent(
                spot, figure.from_picture(self._shift(to)) - origin
            )

    def _take_grip(self, index: int, began: Pointer) -> None:
        figure, bounds = self.editor.active, self.editor.bounds()
        assert figure and bounds is not None
        centre, corners = bounds.mean(axis=0), box(*bounds)

        def turning(at: Pointer) -> Motion:
            angle = np.angle(complex(*(at.position - centre)) / complex(*(began.position - centre)))
            return about(
                centre,
                np.exp(1j * (np.round(angle / _TURN_STEP) * _TURN_STEP if at.control else angle)),
            )

        def scaling(at: Pointer) -> Motion:
            anchor = centre if at.shift else corners[(index + 2) % 4]
            span, shift = corners[index] - anchor, at.position - began.position
            # Points in a row have no height to scale.
            factors = 1 + shift / np.where(np.abs(span) > at.pixel, span, np.inf)
            factors = 1 + shift @ span / (span @ span + 1e-300) if at.control else factors
            return lambda points: anchor + factors * (points - anchor)

        self._click = lambda: None
        self._hold(figure, self.editor.chosen, turning if index == 4 else scaling)

    def drag(self, at: Pointer) -> None:
        if self._began is None:
            return
        self._has_moved |= bool(at.distances(self._began.position) >= _LEAST_DRAG)
        if not self._has_moved:
            return
        if self._change:
            self.editor.preview(self._change(at))
        elif self._is_on_nothing:
            self._band = np.sort([self._began.position, at.position], axis=0)

    def release(self, at: Pointer) -> None:
        if self._began is None:
            return
        editor = self.editor
        if not self._has_moved:
            self._click()
        elif self._change and self._held:
            moved = self._change(at)
            editor.figures[moved.name] = self._held
            editor.choose(moved, editor.chosen if editor.active is self._held else moved.nothing)
            editor.commit("Drag", lambda _: moved)
        elif self._band is not None:
            self._choose_within(self._band, at.shift)
        self._began = self._band = self._held = None

    def _choose_within(self, band: Array, is_added: bool) -> None:
        editor = self.editor
        inside = {
            figure: ((band[0] <= figure.seen) & (figure.seen <= band[1])).all(1) & ~figure.handles
            for figure in editor.figures.values()
        }
        figure = max(inside, key=lambda own: (inside[own].sum(), own is editor.active))
        kept = editor.chosen if is_added and figure is editor.active else figure.nothing
        editor.choose(figure, inside[figure] | kept)

    def double_click(self, at: Pointer) -> bool:
        editor = self.editor
        if point := self._point_under(at):
            if not point[0].handles[point[1]]:
                editor.switch_corners()
        elif (spot := spot_under(editor, at)) and isinstance(spot[0], PolygonFigure):
            editor.insert(spot[0], spot[1])
        return self.hover(at)

    @property
    def is_dragging(self) -> bool:
        return self._began is not None

    def cancel(self) -> None:
        if self._began is None:
            self.editor.choose_none()
        elif self._held and self._has_moved:
            self.editor.figures[self._held.name] = self._held
            self.editor.host.preview(None)
        self._began = self._band = self._held = None

    def take_back(self) -> None:
        self.editor.delete()

    def marks(self, pixel: float) -> list[Mark]:
        marks = []
        for figure in self.editor.figures.values():
            chosen = self.editor.chosen if figure is self.editor.active else figure.nothing
            marks += figure_marks(figure, chosen)
        if self._band is not None:
            marks.append(Mark(box(*self._band), "box"))
        elif len(grips := self._grips(pixel)) and not (self._held and self._has_moved):
            marks += [Mark(grips[[0, 1, 2, 3, 0]], "box"), Mark(grips[:4], "chosen", "grip")]
            marks.append(Mark(grips[4:], "chosen", "turn"))
        return marks
