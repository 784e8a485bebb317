"""The reliability probe by hand: pull on a fitted outline, and see what gives way."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from bie.core.display import as_one_line
from bie.graph.scheduler import Scheduler
from bie.gui.editor.editor import Editor
from bie.gui.editor.figure import Figure
from bie.gui.editor.selecting import spot_under
from bie.gui.editor.tool import GRAB, Mark, Pointer, Tool
from bie.numerics.arrays import Array
from bie.results.overlay import placed
from bie.results.probing import pulled

_SIGMAS = 2


class Response(NamedTuple):
    """How an outline follows when one point of it is pulled along its normal."""

    path: Array
    shifts: Array
    """Of each point of the path, for each unit that the held one moves."""
    normal: Array
    sd: float
    unit: str


def response(name: str, point: Array, scheduler: Scheduler) -> Response:
    """From one gentle refit. A hand moves by tens of standard deviations, which would tear it."""
    polygons = scheduler.value(name).polygons
    path = as_one_line(polygons.loops())
    before, after = (
        own[np.hypot(*(polygons.data - point).T).argmin()] for own in polygons.layout.neighbours
    )
    normal = (polygons.data[after] - polygons.data[before])[::-1] * (1, -1)
    normal /= np.hypot(*normal)
    sd = pulled(scheduler, name, point, point).sd
    pull = pulled(scheduler, name, point, point + _SIGMAS * sd * normal)
    shifts = (as_one_line(pull.loops) - path) / (abs(pull.sigmas) * sd or np.inf)
    return Response(path, shifts, normal, sd, pull.unit)


Ask = Callable[
    [Callable[[Scheduler], Response], Callable[[Response], None], Callable[[str], None]], None
]
"""Computes something elsewhere, and later hands over the result or why there is none."""


class Probing(Tool):
    hint = "Pull on a fitted outline to see how firmly the data hold it, and what else gives way."

    def __init__(self, editor: Editor, ask: Ask) -> None:
        self._editor, self._ask = editor, ask
        self._held: tuple[Figure, Array] | None = None
        self._to = np.zeros(2)
        self._answer: Response | str | None = None

    def hover(self, at: Pointer) -> bool:
        found = spot_under(self._editor, at, 2 * GRAB)
        return found is not None and not found[0].is_guide

    def press(self, at: Pointer) -> bool:
        if not (found := spot_under(self._editor, at, 2 * GRAB)) or found[0].is_guide:
            return False
        figure, point = self._held = held = found[0], found[1].position
        self._to, self._answer = point, None

        def take(answer: Response | str) -> None:
            if self._held is held:
                self._answer = answer

        self._ask(partial(response, figure.name, point), take, take)
        return True

    def drag(self, at: Pointer) -> None:
        if self._held:
            self._to = self._held[0].from_picture(at.position)

    def cancel(self) -> None:
        self._held = self._answer = None

    @property
    def verdict(self) -> tuple[str, bool] | None:
        """What to tell the user, and whether it is a refusal."""
        if self._held is None:
            return None
        if not isinstance(found := self._answer, Response):
            return found or "Refitting…", found is not None
        sigmas = abs((self._to - self._held[1]) @ found.normal) / found.sd
        sd = f"{found.sd:.2g} {found.unit}".rstrip()
        return f"Known to ± {sd} here. Pulled {sigmas:.1f} sd.", False

    def marks(self, pixel: float) -> list[Mark]:
        if self._held is None:
            return []
        figure, point = self._held
        string = placed(np.array([point, self._to]), figure.placement)
        marks = [Mark(string, "thin"), Mark(string, "probe", "circle")]
        if isinstance(found := self._answer, Response):
            reach = (self._to - point) @ found.normal
            marks.insert(0, Mark(figure.to_picture(found.path + reach * found.shifts), "probe"))
        return marks
