"""What a detector did to the data: its uneven response, and its noise."""

from pathlib import Path

import numpy as np

from bie.core.errors import BieError
from bie.core.fields import File, Input, Number
from bie.core.image import Image
from bie.core.node import Node
from bie.io import images
from bie.io.cropping import windowed_like
from bie.numerics import noise, pixels
from bie.numerics.arrays import Array

_DEAD = 0.05
"""The share of the typical response below which a pixel has no value."""


def _frame(path: Path, image: Image) -> Array:
    frame = windowed_like(images.read_image(path, stack="mean"), image.grid)
    if frame.grid.shape != image.grid.shape:
        (rows, columns), whole = frame.grid.shape, image.grid.whole or image.grid
        raise BieError(f"{path} is {columns} × {rows} pixels, but the image is {whole}.")
    return frame.data


def flattened(raw: Array, flat: Array, dark: Array | float) -> Array:
    response = flat - dark
    typical = np.nanpercentile(response, 75)
    if not typical > 0:
        raise BieError("The flat frame is no brighter than the dark one. Are they swapped?")
    return (raw - dark) / np.where(response > _DEAD * typical, response, np.nan)


class FlatField(Node, id="data.flat"):
    """An image corrected by flat and dark frames, if it has any: (image − dark) / (flat − dark).

    A stack of frames is averaged. Pixels with under 5% of the typical response are left out.
    """

    image = Input(Image, gradient=False, doc="The raw data.")
    flat = File(images.PATTERNS, doc="One or more frames of the open beam.")
    dark = File(images.PATTERNS, doc="One or more frames with no beam.")
    output = Image

    @staticmethod
    def evaluate(image: Image, flat: Path | None, dark: Path | None) -> Image:
        floor = _frame(dark, image) if dark else 0.0
        if not flat:
            return image.like(image.data - floor) if dark else image
        return image.like(flattened(image.data, _frame(flat, image), floor))


class Noise(Node, id="data.noise"):
    """Each pixel's σ, for a likelihood's sigma image, estimated from the data's fine detail.

    The variance is a straight line in the local mean, as it is for counts with read noise. Pixels
    two apart are compared, so noise that neighbours share is counted.
    """

    image = Input(Image, gradient=False, doc="The data.")
    floor = Number(
        0.15, positive=True, doc="The least σ, as a share of that where the image is brightest."
    )
    output = Image

    @staticmethod
    def evaluate(image: Image, floor: float) -> Image:
        means, variances = noise.variances(image.data)
        typical = np.average(variances, weights=(means - means.min()) ** 2 + 1e-300)
        least = max(floor**2 * typical, pixels.least_noise(image.data) ** 2)
        if not least:
            raise BieError("The data are flat, so their noise cannot be estimated.")
        return image.like(np.sqrt(np.maximum(variances, least)))
