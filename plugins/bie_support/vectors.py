"""Support vectors at any angles: their consistency, decomposition and geometry."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from bie.core.errors import BieError
from bie.numerics.arrays import Array
from bie_support.ring import (
    SAME_ANGLE,
    TURN,
    Ring,
    best_shift,
    normals,
    require_surrounding,
    to_radians,
)

MAX_LINES = 200_000


def as_column(name: str, given: ArrayLike, count: int | None = None, gaps: bool = False) -> Array:
    """A caller's numbers, one for each of `count` angles. With `gaps`, some may be NaN."""
    try:
        values = np.ma.filled(np.ma.asarray(given, np.float64), np.nan)
    except (TypeError, ValueError) as error:
        raise BieError(f"{name} must be numbers, not {given!r:.60}.") from error
    if values.ndim != 1 or count not in (None, len(values)):
        wanted = "a list of numbers" if count is None else f"one number for each of {count} angles"
        raise BieError(f"{name} must be {wanted}, not an array of shape {values.shape}.")
    if len(values) > MAX_LINES:
        raise BieError(f"{len(values):,} lines is over the limit of {MAX_LINES:,}.")
    if (np.isinf(values) if gaps else ~np.isfinite(values)).any():
        raise BieError(f"{name} must be finite.")
    return np.asarray(values)


class Decomposition(NamedTuple):
    """h = size × shape + the support values of the point `shift`."""

    size: float
    shape: Array
    shift: Array


@dataclass(frozen=True, eq=False)
class SupportVector:
    """Support values at distinct, increasing angles, and the polygon that their lines enclose.

    Every array follows `angles`. The values are kept about an `origin` near the object, so that
    a distant object loses no digits.
    """

    ring: Ring
    local: Array
    origin: Array

    @classmethod
    def of(cls, angles: ArrayLike, h: ArrayLike) -> "SupportVector":
        """Angles are in degrees, in any order. Of a repeated angle, one value is kept."""
        degrees = as_column("angles", angles)
        values, directions = as_column("h", h, len(degrees)), normals(to_radians(degrees))
        require_surrounding(degrees)
        ring, places = Ring.of(degrees)
        origin = best_shift(directions, values, np.ones(len(values)))
        kept, local = to_radians(degrees) == ring.radians[places], np.empty(len(ring))
        local[places[kept]] = (values - directions @ origin)[kept]
        return cls(ring, local, origin)

    @property
    def angles(self) -> Array:
        return np.degrees(self.ring.radians)

    @property
    def h(self) -> Array:
        return self.local + self.ring.normals @ self.origin

    def at(self, angles: ArrayLike) -> Array:
        """The polygon's support values at any angles."""
        radians = to_radians(as_column("angles", angles))
        return self.ring.support(self.local, radians) + normals(radians) @ self.origin

    @property
    def size(self) -> float:
        """The radius of the circle whose polygon has the same perimeter."""
        return self.ring.size(self.local)

    def decomposed(self) -> Decomposition:
        """Size, shape and shift. A point is given a circle's shape."""
        shape = self.ring.centred(self.local) / self.size if self.size else np.ones(len(self.ring))
        return Decomposition(self.size, shape, self.origin + self.ring.shift(self.local))

    @cached_property
    def faces(self) -> Array:
        """The length of the polygon's side on each line."""
        return self.ring.faces(self.local)

    @property
    def radii(self) -> Array:
        """Of curvature: each face over the angle that it stands for."""
        return 2 * self.faces / (self.ring.gaps + np.roll(self.ring.gaps, 1))

    @property
    def perimeter(self) -> float:
        return float(self.ring.unit_faces @ self.local)

    @property
    def area(self) -> float:
        return self.ring.area(self.local)

    @property
    def vertices(self) -> Array:
        """Where each line meets the next. Two coincide where a face has no length."""
        return self.ring.vertices(self.local) + self.origin

    @property
    def outline(self) -> Array:
        """The distinct vertices, counter-clockwise. A segment has two, and a point one."""
        distinct = self.faces > 1e-7 * abs(self.size)
        return self.vertices[distinct] if distinct.any() else self.vertices[:1]


def is_consistent(angles: ArrayLike, h: ArrayLike, error: float = 0.0) -> bool:
    """Whether some set touches all the lines. `error` allows for rounding of that much in h."""
    vector, values = SupportVector.of(angles, h), np.asarray(h, np.float64)
    ring, extent = vector.ring, np.abs(vector.local).max()
    error += 2e-15 * np.abs(values).max()
    leverage = 2 * (ring.cosecants + np.roll(ring.cosecants, 1)) + ring.unit_faces
    if (vector.faces < -1e-9 * extent - error * leverage).any():
        return False
    return bool(np.abs(vector.at(angles) - values).max() <= 4 * SAME_ANGLE * extent + 2 * error)


def compose(angles: ArrayLike, size: float, shape: ArrayLike, shift: ArrayLike) -> Array:
    """The support values with this size, shape and shift."""
    radians = to_radians(as_column("angles", angles))
    centred = size * as_column("shape", shape, len(radians))
    return centred + normals(radians) @ as_column("shift", shift)


def outline_support(angles: ArrayLike, points: ArrayLike) -> Array:
    """The support values of any outline or cloud of (x, y) points."""
    radians, cloud = to_radians(as_column("angles", angles)), np.asarray(points, np.float64)
    if cloud.ndim != 2 or cloud.shape[1] != 2 or not cloud.size or not np.isfinite(cloud).all():
        raise BieError("An outline must be an n × 2 array of finite numbers.")
    return np.asarray(np.sum(farthest_points(radians, cloud) * normals(radians), axis=1))


def farthest_points(radians: Array, cloud: Array) -> Array:
    """For each direction, the point that lies farthest along it."""
    try:
        corners = cloud[scipy.spatial.ConvexHull(cloud - cloud[0]).vertices]
    except scipy.spatial.QhullError:  # the points lie on one line
        along = cloud[:, np.ptp(cloud, axis=0).argmax()]
        corners = cloud[[along.argmin(), along.argmax()]]
    dx, dy = (np.roll(corners, -1, axis=0) - corners).T
    outward = np.mod(np.arctan2(-dx, dy), TURN)
    order = np.argsort(outward)
    # It is the start of the first edge to face past the direction.
    return np.asarray(corners[order[np.searchsorted(outward[order], radians) % len(order)]])
