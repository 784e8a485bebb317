"""The directions of a set of support lines, and the geometry that depends on them alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bie.core.errors import BieError
from bie.numerics.arrays import Array, Indices
from bie.numerics.jit import kernel

SAME_ANGLE = 1e-6
"""Radians. Closer lines count as one, since a face's length is divided by the angle between."""
TURN = 2 * np.pi


def to_radians(degrees: Array) -> Array:
    return np.radians(np.mod(degrees, 360.0))


def normals(radians: Array) -> Array:
    return np.column_stack([np.cos(radians), np.sin(radians)])


def best_shift(directions: Array, values: Array, weights: Array) -> Array:
    """The point whose support values fit `values` best, by weighted least squares."""
    weighted = directions.T * weights
    return np.asarray(np.linalg.solve(weighted @ directions, weighted @ values), np.float64)


def require_surrounding(degrees: Array) -> None:
    """Refuse angles whose lines cannot enclose anything."""
    ring = Ring.of(degrees)[0] if len(degrees) else ()
    if not isinstance(ring, Ring) or len(ring) < 3:
        raise BieError(f"Too few lines: it takes 3 or more at different angles, not {len(ring)}.")
    widest = ring.gaps.argmax()
    if ring.gaps[widest] < np.pi - SAME_ANGLE:
        return
    if np.abs(degrees).max() <= 2 * TURN + 0.01:
        raise BieError(
            f"The angles run only from {degrees.min():.4g} to {degrees.max():.4g}, so they look "
            "like radians. Give them in degrees."
        )
    first, width = np.degrees([ring.radians[widest], ring.gaps[widest]])
    raise BieError(
        f"No line is measured between {first:.6g}° and {(first + width) % 360:.6g}°. That gap of "
        f"{width:.6g}° leaves the object unbounded: every gap must be under 180°."
    )


@dataclass(frozen=True, eq=False)
class Ring:
    """Distinct angles in increasing order, the last followed by the first."""

    radians: Array

    @classmethod
    def of(cls, degrees: Array) -> tuple["Ring", Indices]:
        """The ring of any angles, and the place of each on it."""
        radians = to_radians(degrees)
        order = np.argsort(radians, kind="stable")
        ordered = radians[order]
        is_new = np.diff(ordered, prepend=ordered[-1] - TURN) > SAME_ANGLE
        places = np.empty(len(order), np.int64)
        places[order] = (np.cumsum(is_new) - 1) % is_new.sum()
        return cls(ordered[is_new]), places

    def __len__(self) -> int:
        return len(self.radians)

    @cached_property
    def gaps(self) -> Array:
        """From each angle to the next."""
        return np.diff(self.radians, append=self.radians[0] + TURN)

    @cached_property
    def normals(self) -> Array:
        return normals(self.radians)

    @cached_property
    def cosecants(self) -> Array:
        return 1 / np.sin(self.gaps)

    @cached_property
    def unit_faces(self) -> Array:
        """The faces of the polygon around a unit circle. They weight every mean over angles."""
        halves = np.tan(self.gaps / 2)
        return halves + np.roll(halves, 1)

    @cached_property
    def shares(self) -> Array:
        """Each angle's weight in a prior: 1 if the angles are even."""
        return self.unit_faces / float(self.unit_faces.mean())

    def faces(self, h: Array) -> Array:
        """F h: the length of each line's face, negative where its neighbours cut it off.

        F is symmetric. On even angles it is the paper's -2 C / tan θ₀.
        """
        return _faces(h, self.cosecants, self.unit_faces)

    def size(self, h: Array) -> float:
        return float(self.shares @ h) / len(self)

    def shift(self, h: Array) -> Array:
        return best_shift(self.normals, h, self.shares)

    def centred(self, h: Array) -> Array:
        return h - self.normals @ self.shift(h)

    def area(self, h: Array) -> float:
        return float(h @ self.faces(h)) / 2

    def vertices(self, h: Array) -> Array:
        """Where each line meets the next."""
        along = (np.roll(h, -1) - h) * self.cosecants + h * np.tan(self.gaps / 2)
        tangents = self.normals[:, ::-1] * (-1, 1)
        return h[:, None] * self.normals + along[:, None] * tangents

    def preceding(self, radians: Array) -> Indices:
        """The last of the ring's angles at or before each of `radians`."""
        return (np.searchsorted(self.radians, radians, "right") - 1) % len(self)

    def support(self, h: Array, radians: Array) -> Array:
        """The support values at any angles of the polygon that consistent lines enclose."""
        before = self.preceding(radians)
        past = radians - self.radians[before]
        rise = np.roll(h, -1)[before] - h[before] * np.cos(self.gaps[before])
        return np.asarray(h[before] * np.cos(past) + rise * self.cosecants[before] * np.sin(past))


@kernel
def _faces(h: Array, cosecants: Array, unit_faces: Array) -> Array:
    """By differences, which lose fewer digits than the entries of F would."""
    faces, behind = np.empty(len(h)), (h[0] - h[-1]) * cosecants[-1]
    for i in range(len(h)):
        ahead = (h[i + 1 if i + 1 < len(h) else 0] - h[i]) * cosecants[i]
        faces[i], behind = ahead - behind + unit_faces[i] * h[i], ahead
    return faces
