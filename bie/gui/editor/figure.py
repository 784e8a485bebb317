"""A node as the editor sees it: points to drag, and the outline that they give."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from bie.core.curves import Curves
from bie.core.display import as_one_line
from bie.core.linear import Linearized
from bie.core.model import Ref
from bie.core.node import Node
from bie.graph.document import Graph
from bie.numerics.arrays import Array, Indices, Mask
from bie.numerics.polygon import as_complex
from bie.results.overlay import placed

Motion = Callable[[Array], Array]


class Spot(NamedTuple):
    """A place on an outline. Patches are counted through all outlines."""

    outline: int
    patch: int
    t: float
    position: Array


def feet(points: Array, starts: Array, ends: Array) -> tuple[Indices, Array, Array]:
    """For each point: the nearest of some edges, how far along that it is nearest, and where."""
    gaps, edges = as_complex(points)[:, None] - as_complex(starts), as_complex(ends - starts)
    along = np.clip((gaps * edges.conj()).real / (np.abs(edges) ** 2 + 1e-300), 0, 1 - 1e-9)
    nearest = np.abs(gaps - along * edges).argmin(axis=1)
    along = along[np.arange(len(points)), nearest]
    return nearest, along, starts[nearest] + along[:, None] * (ends - starts)[nearest]


@dataclass(frozen=True, eq=False)
class Figure:
    """Every operation returns a new figure, and works in the node's own coordinates."""

    is_free_form: ClassVar[bool] = False
    """Whether points can be added, removed and locked."""
    name: str
    kind: type[Node]
    arguments: Mapping[str, Any]
    placement: Array = field(default_factory=lambda: np.eye(3, 2))
    """The affine map to the picture: (x, y, 1) @ placement."""
    is_section: bool = False
    """Whether only the half right of an axis counts."""
    is_guide: bool = False
    """Whether it is a mask or an axis, and not an outline of the model."""
    edited: frozenset[str] = frozenset()

    @property
    def points(self) -> Array:
        raise NotImplementedError

    def moved(self, chosen: Mask, motion: Motion) -> Self:
        """With the chosen points, and whatever hangs on them, put where `motion` says."""
        raise NotImplementedError

    def bent(self, spot: Spot, shift: Array) -> Self:
        """As after dragging the outline itself."""
        return self.shifted(~self.nothing, shift)

    def shifted(self, chosen: Mask, shift: Array) -> Self:
        return self.moved(chosen, lambda points: points + shift)

    @property
    def nothing(self) -> Mask:
        return np.zeros(len(self.points), np.bool_)

    @property
    def locked(self) -> Mask:
        return self.nothing

    @property
    def corners(self) -> Mask:
        return self.nothing

    @property
    def handles(self) -> Mask:
        """The points that steer an outline from beside it, and hang on others."""
        return self.nothing

    @property
    def arms(self) -> Indices:
        """Pairs of points to join by a thin line."""
        return np.zeros((0, 2), np.int64)

    @property
    def outline_of(self) -> Indices:
        """Which outline each point belongs to."""
        return np.zeros(len(self.points), np.int64)

    def changed(self, **settings: Any) -> Self:
        return replace(
            self, arguments={**self.arguments, **settings}, edited=self.edited | {*settings}
        )

    def applied(self, graph: Graph) -> Graph:
        for key in sorted(self.edited):
            graph = graph.set(Ref(self.name, key), self.arguments[key])
        return graph

    @cached_property
    def curves(self) -> Curves:
        result = self.kind.evaluate(**self.arguments)
        curves: Curves = result.value if isinstance(result, Linearized) else result
        return curves

    @cached_property
    def seen(self) -> Array:
        """The points in the picture, with NaN for those that do not count."""
        return self.to_picture(self.points)

    @cached_property
    def path(self) -> Array:
        """The outlines in the picture, as one line broken by NaN."""
        polygons = self.curves.polygons
        return as_one_line(polygons.layout.split(self.to_picture(polygons.data)))

    def to_picture(self, points: Array) -> Array:
        is_idle = (points[:, :1] < 0) & self.is_section
        return np.where(is_idle, np.nan, placed(points, self.placement))

    def from_picture(self, seen: Array) -> Array:
        return np.asarray((seen - self.placement[2]) @ np.linalg.inv(self.placement[:2]))

    def moved_as_seen(self, chosen: Mask, motion: Motion) -> Self:
        return self.moved(
            chosen, lambda points: self.from_picture(motion(placed(points, self.placement)))
        )

    def nearest(self, position: Array) -> Spot:
        layout, fine = self.curves.layout, self.curves.polygons
        (edge,), (along,), (foot,) = feet(
            position[None], fine.data, fine.data[fine.layout.neighbours[1]]
        )
        outline = int(np.searchsorted(fine.layout.offsets, edge, "right")) - 1
        each = fine.layout.patches[outline] / layout.patches[outline]
        patch, t = divmod((edge - fine.layout.offsets[outline] + along) / each, 1)
        return Spot(outline, sum(layout.patches[:outline]) + int(patch), float(t), foot)
