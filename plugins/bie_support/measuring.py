"""Support lines measured from sinograms and silhouettes, each as angles, h and sigma."""

import numpy as np

from bie.core.errors import BieError
from bie.core.image import Image
from bie.numerics.arrays import Array
from bie_support.edges import find_edges
from bie_support.ring import normals, to_radians
from bie_support.vectors import farthest_points

Measured = tuple[Array, Array, Array]


def from_sinogram(
    sinogram: Array,
    angles: Array,
    bin_size: float = 1.0,
    axis: float | None = None,
    fan: tuple[float, float] | None = None,
    shadow: bool = False,
) -> Measured:
    """Two lines for each view: all those at the far end of the detector, then those at the near.

    `axis` is the bin on which the rotation axis falls. `fan` gives the distances from the source
    to the axis and to the detector.
    """
    if len(angles) != len(sinogram):
        raise BieError(
            f"There are {len(angles)} angles, but the sinogram has {len(sinogram)} views (rows) "
            f"of {sinogram.shape[1]} bins."
        )
    places, sigmas = find_edges(sinogram, shadow)
    middle = (sinogram.shape[1] - 1) / 2 if axis is None else axis
    h, sigma = (places.T[::-1] - middle) * bin_size, sigmas.T[::-1] * bin_size
    directions = angles + np.array([[0.0], [180.0]])
    if fan:
        source, detector = fan
        slant = np.arctan(np.nan_to_num(h) / detector)
        # A slanted ray is a parallel one of another view.
        directions, h = directions - np.degrees(slant), source * np.sin(np.arctan(h / detector))
        sigma = sigma * source / detector * np.cos(slant) ** 3
    return directions.ravel() % 360, (h * [[1], [-1]]).ravel(), sigma.ravel()


def from_silhouette(image: Image, angles: Array) -> Measured:
    """The lines that touch all that stands out in an image. Those at its frame are NaN."""
    grid, objects = image.grid, image.survey.objects
    if not objects.loops:
        raise BieError("Nothing in the image stands out from its noise.")
    radians = to_radians(angles)
    touching = farthest_points(radians, grid.from_pixels(np.vstack(objects.loops)))
    pixels = grid.to_pixels(touching)
    is_seen = ((pixels > 0.5) & (pixels < np.array(grid.shape[::-1]) - 0.5)).all(axis=1)
    h = np.where(is_seen, np.sum(touching * normals(radians), axis=1), np.nan)
    # A contour wanders by the noise over the edge's slope, and smoothing rounds its corners.
    width = np.clip(image.edge_reach / grid.pixel, 1.0, 20.0)
    sigma = np.hypot(image.noise / abs(objects.contrast) * np.sqrt(width), 0.3 * width) * grid.pixel
    return angles, h, np.full(len(angles), sigma)
