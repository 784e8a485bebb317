"""The objects in an image whose background is zero."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import contourpy
import numpy as np
import scipy

from bie.numerics import blur, pixels, polygon
from bie.numerics.arrays import Array, Mask, Matrix

_CLEAR = 10.0
"""How many standard deviations of the smoothed background make a contrast clear."""
_FAINTEST = 0.2
"""The least contrast of an object, as a share of the main objects'."""
_SMALLEST_AREA = 8.0
_WIDE = 6.0
"""In pixels. Wider smoothing is quicker on a halved image."""
_DIAGONALS_TOUCH = np.ones((3, 3), np.bool_)


@dataclass
class Objects:
    relief: Array
    """Positive inside objects, and zero on their outlines."""
    contrast: float = 0.0
    """Of the main objects: negative if they are dark, and 0 if there are none."""

    @cached_property
    def labels(self) -> Matrix:
        """A number for each object's pixels, and 0 for the rest."""
        return scipy.ndimage.label(self.relief > 0)[0]

    @cached_property
    def loops(self) -> list[Array]:
        """Outlines as (right, down) from the top left corner, largest first.

        Objects cut by the frame are closed just outside it.
        """
        padded = np.pad(self.relief, 3, mode="edge")
        padded[[0, -1]] = padded[:, [0, -1]] = -1.0
        lines = contourpy.contour_generator(z=padded, line_type="Separate").lines(0.0)
        loops = [np.asarray(line)[:-1] - 2.5 for line in lines]
        areas = [abs(polygon.area(loop)) for loop in loops]
        return [loops[i] for i in np.argsort(areas)[::-1] if areas[i] >= _SMALLEST_AREA / 2]


