"""Leaving pixels out. They become NaN, which every likelihood and start ignores."""

import numpy as np

from bie.core.curves import Curves
from bie.core.errors import BieError
from bie.core.fields import Choice, Input
from bie.core.image import Image
from bie.core.node import Node
from bie.nodes.imaging import drawn
from bie.numerics import pixels, selection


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


class MaskSpots(Node, id="data.spots"):
    """An image with hot and dead pixels left out, and any blank margin around a noisy picture.

    A spot is one or two pixels beyond all their neighbours, by 7 standard deviations of the noise
    and by twice the neighbours' own range.
    """

    image = Input(Image, gradient=False, doc="The data.")
    sigma_image = Input(
        Image, gradient=False, optional=True, doc="Its median is the noise, as sparse counts need."
    )
    output = Image

    @staticmethod
    def evaluate(image: Image, sigma_image: Image | None) -> Image:
        noise = float(np.nanmedian(sigma_image.data)) if sigma_image else image.noise
        return image.like(pixels.without_margins(pixels.without_spots(image.data, noise)))


class MaskOthers(Node, id="data.others"):
    """An image with those objects left out that some outlines are not meant for.

    An outline is meant for the object that it overlaps most and any that it covers half of; if it
    holds nothing, for the nearest. Objects of the other polarity count if half as strong.
    """

    image = Input(Image, gradient=False, doc="The data.")
    outlines = Input(Curves, gradient=False, doc="The starting outlines.")
    output = Image

    @staticmethod
    def evaluate(image: Image, outlines: Curves) -> Image:
        survey, grid, polygons = image.survey, image.grid, outlines.polygons
        if not survey.objects.contrast:
            return image
        flat = image.data - survey.background
        loops = polygons.layout.split(grid.to_pixels(polygons.data))
        others = selection.unwanted(
            flat, survey.objects, image.noise, loops, image.edge_reach / grid.pixel
        )
        return image.like(np.where(others, np.nan, image.data)) if others.any() else image
