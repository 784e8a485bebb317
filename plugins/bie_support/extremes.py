"""The least and the most of an object that consistent lines allow.

The most is the polygon that the lines enclose. An object need only touch each face, so it may lack
any corner, as far as the chord between the far ends of that corner's two faces.
"""

import numpy as np

from bie.numerics.arrays import Array
from bie.numerics.jit import kernel
from bie_support.ring import Ring, normals


def extremes(ring: Ring, h: Array, rays: Array) -> Array:
    """A row of the least and one of the most: area, perimeter, then the reach along each ray.

    `rays` are unit vectors from the origin, which should lie in the object.
    """
    faces = np.maximum(ring.faces(h), 0)
    area, lost = h @ faces / 2, faces @ loss_slopes(ring, faces) / 2
    ahead = np.roll(faces, -1)
    tilts = np.arctan2(ahead * np.sin(ring.gaps), faces + ahead * np.cos(ring.gaps))
    # An outline is no shorter than its shadows on the chords.
    shortest = faces @ np.cos(np.maximum(tilts, np.roll(ring.gaps - tilts, 1)))
    chords, starts = normals(ring.radians + tilts), np.roll(ring.vertices(h), 1, axis=0)
    outer = _reach(ring.normals, h, rays)
    inner = np.minimum(_reach(chords, np.sum(chords * starts, axis=1), rays), outer)
    return np.hstack([[[area - lost, shortest], [area, faces.sum()]], [inner, outer]])


def loss_slopes(ring: Ring, faces: Array) -> Array:
    """The derivatives, by the faces, of the most area that corners can lack. It is quadratic.

    Cuts at the two ends of a face share its length, so each face counts half its larger corner.
    """
    ahead, sines = np.roll(faces, -1), np.sin(ring.gaps)
    corners = faces * ahead * sines
    prefers_next = 1.0 * (corners >= np.roll(corners, 1))
    counted = (prefers_next + 1 - np.roll(prefers_next, -1)) * sines / 4
    return np.asarray(counted * ahead + np.roll(counted * faces, 1))


@kernel
def _reach(directions: Array, h: Array, rays: Array) -> Array:
    """Where each ray from the origin leaves the half-planes' intersection, or 0 if it misses."""
    lengths = np.zeros(len(rays))
    for k in range(len(rays)):
        enters, leaves = 0.0, np.inf
        for i in range(len(h)):
            toward = directions[i, 0] * rays[k, 0] + directions[i, 1] * rays[k, 1]
            if toward > 0 and h[i] < leaves * toward:
                leaves = h[i] / toward
            elif toward < 0 and h[i] < enters * toward:
                enters = h[i] / toward
        if enters < leaves:
            lengths[k] = leaves
    return lengths
