"""The control points of a set of outlines: what a user drags and a fit moves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bie.core.curves import Layout
from bie.core.values import Value
from bie.numerics import bezier, polygon
from bie.numerics.arrays import Array, Indices, Mask, Matrix


@dataclass(frozen=True, eq=False)
class ControlPoints(Value):
    """`data` holds (x, y) of every point. A fit leaves the `locked` ones where they are."""

    noun = "control points"
    layout: Layout
    locked: tuple[int, ...] = ()
    constraint: Callable[[Array], Array] | None = None
    """Gives the nearest points that keep some rule, such as continuity at joints."""

    @classmethod
    def single(
        cls, points: Array, id: int = 0, corners: Sequence[int] = (), locked: Sequence[int] = ()
    ) -> Self:
        if not all(0 <= index < len(points) for index in (*corners, *locked)):
            raise ValueError(f"corners and locks must be point numbers below {len(points)}")
        layout = Layout((len(points),), (id,), corners=tuple(sorted(set(corners))))
        return cls(points, layout, tuple(sorted(set(locked))))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        firsts = np.cumsum([0] + [len(part.data) for part in parts]).tolist()
        placed = list(zip(parts, firsts, strict=False))
        layout = Layout(
            tuple(count for part in parts for count in part.layout.patches),
            tuple(id for part in parts for id in part.layout.ids),
            corners=tuple(first + i for part, first in placed for i in part.layout.corners),
        )
        locked = tuple(first + i for part, first in placed for i in part.locked)
        return cls(np.vstack([part.data for part in parts]), layout, locked)

    def outlines(self) -> list[Self]:
        """Each outline by itself."""
        split = self.layout.split
        marks = zip(split(self.layout.corner_mask), split(self.lock_mask), strict=True)
        return [
            self.single(points, id, *(np.flatnonzero(mask).tolist() for mask in masks))
            for points, id, masks in zip(split(self.data), self.layout.ids, marks, strict=True)
        ]

    @cached_property
    def lock_mask(self) -> Mask:
        mask = np.zeros(len(self.data), np.bool_)
        mask[list(self.locked)] = True
        return mask

    @cached_property
    def crossing(self) -> Mask:
        """The points that shape a stretch of outline which crosses another."""
        edges = polygon.crossing_edges(self.data, self.layout.offsets)
        return edges | edges[self.layout.neighbours[0]]

    @cached_property
    def tangents(self) -> Array:
        before, after = self.layout.neighbours
        chords = self.data[after] - self.data[before]
        return np.asarray(chords / np.maximum(np.hypot(*chords.T), 1e-100)[:, None])

    @cached_property
    def normals(self) -> Array:
        """Pointing to the right of the way that the outline runs."""
        return np.asarray(self.tangents[:, ::-1] * (1, -1))

    def may_slide(self) -> Mask:
        """The points for which a move along the outline matters."""
        return np.ones(len(self.data), np.bool_)

    def directions(self) -> tuple[Matrix, Indices]:
        """The ways a fit may move the points, one a row, and the point that each moves.

        A row for each free point's normal comes first, then those along the outline.
        """
        across = np.flatnonzero(~self.lock_mask)
        along = np.flatnonzero(~self.lock_mask & self.may_slide())
        points = np.concatenate([across, along])
        vectors = np.vstack([self.normals[across], self.tangents[along]])
        return bezier.point_rows_matrix(vectors, points, len(self.data)), points

    def stepped(self, step: Array) -> Self:
        """Move the points, holding back those that would make outlines cross."""
        step = step.reshape(-1, 2).copy()
        for attempt in range(12):
            points = self.data + step
            moved = self.like(self.constraint(points) if self.constraint else points)
            if not (blocked := moved.crossing & ~self.crossing).any():
                return moved
            step[blocked] *= 0.5 if attempt < 2 else 0.0
        return self

    def __str__(self) -> str:
        count = len(self.layout.ids)
        return f"{len(self.data)} points" + (f" in {count} outlines" if count > 1 else "")
