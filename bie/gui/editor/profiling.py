"""Profiles of images, along a line that the user draws."""

from collections.abc import Sequence

import numpy as np

from bie.core.display import Line, Picture, Plot
from bie.gui.editor.tool import GRAB, Mark, Pointer, Tool
from bie.gui.sampling import sampled
from bie.numerics.arrays import Array


def profiles(pictures: Sequence[Picture], ends: Array | None) -> list[Plot]:
    """Along a line: one plot for the images on a common scale, and one for the signed ones."""
    images = [(picture, picture.image) for picture in pictures if picture.image is not None]
    if not images:
        return []
    grid, plots = images[0][1].grid, []
    if ends is None:  # their places are kept, so that the pictures do not move under the mouse
        ends = np.full((2, 2), grid.bounds[0] - grid.bounds[1]) + grid.centre
    count = min(int(np.abs(np.diff(grid.to_pixels(ends), axis=0)).max()) + 2, 20_000)
    points = np.linspace(ends[0], ends[1], count)
    distances = np.hypot(*(points - ends[0]).T)
    for is_signed in (False, True):
        own = [
            (p.title, sampled(image, points)) for p, image in images if bool(p.signed) == is_signed
        ]
        lines = [Line(title * (len(own) > 1), distances, values) for title, values in own]
        if lines:
            title = "Profile" if len(own) > 1 else f"Profile of {own[0][0]}"
            plots.append(Plot(title, "distance" + f" ({grid.unit})" * bool(grid.unit), lines))
    return plots


class Profiling(Tool):
    hint = "Drag a line across a picture, or drag its ends. Ctrl keeps it level or upright."
    draws = True

    def __init__(self) -> None:
        self.ends: Array | None = None
        self._held = 1

    def hover(self, at: Pointer) -> bool:
        return self.ends is not None and bool(at.distances(self.ends).min() < GRAB)

    def press(self, at: Pointer) -> bool:
        if self.ends is not None and self.hover(at):
            self._held = int(at.distances(self.ends).argmin())
        else:
            self.ends, self._held = np.array([at.position, at.position]), 1
        return True

    def drag(self, at: Pointer) -> None:
        if self.ends is not None:
            fixed = self.ends[1 - self._held]
            arm = at.position - fixed
            self.ends[self._held] = fixed + (
                arm * np.eye(2)[np.abs(arm).argmax()] if at.control else arm
            )

    def cancel(self) -> None:
        self.ends = None

    take_back = cancel

    def marks(self, pixel: float) -> list[Mark]:
        if self.ends is None:
            return []
        start, end = self.ends[:1], self.ends[1:]
        return [
            Mark(self.ends, "probe"),
            Mark(start, "probe", "square"),
            Mark(end, "probe", "circle"),
        ]
