"""The figures on show, which of their points are selected, and the commands on those."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Protocol

import numpy as np

from bie.core.errors import BieError
from bie.graph.document import Graph
from bie.gui.editor.adding import without
from bie.gui.editor.figure import Figure, Motion, Spot
from bie.gui.editor.free_form import PolygonFigure
from bie.gui.editor.primitives import PrimitiveFigure
from bie.numerics.arrays import Array, Mask
from bie.numerics.polygon import as_complex, as_points


class Host(Protocol):
    @property
    def graph(self) -> Graph: ...

    def edit(self, label: str, edit: Callable[[Graph], Graph], merge: bool = False) -> bool:
        """Make one undoable change, or say why not. With `merge`, repeats are one step."""

    def preview(self, graph: Graph | None) -> None:
        """Show what a graph would give, or with None, the real one again."""

    def select(self, name: str) -> None: ...


def about(centre: Array, factor: complex) -> Motion:
    """A turn and a magnification."""
    return lambda points: centre + as_points(factor * as_complex(points - centre))


class Editor:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.figures: dict[str, Figure] = {}
        self.chosen: Mask = np.zeros(0, np.bool_)
        """Among the points of the active figure."""
        self._active = ""
        self._graph: Graph | None = None

    @property
    def active(self) -> Figure | None:
        return self.figures.get(self._active)

    @property
    def is_current(self) -> bool:
        """False between someone else's change to the graph and the figures that follow from it."""
        return self._graph is self.host.graph

    def show(self, graph: Graph, figures: Mapping[str, Figure]) -> None:
        self.figures, self._graph = dict(figures), graph
        if self.active is None or len(self.active.points) != len(self.chosen):
            outlines = [figure for figure in figures.values() if not figure.is_guide]
            if first := self.active or next(iter(outlines or figures.values()), None):
                self.choose(first, first.nothing)
            else:
                self._active, self.chosen = "", np.zeros(0, np.bool_)

    def choose(self, figure: Figure, chosen: Mask) -> None:
        self._active, self.chosen = figure.name, chosen

    def choose_all(self) -> None:
        """The whole of each outline that is partly selected, or if there is none, all."""
        if figure := self.active:
            whole = np.isin(figure.outline_of, figure.outline_of[self.chosen]) & ~figure.handles
            self.chosen = whole if (whole & ~self.chosen).any() else ~figure.handles

    def choose_none(self) -> None:
        self.chosen = np.zeros_like(self.chosen)

    def preview(self, figure: Figure) -> None:
        self.figures[figure.name] = figure
        with suppress(BieError):  # the reason is given on release
            self.host.preview(figure.applied(self.host.graph))

    def commit(self, verb: str, change: Callable[[Figure], Figure], merge: bool = False) -> None:
        """Change the active figure, as one step to undo."""
        if (old := self.active) is None or not self.is_current:
            return

        def edit(graph: Graph) -> Graph:
            new = change(old)
            graph = new.applied(graph)
            self.figures[new.name], self._graph = new, graph
            if len(new.points) != len(self.chosen):
                self.chosen = new.nothing
            return graph

        if not self.host.edit(f"{verb} {old.name}", edit, merge):
            self.host.preview(None)

    def move(self, verb: str, motion: Motion, merge: bool = True) -> None:
        """Move the selected points, by a motion in the picture."""
        if self.active and self.chosen.any():
            self.commit(
                verb,
                lambda figure: self.unlocked(figure, self.chosen).moved_as_seen(
                    self.chosen, motion
                ),
                merge,
            )

    @staticmethod
    def unlocked(figure: Figure, chosen: Mask) -> Figure:
        if figure.locked[chosen].all():
            raise BieError("Unlock the points first.")
        return figure

    def turn(self, factor: complex) -> None:
        """Turn and magnify the selected points about their middle."""
        if (bounds := self.bounds()) is not None:
            self.move("Turn" if factor.imag else "Scale", about(bounds.mean(axis=0), factor))

    def bounds(self) -> Array | None:
        """The lower left and upper right of the selected points in the picture."""
        seen = self.active.seen[self.chosen] if self.active else np.zeros((0, 2))
        seen = seen[np.isfinite(seen[:, 0])]
        return np.array([seen.min(axis=0), seen.max(axis=0)]) if len(seen) else None

    def _on_points(self, verb: str, change: Callable[[PolygonFigure, Mask], Figure]) -> None:
        if isinstance(figure := self.active, PolygonFigure) and self.chosen.any():
            self.commit(verb, lambda _: change(figure, self.chosen))

    @property
    def can_delete(self) -> bool:
        return isinstance(self.active, PolygonFigure | PrimitiveFigure) and bool(self.chosen.any())

    def delete(self) -> None:
        """The selected points; or if they are all that a node has, the node."""
        if (whole := self.active) is None or not (self.can_delete and self.is_current):
            return
        if self.chosen[~whole.handles].all() and not whole.locked.any():
            self.host.edit(f"Delete {whole.name}", lambda graph: without(graph, whole.name))
            return

        def deleted(figure: PolygonFigure, chosen: Mask) -> Figure:
            if figure.handles[chosen].all():
                raise BieError("A handle goes with its joint. Select that.")
            return figure.deleted(chosen)

        self._on_points("Delete points of", deleted)

    def switch_corners(self) -> None:
        self._on_points(
            "Switch corners of", lambda f, own: f.with_corners(own, not f.corners[own].all())
        )

    def switch_locks(self) -> None:
        self._on_points("Lock points of", lambda f, own: f.with_locks(own, not f.locked[own].all()))

    def insert(self, figure: PolygonFigure, spot: Spot) -> None:
        def inserted(_: Figure) -> Figure:
            new, index = figure.inserted(spot)
            self.chosen = np.arange(len(new.points)) == index
            return new

        self.choose(figure, figure.nothing)
        self.commit("Insert a point in", inserted)

    def insert_after_chosen(self) -> None:
        """Halfway from the first selected point to the next."""
        if isinstance(figure := self.active, PolygonFigure) and self.chosen.any():
            patch = (
                int(self.chosen.argmax()) * sum(figure.curves.layout.patches) // len(self.chosen)
            )
            halfway = figure.curves.sampled(2)[0].data[2 * patch + 1]
            self.insert(figure, Spot(figure.outline_of[self.chosen][0], patch, 0.5, halfway))
