"""Outlines made from other outlines."""

from dataclasses import replace
from math import radians

import numpy as np
from scipy import sparse

from bie.core.array_settings import Coefficients, Numbers
from bie.core.curves import Curves, Layout, Polygons
from bie.core.errors import BieError
from bie.core.fields import Count, Input, Param
from bie.core.image import Image
from bie.core.linear import Linear, Linearized, column, diagonal, matrix
from bie.core.node import Node
from bie.nodes.primitives import placed
from bie.numerics import bezier, field, mirror
from bie.numerics.arrays import Array, Matrix
from bie.numerics.polygon import as_complex, as_points
from bie.numerics.resampling import Resampling


def _per_point(weights: Matrix) -> Linear:
    return matrix(lambda: bezier.on_both_coordinates(weights))


def _distinct(ids: list[int]) -> tuple[int, ...]:
    """The ids, with new ones in place of repeats."""
    fresh, seen = iter(range(max(ids) + 1, max(ids) + len(ids) + 1)), dict[int, None]()
    for id in ids:
        seen[next(fresh) if id in seen else id] = None
    return tuple(seen)


class ToPolygon(Node, id="transform.polygon", title="Bezier to Polygon"):
    """Polygons that follow curves, sampled evenly along each Bezier patch."""

    curves = Input(Curves, doc="The outlines.")
    samples = Count(min=1, max=10_000, doc="Vertices on each patch. Else 256 or more an outline.")
    output = Polygons

    @staticmethod
    def evaluate(curves: Curves, samples: int | None) -> Linearized[Polygons]:
        polygons, sampling = curves.sampled(samples)
        return Linearized(polygons, curves=sampling)


class Resample(Node, id="transform.resample"):
    """Polygons whose vertices are evenly spaced along the outlines."""

    curves = Input(Curves, doc="The outlines.")
    count = Count(100, min=3, max=100_000, doc="Vertices on each outline.")
    output = Polygons

    @staticmethod
    def evaluate(curves: Curves, count: int) -> Linearized[Polygons]:
        fine, sampling = curves.sampled()
        even = Resampling(fine.data, fine.layout.offsets, count)
        layout = Layout((count,) * len(fine.layout.ids), fine.layout.ids)
        return Linearized(
            Polygons(even.points, layout, curves.unit),
            curves=sampling.then(Linear(even.push, even.pull)),
        )


class Refine(Node, id="transform.refine"):
    """The same curves with more patches. As the start of a Bezier, it gives that more freedom."""

    curves = Input(Curves, doc="The outlines.")
    pieces = Count(2, min=1, max=100, doc="How many patches each one becomes.")
    output = Curves

    @staticmethod
    def evaluate(curves: Curves, pieces: int) -> Linearized[Curves]:
        old = curves.layout
        cut = bezier.recut_matrix(old.degree, np.array(old.patches), old.degree, pieces)
        patches, corners = (tuple(pieces * n for n in own) for own in (old.patches, old.corners))
        layout = replace(old, patches=patches, corners=corners)
        return Linearized(Curves(cut @ curves.data, layout, curves.unit), curves=_per_point(cut))


class Combine(Node, id="transform.combine"):
    """Several models as one set of outlines. One that lies inside another makes a hole in it."""

    curves = Input(Curves, many=True, doc="Any number of outlines.")
    output = Curves

    @staticmethod
    def evaluate(curves: list[Curves]) -> Linearized[Curves]:
        layouts = [part.layout for part in curves]
        degree = max(own.degree for own in layouts)
        firsts = np.cumsum([0] + [sum(own.patches) for own in layouts]).tolist()
        maps = []
        for own, first in zip(layouts, firsts, strict=False):
            raised = bezier.recut_matrix(own.degree, np.array(own.patches), degree)
            maps.append(
                sparse.eye_array(degree * firsts[-1], raised.shape[0], k=-degree * first) @ raised
            )
        layout = Layout(
            tuple(count for own in layouts for count in own.patches),
            _distinct([id for own in layouts for id in own.ids]),
            degree,
            tuple(
                first + k for own, first in zip(layouts, firsts, strict=False) for k in own.corners
            ),
        )
        points = np.sum([own @ part.data for own, part in zip(maps, curves, strict=True)], axis=0)
        unit = next((part.unit for part in curves if part.unit), "")
        return Linearized(Curves(points, layout, unit), curves=[_per_point(own) for own in maps])


