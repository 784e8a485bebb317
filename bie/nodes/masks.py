"""Leaving pixels out. They become NaN, which every likelihood and start ignores."""

import numpy as np

from bie.core.curves import Curves
from bie.core.errors import BieError
from bie.core.fields import Choice, Input
from bie.core.image import Image
from bie.core.node import Node
from bie.nodes.imaging import drawn
from bie.numerics import blur, detect, pixels, raster
from bie.numerics.arrays import Array


class Mask(Node, id="data.mask"):
    """An image with parts left out, by a mask or a region of interest."""

    image = Input(Image, gradient=False, doc="The data.")
    mask = Input(Image, gradient=False, optional=True, doc="Selects the pixels where it is not 0.")
    region = Input(Curves, gradient=False, optional=True, doc="Selects the pixels inside it.")
    selected = Choice("keep", "drop", doc="What becomes of the pixels that both select.")
    output = Image

    @staticmethod
    def evaluate(image: Image, mask: Image | None, region: Curves | None, selected: str) -> Image:
        chosen = np.ones(image.grid.shape, np.bool_)
        if mask is not None:
            if mask.grid.shape != image.grid.shape:
                raise BieError(f"The mask is {mask.grid}, but the image is {image.grid}.")
            chosen &= mask.filled != 0
        if region is not None:
            chosen &= drawn(region.polygons, 1.0, image.grid, 0)[0] > 0.5
        masked = np.where(chosen == (selected == "keep"), image.data, np.nan)
        if not np.isfinite(masked).any():
            raise BieError("It leaves no pixels.")
        return image.like(masked)


def _margin(image: Array) -> int:
    """How many top rows are padding: of one value that the noisy row below them all but lacks."""
    row = image[0][np.isfinite(image[0])]
    if not row.size or np.ptp(row):
        return 0
    count = int(np.any((image != row[0]) & np.isfinite(image), axis=1).argmax())
    below = image[count][np.isfinite(image[count]) & (image[count] != row[0])]
    is_picture = len(below) > image.shape[1] / 2 and np.median(np.abs(np.diff(below))) > 0
    return (
        count
        if is_picture and np.abs(below - row[0]).min() > 3 * np.abs(np.diff(below)).mean()
        else 0
    )


class MaskSpots(Node, id="data.spots"):
    """An image with hot and dead pixels left out, and any blank margin around a noisy picture.

    A spot is one or two pixels beyond all their neighbours, by 7 standard deviations of the noise
    and by twice the neighbours' own range.
    """

    image = Input(Image, gradient=False, doc="The data.")
    output = Image

    @staticmethod
    def evaluate(image: Image) -> Image:
        clean = pixels.without_spots(image.data, image.noise)
        for side in (clean, clean[::-1], clean.T, clean.T[::-1]):
            side[: _margin(side)] = np.nan
        return image.like(clean)


class MaskOthers(Node, id="data.others"):
    """An image with those objects left out that some outlines are not meant for.

    An outline is meant for the object that it overlaps most, or else the nearest, and for any
    that it covers half of. Objects of the other polarity count if half as strong.
    """

    image = Input(Image, gradient=False, doc="The data.")
    outlines = Input(Curves, gradient=False, doc="The starting outlines.")
    output = Image

    @staticmethod
    def evaluate(image: Image, outlines: Curves) -> Image:
        survey, polygons = image.survey, outlines.polygons
        labels, contrast = survey.objects.labels, survey.objects.contrast
        if not contrast:
            return image
        opposite = detect.objects(
            image.data - survey.background,
            image.noise,
            -1 if contrast > 0 else 1,
            abs(contrast) / 2,
        ).labels
        labels = np.where((labels == 0) & (opposite > 0), opposite + labels.max(), labels)
        areas, where = np.bincount(labels.ravel()), np.argwhere(labels)
        is_meant = np.zeros(len(areas), np.bool_)
        points, offsets = image.grid.to_pixels(polygons.data), polygons.layout.offsets
        covers = raster.each_coverage(points, offsets, image.grid.shape)
        for k, loop in enumerate(polygons.layout.split(points)):
            own = slice(*covers.indptr[k : k + 2])
            overlaps = np.bincount(
                labels.ravel()[covers.indices[own]], covers.data[own], len(areas)
            )
            overlaps[0] = 0
            is_meant |= overlaps > areas / 2
            if overlaps.any():
                is_meant[overlaps.argmax()] = True
            else:
                is_meant[
                    labels[*where[np.hypot(*(where - loop.mean(axis=0)[::-1]).T).argmin()]]
                ] = True
        if is_meant[1:].all():
            return image
        # Each goes with its blurred edge, as far as that is nearer to it than to one that stays.
        width = np.clip(image.edge_reach / image.grid.pixel, 1, 20)
        stays, goes = (
            blur.gaussian(1.0 * (m[labels] & (labels > 0)), width) for m in (is_meant, ~is_meant)
        )
        return image.like(np.where(goes > np.maximum(stays, 0.01), np.nan, image.data))
