"""Rough outlines of the objects in an image."""

import contourpy
import numpy as np

from bie.numerics import blur, pixels, polygon
from bie.numerics.arrays import Array

_CLEAR = 10.0
"""How many standard deviations of the smoothed noise make a contrast clear."""
_SMALLEST_AREA = 8.0


def outlines(image: Array, polarity: int = 0) -> list[Array]:
    """Loops of (right, down) from the top left corner, around bright (1) or dark (-1) objects.

    With polarity 0 the objects are whichever covers less of the frame's border.
    """
    known = np.isfinite(image)
    noise = pixels.noise_level(image)
    width = 0.8
    while noise and width < min(image.shape) / 8:
        smooth = _smoothed(image, known, width)
        split = _threshold(smooth, _CLEAR * noise / (2 * np.sqrt(np.pi) * width))
        if split is not None:
            relief = np.nan_to_num(smooth - split)
            border = np.concatenate([relief[0], relief[-1], relief[:, 0], relief[:, -1]])
            relief *= polarity or (1 if np.sign(border).sum() <= 0 else -1)
            if loops := _contours(relief, max(_SMALLEST_AREA, 4 * width**2)):
                return loops
        width *= 1.5
    return []


def _smoothed(image: Array, known: Array, width: float) -> Array:
    """Smoothed, with gaps filled from ever wider surroundings."""
    if known.all():
        return blur.gaussian(image, width)
    values, counts = np.where(known, image, 0.0), 1.0 * known
    weight = blur.gaussian(counts, width)
    coarse = pixels.halve(values, counts)[0]
    wider = _smoothed(coarse, np.isfinite(coarse), width).repeat(2, 0).repeat(2, 1)
    return blur.gaussian(values, width) + (1 - weight) * wider[: len(image), : image.shape[1]]


def _threshold(image: Array, least_contrast: float) -> float | None:
    """The level halfway between the means on either side of it that explains the most variance."""
    if np.ptp(image) <= least_contrast:
        return None
    counts, edges = np.histogram(image, 512)
    sums = np.cumsum(counts * (edges[:-1] + edges[1:]) / 2)
    below = np.cumsum(counts)[:-1]
    low, high = sums[:-1] / below, (sums[-1] - sums[:-1]) / (image.size - below)
    middle = (low + high) / 2
    is_halfway = np.abs(middle - edges[1:-1]) <= edges[1] - edges[0]
    merit = (high - low) ** 2 * below * (image.size - below)
    merit *= is_halfway & (high - low > least_contrast)
    return float(middle[merit.argmax()]) if merit.any() else None


def _contours(relief: Array, smallest_area: float) -> list[Array]:
    """Where `relief` crosses zero. Objects cut by the frame are closed just outside it."""
    padded = np.pad(np.pad(relief, 2, mode="edge"), 1, constant_values=-np.abs(relief).max())
    lines = contourpy.contour_generator(z=padded, line_type="Separate").lines(0.0)
    loops = [np.asarray(line)[:-1] - 2.5 for line in lines]
    areas = [abs(polygon.signed_areas(loop, np.array([0, len(loop)]))[0]) for loop in loops]
    return [loops[i] for i in np.argsort(areas)[::-1] if areas[i] >= smallest_area]
