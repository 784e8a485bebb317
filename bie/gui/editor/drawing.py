"""The tools that draw new outlines."""

from collections.abc import Callable

import numpy as np

from bie import nodes
from bie.core.controls import ControlPoints
from bie.core.node import Node
from bie.core.shape import Shape
from bie.gui.editor.figure import Figure
from bie.gui.editor.finding import sketch
from bie.gui.editor.free_form import FEWEST
from bie.gui.editor.tool import GRAB, Mark, Pointer, Tool, segments
from bie.numerics import bspline
from bie.numerics.arrays import Array

Done = Callable[[Figure], None]
_FREEHAND_SPACING = 24
_CLOSE = "Click the first point or press Enter to close."


class Stretching(Tool):
    """A circle from its centre, or an ellipse or rectangle from corner to corner."""

    draws = True

    def __init__(self, kind: type[Node], done: Done) -> None:
        self._kind, self._done = kind, done
        self._began: Array | None = None
        self._figure: Figure | None = None
        is_round = kind is nodes.Circle
        self.hint = (
            "Drag from the centre to the rim." if is_round else "Drag from corner to corner."
        )

    def press(self, at: Pointer) -> bool:
        self._began = at.position
        return True

    def drag(self, at: Pointer) -> None:
        if self._began is None:
            return
        (x, y), (dx, dy) = self._began.tolist(), (at.position - self._began).tolist()
        middle = {"x": x + dx / 2, "y": y + dy / 2, "angle": 0.0}
        if self._kind is nodes.Circle:
            place, sizes = {"x": x, "y": y}, {"radius": abs(complex(dx, dy))}
        elif self._kind is nodes.Ellipse:
            place, sizes = middle, {"a": abs(dx) / 2, "b": abs(dy) / 2}
        else:
            place, sizes = middle, {"width": abs(dx), "height": abs(dy)}
        is_visible = min(sizes.values()) > 2 * at.pixel
        self._figure = sketch(self._kind, **place, **sizes) if is_visible else None

    def release(self, at: Pointer) -> None:
        self.drag(at)
        figure = self._figure
        self.cancel()
        if figure:
            self._done(figure)

    def cancel(self) -> None:
        self._began = self._figure = None

    def marks(self, pixel: float) -> list[Mark]:
        return [Mark(self._figure.path, "chosen")] if self._figure else []


class Clicking(Tool):
    """A polygon, a spline or a Bezier outline, a point at a time."""

    draws = True

    def __init__(self, kind: type[Node], done: Done) -> None:
        self._kind, self._done = kind, done
        self._points: list[Array] = []
        self._arms: list[Array] = []
        self._corners: list[bool] = []
        self._next: Array | None = None
        self._pressed_at = 0
        self.hint = {
            nodes.Polygon.id: "Click each corner. ",
            nodes.Spline.id: "Click along the edge, with Shift at corners, or trace it. ",
            nodes.Bezier.id: "Click for a corner; drag for a smooth joint. ",
        }[kind.id] + _CLOSE

    def _is_closing(self, at: Pointer) -> bool:
        return len(self._points) >= FEWEST and bool(at.distances(self._points[0]) < GRAB)

    def _add(self, at: Pointer) -> None:
        if not self._points or at.distances(self._points[-1]) > 2:
            self._points.append(at.position)
            self._arms.append(np.zeros(2))
            self._corners.append(at.shift)

    def press(self, at: Pointer) -> bool:
        self._next = None
        if self._is_closing(at):
            self.finish()
        else:
            self._add(at)
        self._pressed_at = len(self._points)
        return True

    def drag(self, at: Pointer) -> None:
        if not self._points:
            return
        distance = at.distances(self._points[-1])
        if self._kind is nodes.Bezier:
            self._arms[-1] = (at.position - self._points[-1]) * (distance > 3)
        elif distance > _FREEHAND_SPACING and at.distances(self._points[0]) > 1.5 * GRAB:
            self._add(at)

    def release(self, at: Pointer) -> None:
        is_traced = len(self._points) > self._pressed_at
        if is_traced and at.distances(self._points[0]) < _FREEHAND_SPACING:
            self.finish()

    def hover(self, at: Pointer) -> bool:
        is_new = self._points and at.distances(self._points[-1]) > 2 and not self._is_closing(at)
        self._next = at.position if is_new else None
        return self._is_closing(at)

    def double_click(self, at: Pointer) -> bool:
        self.finish()
        return True

    def finish(self) -> None:
        if len(self._points) >= FEWEST:
            figure = self._sketch(np.array(self._points))
            self.cancel()
            self._done(figure)

    def take_back(self) -> None:
        del self._points[-1:], self._arms[-1:], self._corners[-1:]

    def cancel(self) -> None:
        self._points, self._arms, self._corners, self._next = [], [], [], None

    def _sketch(self, points: Array) -> Figure:
        count = len(points)
        if self._kind is nodes.Polygon:
            return sketch(self._kind, points=ControlPoints.single(points))
        if self._kind is nodes.Spline:
            corners = np.array([*self._corners, False][:count])
            # Not `bspline.through`: compiling that kernel would stall the window.
            joints = bspline.bezier_matrix(np.array([0, count]), corners)[::3]
            controls = np.linalg.solve(joints.toarray(), points)
            return sketch(
                self._kind, points=Shape.single(controls, 0, np.flatnonzero(corners).tolist())
            )
        arms, ahead = np.array([*self._arms, (0, 0)][:count]), np.roll(points, -1, axis=0)
        is_smooth, third = np.hypot(*arms.T)[:, None] > 0, (ahead - points) / 3
        leaving = points + np.where(is_smooth, arms, third)
        arriving = ahead - np.where(np.roll(is_smooth, -1, 0), np.roll(arms, -1, 0), third)
        controls = np.stack([points, leaving, arriving], axis=1).reshape(-1, 2)
        words = " ".join(np.where(is_smooth[:, 0], "G1", "C0"))
        return sketch(self._kind, points=ControlPoints.single(controls), continuity=words)

    def marks(self, pixel: float) -> list[Mark]:
        if not self._points:
            return []
        clicked, arms = np.array(self._points), np.array(self._arms)
        points = clicked if self._next is None else np.vstack([clicked, self._next])
        ends = np.stack([clicked - arms, clicked + arms], axis=1)[arms.any(axis=1)]
        return [
            Mark(self._sketch(points).path if len(points) >= FEWEST else points, "chosen"),
            Mark(segments(ends), "thin"),
            Mark(ends.reshape(-1, 2), "chosen", "handle"),
            Mark(clicked[1:], "chosen", "circle"),
            Mark(clicked[:1], "outline", "square"),
        ]