class Place(Node, id="transform.place"):
    """Outlines stretched, sheared, scaled and turned about the origin, in that order, then shifted.

    Vary x, y and angle for a rigid placement, or all six for an affine one.
    """

    curves = Input(Curves, doc="The outlines.")
    x = Param(0.0, unit="length", doc="The shift to the right.")
    y = Param(0.0, unit="length", doc="The shift upward.")
    angle = Param(0.0, unit="degrees", doc="The turn, counter-clockwise.")
    scale = Param(1.0, positive=True, doc="The magnification.")
    stretch = Param(1.0, positive=True, doc="A further magnification of x alone.")
    shear = Param(0.0, doc="What x gains for each unit of y.")
    output = Curves

    @staticmethod
    def evaluate(
        curves: Curves, x: float, y: float, angle: float, scale: float, stretch: float, shear: float
    ) -> Linearized[Curves]:
        u, v = curves.data.T
        local = stretch * u + (shear + 1j) * v
        points, slopes = placed(
            scale * local, x, y, angle, scale=local, stretch=scale * u, shear=scale * v
        )
        block = as_points(scale * np.exp(1j * radians(angle)) * np.array([stretch, shear + 1j])).T
        by_points = matrix(lambda: sparse.kron(sparse.eye_array(len(u)), block, format="csr"))
        return Linearized(curves.like(points), curves=by_points, **slopes)


class Mirror(Node, id="transform.mirror"):
    """Symmetric outlines: what lies to the right of an axis, and its reflection.

    An outline across the axis becomes symmetric, and one wholly to the right becomes a pair. Wire
    priors to the outlines before this node.
    """

    polygons = Input(Polygons, doc="The outlines.")
    x = Param(0.0, unit="length", doc="A point on the axis.")
    y = Param(0.0, unit="length", doc="A point on the axis.")
    angle = Param(90.0, unit="degrees", doc="The axis's direction. Right is as seen along it.")
    output = Polygons

    @staticmethod
    def evaluate(polygons: Polygons, x: float, y: float, angle: float) -> Linearized[Polygons]:
        normal = np.array([np.sin(radians(angle)), -np.cos(radians(angle))])
        local = polygons.data - (x, y)
        both = mirror.mirrored(local, polygons.layout.offsets, normal)
        if both is None:
            raise BieError("Nothing lies to the right of the axis.")

        def moving_axis(shift: complex, turn: complex) -> Linear:
            # Moving the axis is moving everything, and then the source back.
            new, old = (
                as_points(shift + turn * as_complex(p)).ravel() for p in (both.points, local)
            )
            return column(lambda: new - both.jacobian @ old)

        layout = Layout(
            tuple(both.sizes), _distinct([polygons.layout.ids[k] for k in both.sources])
        )
        return Linearized(
            Polygons(both.points + np.array([x, y]), layout, polygons.unit),
            polygons=matrix(lambda: both.jacobian),
            x=moving_axis(1, 0),
            y=moving_axis(1j, 0),
            angle=moving_axis(0, 1j * radians(1)),
        )


class Warp(Node, id="transform.warp", symbol="P"):
    """A template bent by a smooth displacement: a cubic spline over the box that holds it."""

    template = Input(Curves, gradient=False, doc="The outlines before bending.")
    size = Count(
        4, min=1, max=30, restarts=True, doc="Coefficients along each side. 2 is bilinear."
    )
    shifts = Coefficients(
        auto=lambda size: Numbers(np.zeros((size, size, 2))), doc="The (x, y) coefficients."
    )
    output = Polygons

    @staticmethod
    def evaluate(template: Curves, size: int, shifts: Numbers) -> Linearized[Polygons]:
        if shifts.data.size != 2 * size**2:
            raise BieError(f"Size {size} takes {2 * size**2} shifts, not {shifts.data.size}.")
        # Straight edges need vertices along them to bend.
        few = template.layout.degree == 1 and max(template.layout.patches) < 64
        fine = template.sampled(16 if few else None)[0]
        across, up = (field.basis((c - c.min()) / np.ptp(c), size) for c in fine.data.T)
        weights: Array = np.einsum("pi,pj->pij", up, across).reshape(len(up), -1)
        points = fine.data + weights @ shifts.data.reshape(-1, 2)
        return Linearized(fine.like(points), shifts=_per_point(sparse.csr_array(weights)))


class ClipToFrame(Node, id="transform.clip", title="Clip to Frame"):
    """The part of each outline that an image shows: vertices beyond the frame move onto it."""

    polygons = Input(Polygons, doc="The outlines.")
    like = Input(Image, gradient=False, doc="The image whose frame to use.")
    output = Polygons

    @staticmethod
    def evaluate(polygons: Polygons, like: Image) -> Linearized[Polygons]:
        left, right, bottom, top = (like.grid.unbinned or like.grid).bounds
        clipped = np.clip(polygons.data, (left, bottom), (right, top))
        return Linearized(
            Polygons(clipped, polygons.layout, like.grid.unit),
            polygons=diagonal(lambda: 1.0 * (clipped == polygons.data)),
        )
