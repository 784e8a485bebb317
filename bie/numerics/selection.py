"""Which of an image's objects some rough outlines are meant for. Loops are in pixels."""

import numpy as np

from bie.numerics import blur, detect, raster
from bie.numerics.arrays import Array, Indices, Mask, Matrix


def unwanted(
    flat: Array, found: detect.Objects, noise: float, loops: list[Array], reach: float
) -> Mask:
    """The pixels of the other objects, with their blurred edges. `flat` has no background."""
    sign, strength = (1 if found.contrast > 0 else -1), abs(found.contrast)
    labels, opposite = found.labels, detect.objects(flat, noise, -sign, strength / 2)
    if opposite.contrast:
        is_other = (labels == 0) & (opposite.labels > 0)
        labels = np.where(is_other, opposite.labels + labels.max(), labels)
    areas = np.bincount(labels.ravel())
    is_meant = np.zeros(len(areas), np.bool_)
    for loop in loops:
        overlaps = np.bincount(labels.ravel()[_inside(loop, flat)], minlength=len(areas))
        overlaps[0] = 0
        is_meant |= overlaps > areas / 2
        if overlaps.any():
            is_meant[overlaps.argmax()] = True
        elif not _holds_a_faint_object(loop, flat, noise, strength):
            is_meant[_nearest(loop, labels)] = True
    if is_meant[1:].all():
        return np.zeros(flat.shape, np.bool_)
    width = float(np.clip(reach, 1, 20))
    stays = blur.gaussian(1.0 * (is_meant[labels] & (labels > 0)), width)
    goes = blur.gaussian(1.0 * (~is_meant[labels] & (labels > 0)), width)
    return goes > np.maximum(stays, 0.01)


def is_faint_object(mean: float, count: int, noise: float, main_contrast: float) -> bool:
    """Whether the mean of `count` pixels is too high for noise or an error in the background."""
    return bool(abs(mean) > max(0.04 * abs(main_contrast), 6 * noise / max(count, 1) ** 0.5))


def _inside(loop: Array, image: Array) -> Indices:
    cover = raster.each_coverage(loop, np.array([0, len(loop)]), (len(image), image.shape[1]))
    return np.asarray(cover.indices[cover.data > 0.5])


def _holds_a_faint_object(loop: Array, flat: Array, noise: float, strength: float) -> bool:
    """The foot of a neighbour's edge does not count: it grows stronger outside the loop."""
    wider = 1.5 * loop - 0.5 * loop.mean(axis=0)
    own, around = (np.nan_to_num(flat.ravel()[_inside(each, flat)]) for each in (loop, wider))
    if not own.size or not around.size:
        return False
    is_peak = abs(own.mean()) > abs(np.median(around))
    return bool(is_peak) and is_faint_object(own.mean(), own.size, noise, strength)


def _nearest(loop: Array, labels: Matrix) -> int:
    rows, columns = np.nonzero(labels)
    x, y = loop.mean(axis=0)
    closest = np.hypot(columns - x, rows - y).argmin()
    return int(labels[rows[closest], columns[closest]])
