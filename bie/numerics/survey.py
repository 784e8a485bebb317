"""A first look at an image: its smooth background, and the objects that stand out from it."""

from math import log
from typing import NamedTuple

import numpy as np

from bie.numerics import blur, detect, field, pixels
from bie.numerics.arrays import Array

_BASIS_SIZES = (1, 2, 3, 4, 6, 8)
_WORKING_PIXELS = 200**2


class Survey(NamedTuple):
    coefficients: Array
    """Of the background, in the spline basis of `field`."""
    background: Array
    objects: detect.Objects


def survey(image: Array, noise: float) -> Survey:
    """Objects are bright or dark, whichever stand out more."""
    found = _survey(image, noise, _WORKING_PIXELS)
    # Binning makes a dense field of small objects look like a background.
    if image.size > _WORKING_PIXELS:
        offset = _border_level(image - found.background)
        if abs(offset) >= 0.1 * abs(found.objects.contrast):
            return _survey(image, noise, 30 * _WORKING_PIXELS)
    return found


def _border_level(image: Array) -> float:
    """The background is whatever most of the frame's border shows."""
    sides = image[:4], image[-4:], image[:, :4].T, image[:, -4:].T
    if not (known := [side for side in sides if np.isfinite(side).any()]):
        return _border_level(detect.smoothed(image, 1.5))
    return float(
        np.median(np.concatenate([detect.smoothed(side, 1.5)[1 % len(side)] for side in known]))
    )


def _survey(image: Array, noise: float, most_pixels: int) -> Survey:
    small, factor = image, 1
    counts = 1.0 * np.isfinite(image)
    while small.size > most_pixels and min(small.shape) >= 32:
        small, counts = pixels.halve(small, counts)
        factor *= 2
    places = [
        (np.arange(m) + 0.5) * factor / n for m, n in zip(small.shape, image.shape, strict=True)
    ]
    trials = [
        _refined(small, places, first, noise / factor)
        for first in (np.zeros((1, 1)), _from_gradients(small, places))
    ]
    coefficients = min(trials, key=lambda trial: trial[0])[1]
    background = _evaluate(coefficients, [(np.arange(n) + 0.5) / n for n in image.shape])
    return Survey(coefficients, background, detect.objects(image - background, noise))


def _evaluate(coefficients: Array, places: list[Array]) -> Array:
    down, across = (field.basis(t, len(coefficients)) for t in places)
    return down @ coefficients @ across.T


def _from_gradients(image: Array, places: list[Array]) -> Array:
    """The background, up to a constant, from slopes alone. Objects' edges are then outliers."""
    smooth = detect.smoothed(image, 1.5)
    down, across = (field.basis(t, 4) for t in places)
    slopes = [
        (np.diff(down, axis=0), across, np.diff(smooth, axis=0)),
        (down, np.diff(across, axis=0), np.diff(smooth, axis=1)),
    ]
    coefficients = np.zeros((4, 4))
    for _ in range(6 * (min(image.shape) > 1)):
        misses = [np.abs(values - a @ coefficients @ b.T) for a, b, values in slopes]
        cutoff = 3 * np.median(np.concatenate([miss.ravel()[::3] for miss in misses])) + 1e-300
        weights = [(1 - (np.minimum(miss, cutoff) / cutoff) ** 2) ** 2 for miss in misses]
        coefficients = field.fit([(*s, w) for s, w in zip(slopes, weights, strict=True)])
    return coefficients


def _refined(
    image: Array, places: list[Array], coefficients: Array, noise: float
) -> tuple[float, Array]:
    """Find the objects and the background in turn. Returns how badly they fit, and the latter."""
    known = np.isfinite(image)
    coefficients = coefficients + _border_level(image - _evaluate(coefficients, places))
    # Stiff backgrounds first: a supple one would swallow faint objects before they are found.
    for sizes in (_BASIS_SIZES[:3], _BASIS_SIZES[:4], _BASIS_SIZES):
        flat = np.where(known, image - _evaluate(coefficients, places), np.nan)
        objects = detect.objects(flat, noise)
        flat = np.nan_to_num(flat)
        areas = np.maximum(np.bincount(objects.labels.ravel(), known.ravel()), 1)
        contrasts = np.bincount(objects.labels.ravel(), flat.ravel()) / areas
        contrasts[0] = 0
        bare = np.where(known, image - contrasts[objects.labels], 0.0)
        weights = known * _trust(flat, objects)
        fits = [_fit(bare, weights, places, size, noise) for size in sizes]
        best = min(fits, key=lambda fit: fit[0])[1]
        change = _evaluate(best, places) - _evaluate(coefficients, places)
        coefficients = best
        if len(best) < sizes[-1] and np.abs(change).max() < 0.05 * abs(objects.contrast):
            break
    misfit = np.abs(bare - _evaluate(coefficients, places))[known].mean()
    return float(misfit) * (1 + 0.002 * len(coefficients)), coefficients


def _trust(flat: Array, objects: detect.Objects) -> Array:
    """How far each pixel shows the background: little in or near anything like an object."""
    inside = objects.labels > 0
    clear = blur.gaussian(1.0 * inside, 2.0) < 0.03
    if not clear.any():
        return np.ones(flat.shape)
    raised = np.sign(objects.contrast) * blur.gaussian(np.where(inside, 0, flat), 3.0)
    raised -= np.median(raised[clear])
    scatter = 1.48 * np.median(np.abs(raised[clear]))
    is_odd = (raised > 3 * scatter) | (-raised > max(3 * scatter, abs(objects.contrast) / 2))
    suspect = blur.gaussian(1.0 * is_odd, 2.0) > 0.1
    return np.where(clear & ~suspect, 1.0, 0.01)


def _fit(
    image: Array, weights: Array, places: list[Array], size: int, noise: float
) -> tuple[float, Array]:
    """A background, after its information criterion per pixel."""
    down, across = (field.basis(t, size) for t in places)
    coefficients = field.fit([(down, across, image, weights)])
    trusted = (image - down @ coefficients @ across.T)[weights == weights.max()]
    variance = np.mean(trusted**2) + noise**2 / 100 + 1e-300
    return log(variance) + size**2 * log(trusted.size) / trusted.size, coefficients
