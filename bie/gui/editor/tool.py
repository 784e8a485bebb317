"""What the tools share: the pointer that they are given, and the marks that they have drawn."""

from typing import Literal, NamedTuple

import numpy as np

from bie.numerics.arrays import Array

GRAB = 8
"""How near, in screen pixels, the pointer must come to take hold of something."""
Ink = Literal["outline", "guide", "chosen", "locked", "thin", "box", "probe"]
Symbol = Literal["line", "circle", "square", "diamond", "handle", "grip", "turn"]


class Pointer(NamedTuple):
    position: Array
    pixel: float
    """The size of a screen pixel in the picture."""
    shift: bool = False
    control: bool = False

    def distances(self, points: Array) -> Array:
        """In screen pixels. A point that is NaN is infinitely far."""
        gaps = np.hypot(*(points - self.position).T) / self.pixel
        return np.asarray(np.where(np.isnan(gaps), np.inf, gaps))


class Mark(NamedTuple):
    """A line, which NaN breaks, or a symbol at each point."""

    points: Array
    ink: Ink
    symbol: Symbol = "line"


def box(low: Array, high: Array) -> Array:
    """A rectangle's corners, counter-clockwise, with the first again at the end."""
    return np.array([low, (high[0], low[1]), high, (low[0], high[1]), low])


def segments(pairs: Array) -> Array:
    """Pairs of points as one broken line."""
    return np.concatenate([pairs, np.full_like(pairs[:, :1], np.nan)], axis=1).reshape(-1, 2)


def spacing(points: Array) -> float:
    """The usual distance from one point to the next."""
    gaps = np.hypot(*np.diff(points, axis=0).T)
    gaps = np.sort(gaps[np.isfinite(gaps)])
    return float(gaps[len(gaps) // 2]) if len(gaps) > 3 else np.inf


class Tool:
    """By itself it takes nothing, which leaves the mouse to pan."""

    hint = "Drag to pan. Scroll to zoom. Double-click to see everything."
    draws = False

    def press(self, at: Pointer) -> bool:
        """Whether it wants the drag that follows."""
        return False

    def drag(self, at: Pointer) -> None:
        pass

    def release(self, at: Pointer) -> None:
        pass

    def hover(self, at: Pointer) -> bool:
        """Whether there is something to take hold of."""
        return False

    def double_click(self, at: Pointer) -> bool:
        return False

    def finish(self) -> None:
        pass

    def take_back(self) -> None:
        pass

    def cancel(self) -> None:
        pass

    def marks(self, pixel: float) -> list[Mark]:
        return []
