"""Polygons and splines: outlines with any number of control points."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from bie.core.controls import ControlPoints
from bie.core.curves import Layout
from bie.core.errors import BieError
from bie.gui.editor.figure import Figure, Motion, Spot, feet
from bie.numerics import bezier, bspline
from bie.numerics.arrays import Array, Indices, Mask, Matrix

FEWEST = 3


class PolygonFigure(Figure):
    is_free_form = True

    @property
    def controls(self) -> ControlPoints:
        controls: ControlPoints = self.arguments["points"]
        return controls

    @property
    def points(self) -> Array:
        return self.controls.data

    @property
    def locked(self) -> Mask:
        return self.controls.lock_mask

    @property
    def corners(self) -> Mask:
        return ~self.nothing

    @property
    def outline_of(self) -> Indices:
        layout = self.controls.layout
        return np.repeat(np.arange(len(layout.ids)), layout.patches)

    def _with(self, points: Array) -> Self:
        return self.changed(points=self.controls.like(points))

    def moved(self, chosen: Mask, motion: Motion) -> Self:
        is_moving = (chosen & ~self.locked)[:, None]
        return self._with(np.where(is_moving, motion(self.points), self.points))

    def bent(self, spot: Spot, shift: Array) -> Self:
        """By the least move of the points that takes the spot along."""
        weights = self._weights(spot) * ~self.locked
        # Where the free points have little say, they would have to fly far off.
        shifts = np.outer(weights / max(float(weights @ weights), 0.04), shift)
        return self.shifted(weights > 0, shifts)

    def _weights(self, spot: Spot) -> Array:
        weights = np.zeros(len(self.points))
        weights[[spot.patch, self.controls.layout.neighbours[1][spot.patch]]] = 1 - spot.t, spot.t
        return weights

    def with_locks(self, chosen: Mask, is_locked: bool) -> Self:
        locked = np.flatnonzero(np.where(chosen, is_locked, self.locked))
        return self.changed(points=replace(self.controls, locked=tuple(locked.tolist())))

    def with_corners(self, chosen: Mask, is_corner: bool) -> Self:
        raise BieError("Every point of a Polygon is a corner. For smooth ones, draw a spline.")

    def inserted(self, spot: Spot) -> tuple[Self, int]:
        """With one more point, and its number."""
        order = np.insert(np.arange(len(self.points)), spot.patch + 1, spot.patch)
        points = np.insert(self.points, spot.patch + 1, spot.position, axis=0)
        return self._rebuilt(order, points, [spot.patch + 1]), spot.patch + 1

    def deleted(self, chosen: Mask) -> Self:
        order = np.flatnonzero(self._surviving(chosen, self.outline_of, self.locked))
        return self._rebuilt(order, self.points[order])

    @staticmethod
    def _surviving(chosen: Mask, outlines: Indices, locked: Mask) -> Mask:
        """An outline goes only when all of its points are chosen."""
        if (chosen & locked).any():
            raise BieError("Unlock the points first.")
        left = np.bincount(outlines, ~chosen)
        if ((left > 0) & (left < FEWEST)).any():
            raise BieError(f"An outline needs {FEWEST} points. To delete it, select all of them.")
        return ~chosen

    def _rebuilt(self, order: Indices, points: Array, fresh: Sequence[int] = ()) -> Self:
        """From points that each stand for the old one in `order`. `fresh` ones have no marks."""
        old, is_old = self.controls, ~np.isin(np.arange(len(order)), fresh)
        outlines, counts = np.unique(self.outline_of[order], return_counts=True)
        corners, locked = (
            tuple(np.flatnonzero(mask[order] & is_old).tolist())
            for mask in (old.layout.corner_mask, old.lock_mask)
        )
        ids = tuple(old.layout.ids[outline] for outline in outlines)
        layout = Layout(tuple(counts.tolist()), ids, corners=corners)
        return self.changed(points=type(old)(points, layout, locked))

    def joined_by(self, sketch: Figure) -> Self:
        """With one more outline, as like the sketch as this kind of node can make it."""
        new = self._converted(sketch)
        id = max(self.controls.layout.ids) + 1
        new = replace(new, layout=replace(new.layout, ids=(id,)))
        return self.changed(points=self.controls.joined([self.controls.like(self.points), new]))

    def _converted(self, sketch: Figure, **settings: Any) -> ControlPoints:
        if sketch.kind is self.kind and not settings:
            return type(self.controls).joined([sketch.arguments["points"]])
        arguments = {**self.arguments, "start": sketch.curves, "count": None, **settings}
        controls: ControlPoints = self.kind.settings["points"].automatic(arguments)
        return controls


class SplineFigure(PolygonFigure):
    @property
    def corners(self) -> Mask:
        return self.controls.layout.corner_mask

    def _weights(self, spot: Spot) -> Array:
        return self._sampling(np.array([spot.patch]), np.array([spot.t])).toarray().ravel()  # type: ignore[no-any-return]

    def _sampling(self, patches: Indices, t: Array) -> Matrix:
        """The map from the points to places on some patches."""
        layout = self.controls.layout
        columns = bezier.patch_indices(3, np.array(layout.patches))[patches].repeat(len(t), axis=0)
        blends = np.tile(bezier.bernstein(3, t), (len(patches), 1))
        conversion = bspline.bezier_matrix(layout.offsets, self.corners)
        return bezier.rows_matrix(blends, columns, conversion.shape[0]) @ conversion

    def _around(self, index: int, reach: int) -> Indices:
        (before, after), near = self.controls.layout.neighbours, np.array([index])
        for _ in range(reach):
            near = np.unique([near, before[near], after[near]])
        return near

    def with_corners(self, chosen: Mask, is_corner: bool) -> Self:
        corners = tuple(np.flatnonzero(np.where(chosen, is_corner, self.corners)).tolist())
        layout = replace(self.controls.layout, corners=corners)
        return self.changed(points=replace(self.controls, layout=layout))

    def inserted(self, spot: Spot) -> tuple[Self, int]:
        """A new point changes a uniform spline, so it and its neighbours settle onto the old."""
        figure, index = super().inserted(spot)
        free = figure._around(index, 3)
        free = free[~(figure.locked | figure.corners)[free]]
        old = self._sampling(self._around(spot.patch, 6), np.linspace(0, 1, 17)) @ self.points
        starts, ends = (
            old.reshape(-1, 17, 2)[:, own].reshape(-1, 2) for own in (np.s_[:-1], np.s_[1:])
        )
        rows, points = (
            figure._sampling(figure._around(index, 5), np.arange(4) / 4),
            figure.points.copy(),
        )
        correction = np.linalg.pinv(rows[:, free].toarray())
        for _ in range(12):
            trace = rows @ points
            points[free] += correction @ (feet(trace, starts, ends)[2] - trace)
        return figure._with(points), index

    def _converted(self, sketch: Figure, **settings: Any) -> ControlPoints:
        if sketch.curves.layout.degree > 1:
            return super()._converted(sketch)
        return self.controls.single(sketch.curves.data, corners=range(len(sketch.curves.data)))
