"""Bezier outlines: joints, and tangent handles that keep each joint's continuity."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy import sparse

from bie.core.errors import BieError
from bie.gui.editor.figure import Figure, Motion, Spot
from bie.gui.editor.free_form import PolygonFigure
from bie.numerics import bezier, joints
from bie.numerics.arrays import Array, Indices, Mask


class BezierFigure(PolygonFigure):
    @property
    def degree(self) -> int:
        return int(self.arguments["degree"])

    @property
    def points(self) -> Array:
        """Those that the curve uses, which keep the continuity."""
        return self.curves.data

    @cached_property
    def continuity(self) -> Any:
        """A word for each joint."""
        text = self.arguments["continuity"] or ("C1" if self.degree > 1 else "C0")
        return np.resize(re.findall(r"\w+", text.upper()), len(self._patches))

    @cached_property
    def _patches(self) -> Indices:
        return bezier.patch_indices(self.degree, np.array(self.curves.layout.patches))

    @property
    def corners(self) -> Mask:
        return self.curves.layout.corner_mask

    @property
    def handles(self) -> Mask:
        return np.arange(len(self.points)) % self.degree > 0

    @property
    def arms(self) -> Indices:
        if self.degree == 1:
            return super().arms
        return np.vstack([self._patches[:, :2], self._patches[:, :-3:-1]])

    def _with_continuity(self, words: Sequence[str]) -> Self:
        return self.changed(continuity=words[0] if len(set(words)) == 1 else " ".join(words))

    def _with_handles(self, chosen: Mask) -> Mask:
        carried = chosen.copy()
        carried[self.arms[chosen[self.arms[:, 0]], 1]] = True
        carried[self._patches[chosen[self._patches[:, [0, -1]]].all(axis=1)]] = True
        return carried

    def moved(self, chosen: Mask, motion: Motion) -> Self:
        held = self._with_handles(chosen & ~self.locked) & ~self.locked
        old = self.points
        points = np.where(held[:, None], motion(old), old)
        if self.degree > 2:  # below that, a handle belongs to two joints
            before, after = self.controls.layout.neighbours
            for joint in self._patches[self.continuity != "C0", 0]:
                for near, far in (before[joint], after[joint]), (after[joint], before[joint]):
                    if held[near] and not held[far]:
                        self._swing(points, joint, near, far)
        return self._with(self._settled(points, held | self.locked))

    def _swing(self, points: Array, joint: int, near: int, far: int) -> None:
        """Put the far handle opposite the near one; or if it is locked, hold the near in line."""
        if self.locked[far]:
            near, far = far, near
        arm = points[joint] - points[near]
        if self.continuity[joint // self.degree] == "G1":
            arm *= np.hypot(*(points[far] - points[joint])) / max(np.hypot(*arm), 1e-100)
        points[far] = points[joint] + arm

    def _settled(self, points: Array, held: Mask) -> Array:
        """With the least change to the other points that keeps C1 and C2 joints so."""
        if self.degree > 2 and "C2" not in self.continuity:
            return points
        each = np.split(self.continuity, np.cumsum(self.curves.layout.patches)[:-1])
        blocks = [joints.projector(self.degree, words.tolist()) for words in each]
        faults = np.eye(len(points)) - sparse.block_diag(blocks).toarray()
        points[~held] -= np.linalg.lstsq(faults[:, ~held], faults @ points, rcond=1e-9)[0]
        return points

    def _weights(self, spot: Spot) -> Array:
        weights = np.zeros(len(self.points))
        weights[self._patches[spot.patch]] = bezier.bernstein(self.degree, np.array([spot.t]))[0]
        return weights * self.handles if self.degree > 1 else weights

    def with_locks(self, chosen: Mask, is_locked: bool) -> Self:
        return PolygonFigure.with_locks(self, self._with_handles(chosen), is_locked)

    def with_corners(self, chosen: Mask, is_corner: bool) -> Self:
        """A corner that turns smooth stays where it is, and its handles swing into line."""
        if self.degree == 1:
            raise BieError("A Bezier of degree 1 has only corners. Raise its degree.")
        changing = (chosen & (self.corners != is_corner))[:: self.degree]
        points, (before, after) = self.points.copy(), self.controls.layout.neighbours
        for joint in self._patches[changing & (not is_corner) & (self.degree > 2), 0]:
            ends = [before[joint], after[joint]]
            way = points[ends[1]] - points[ends[0]]
            lengths = np.hypot(*(points[ends] - points[joint]).T) * (-1, 1)
            points[ends] = points[joint] + np.outer(lengths, way / max(np.hypot(*way), 1e-100))
        words = np.where(changing, "C0" if is_corner else "G1", self.continuity)
        return self._with(points)._with_continuity(words.tolist())

    def _loosened(self, patches: Indices) -> Any:
        """The continuity, where the ends of some patches may change their handles' lengths."""
        words, ends = self.continuity.copy(), self._patches[patches][:, [0, -1]] // self.degree
        words[ends] = np.where(words[ends] == "C0", "C0", "G1")
        return words

    def inserted(self, spot: Spot) -> tuple[Self, int]:
        """De Casteljau's split, which leaves the curve as it is."""
        degree, first = self.degree, self.degree * spot.patch
        rows = [self.points[self._patches[spot.patch]]]
        while len(rows[-1]) > 1:
            rows.append(np.array([a + spot.t * (b - a) for a, b in pairwise(rows[-1])]))
        halves = [row[0] for row in rows] + [row[-1] for row in rows[-2:0:-1]]
        points = np.vstack([self.points[:first], halves, self.points[first + degree :]])
        order = np.insert(np.arange(len(self.points)), first + 1, [first] * degree)
        words = self._loosened(np.array([spot.patch])).tolist()
        words.insert(spot.patch + 1, "G1" if degree > 1 else "C0")
        fresh = range(first + 1, first + 2 * degree)
        return self._rebuilt(order, points, fresh)._with_continuity(words), first + degree

    def deleted(self, chosen: Mask) -> Self:
        """The patches either side of a joint become one, which keeps their outer handles."""
        degree = self.degree
        kept = self._surviving(*(own[::degree] for own in (chosen, self.outline_of, self.locked)))  # type: ignore[arg-type]
        order, points, merged = [], [], []
        for patch in np.flatnonzero(kept):
            run = [patch]
            while not kept[following := self._patches[run[-1], -1] // degree]:
                run.append(following)
            ends = self.points[self._patches[run]]
            chords = np.hypot(*(ends[:, -1] - ends[:, 0]).T) + 1e-100
            for k in range(degree):
                side = 0 if 2 * k <= degree else -1
                joint, stretch = ends[side, side], chords.sum() / chords[side]
                order.append(self._patches[run[side], k])
                points.append(joint + stretch * (ends[side, k] - joint))
            merged += run * (len(run) > 1)
        words = self._loosened(np.array(merged, np.int64))[kept].tolist()
        return self._rebuilt(np.array(order), np.array(points))._with_continuity(words)

    def joined_by(self, sketch: Figure) -> Self:
        layout = sketch.curves.layout
        figure = super().joined_by(sketch)
        count = figure.controls.layout.patches[-1] // self.degree
        is_corner = np.isin(np.arange(count), layout.corners if count == layout.patches[0] else [])
        is_corner |= 1 in (layout.degree, self.degree)
        return figure._with_continuity([*self.continuity, *np.where(is_corner, "C0", "G1")])

    def _converted(self, sketch: Figure, **settings: Any) -> Any:
        count = None if sketch.is_free_form or sketch.curves.layout.degree == 1 else 8
        return super()._converted(sketch, continuity="C0", count=count)