def edge_reach(image: Array, loops: list[Array]) -> float:
    """How far to either side of the loops the step in the image is all but complete.

    For a Gaussian blur that is 0.8 to 1.8 of its sigma. Infinite if there is no such step.
    """
    if not loops:
        return np.inf
    chords = np.vstack([np.roll(loop, -3, axis=0) - np.roll(loop, 3, axis=0) for loop in loops])
    every = slice(None, None, 1 + len(chords) // 3000)
    points, chords = np.vstack(loops)[every] - 0.5, chords[every]
    normals = chords[:, ::-1] * (1, -1) / (np.hypot(*chords.T)[:, None] + 1e-9)
    reaches = 2 ** np.arange(-0.5, 7.1, 0.5)
    places = points + np.multiply.outer([reaches, -reaches], normals)
    sides = scipy.ndimage.map_coordinates(
        image, [places[..., 1], places[..., 0]], order=1, mode="nearest"
    )
    # The contours all keep the objects on the same hand.
    steps = np.abs(np.nansum(sides[0] - sides[1], axis=1))
    is_complete = steps[2:] < 1.25 * steps[:-2]
    # Contours follow the noise, which adds a step of its own within the smoothing's width.
    is_complete &= steps[:-2] > 0.25 * steps.max()
    return float(reaches[is_complete.argmax()]) if is_complete.any() else np.inf


def smoothed(image: Array, width: float) -> Array:
    """A Gaussian blur that fills gaps from ever wider surroundings."""
    known = np.isfinite(image)
    if width > _WIDE:  # halving, doubling and the last blur add 2.5 to the variance
        return blur.gaussian(_smoothed_halved(image, known, sqrt(width**2 - 2.5) / 2), sqrt(2))
    if known.all():
        return blur.gaussian(image, width)
    gaps, wider = 1 - blur.gaussian(1.0 * known, width), _smoothed_halved(image, known, width)
    return blur.gaussian(np.where(known, image, 0.0), width) + gaps * wider


def _smoothed_halved(image: Array, known: Mask, width: float) -> Array:
    """At the image's own size again."""
    halved = smoothed(pixels.halve(np.ascontiguousarray(image), known.astype(float))[0], width)
    return halved.repeat(2, 0).repeat(2, 1)[: len(image), : image.shape[1]]


def significance(residual: Array, width: float) -> Array:
    """A residual of unit white noise, smoothed, in standard deviations of the smoothed noise."""
    edge = len(blur.gaussian_taps(width).weights)  # mirrored noise would stand out at the frame
    smooth = blur.gaussian(np.pad(np.where(np.isfinite(residual), residual, 0.0), edge), width)
    return smooth[edge:-edge, edge:-edge] * float(np.sqrt(4 * np.pi) * width)


def objects(image: Array, noise: float, polarity: int = 0, faintest: float = 0.0) -> Objects:
    """Take the clearest objects first, then smooth more and look again for fainter ones."""
    found = Objects(np.full(image.shape, -1.0))
    taken = np.zeros(image.shape, np.float32)  # the height of whatever has been taken at each pixel
    width, sign = 0.7, polarity
    while noise and width < min(image.shape) / 8:
        smooth = smoothed(np.where(taken > 0, 0.0, image) if taken.any() else image, width)
        sample = smooth.ravel()[:: 1 + 2 * (smooth.size // 200_000)]
        if not (found.contrast or polarity):
            sign = 1 if np.sum(sample * np.abs(sample)) >= 0 else -1
        away = -sign * sample
        smooth *= sign
        if smooth.max() <= max(faintest, _FAINTEST * abs(found.contrast)):
            break  # more smoothing would only lower it
        # The side away from the objects shows what the background itself does.
        clutter = 1.48 * float(np.median(away[away > 0])) if (away > 0).any() else 0.0
        clear = max(_CLEAR * noise / (2 * np.sqrt(np.pi) * width), 0.7 * _CLEAR * clutter)
        for _ in range(8):
            least = max(clear, faintest, _FAINTEST * abs(found.contrast))
            if not (level := _main_level(smooth, least)):
                break
            if not _take(smooth, level, least, max(_SMALLEST_AREA, 7 * width**2), found, taken):
                break
            if not found.contrast and found.relief.max() > 0:
                found.contrast = sign * level
        if clear < max(faintest, _FAINTEST * abs(found.contrast)):
            break
        width *= 1.5
    return found


def _main_level(image: Array, least: float) -> float:
    """The level, being the mean of what is over half of it, that explains the most variance."""
    values = image[image > least / 2]
    if not values.size or values.max() <= least:
        return 0.0
    counts, edges = np.histogram(values, 256, (least / 2, values.max()))
    above = np.cumsum(counts[::-1])[::-1]
    means = np.cumsum((counts * (edges[:-1] + edges[1:]) / 2)[::-1])[::-1] / above
    merit = (
        above * means**2 * (means > least) * (np.abs(means / 2 - edges[:-1]) <= edges[1] - edges[0])
    )
    return float(means[merit.argmax()]) if merit.any() else 0.0


def _take(
    smooth: Array, level: float, least: float, smallest: float, found: Objects, taken: Matrix
) -> bool:
    """Move what stands about as high as `level` from `smooth` into `found`."""
    labels = scipy.ndimage.label(smooth > 0.35 * level, _DIAGONALS_TOUCH)[0]
    any_taken = False
    for index, tight in enumerate(scipy.ndimage.find_objects(labels), 1):
        box = tuple(slice(max(s.start - 3, 0), s.stop + 3) for s in tight)
        patch, own = smooth[box], labels[box] == index
        height = float(np.percentile(patch[own], 60)) if own.sum() > 2 else 0.0
        if height < max(least, 0.6 * level):
            continue
        around = scipy.ndimage.binary_dilation(own, _DIAGONALS_TOUCH)
        # What touches a much higher object is the foot of its blurred edge.
        is_foot = taken[box][scipy.ndimage.binary_dilation(around)].max() > 2 * height
        if not is_foot and np.sum(patch[own] > height / 2) >= smallest:
            relief = _relief(np.where(around, patch, np.minimum(patch, 0)) / height, own, smallest)
            np.maximum(
                found.relief[box],
                np.where(around | (relief > 0), relief, -1),
                out=found.relief[box],
            )
            around |= relief > 0
        taken[box][around] = np.maximum(taken[box][around], height)
        patch[around], any_taken = 0.0, True
    return any_taken


def _relief(patch: Array, own: Mask, smallest: float) -> Array:
    """One object of height 1, without the specks and pits that its own texture makes."""
    core = patch[scipy.ndimage.binary_erosion(own, iterations=3)]  # clear of the edges' own slopes
    texture = 1.48 * float(np.median(np.abs(core - np.median(core)))) if len(core) > 20 else 0.0
    relief = patch - max(0.5 - texture, 0.35)
    for side in (1, -1):
        mask, touching = (relief > 0, _DIAGONALS_TOUCH) if side > 0 else (relief < 0, None)
        parts, count = scipy.ndimage.label(mask, touching, np.intp)  # or each use would convert it
        spurious = np.bincount(parts.ravel(), minlength=count + 1) < smallest
        if side < 0:
            floors = np.full(count + 1, np.inf)
            np.minimum.at(floors, parts.ravel(), patch.ravel())
            spurious |= floors > min(0.3, 1 - 5 * texture)
            spurious[np.r_[parts[0], parts[-1], parts[:, 0], parts[:, -1]]] = False
        spurious[0] = False
        relief[spurious[parts]] = -side * 0.1
    return relief
