"""Label images: k + 1 in the pixels that are mostly inside outline k, and 0 elsewhere."""

import io
from typing import Any

import numpy as np

from bie.core.errors import BieError
from bie.io.outlines.drawing import Drawing
from bie.io.pictures import calibrated_tiff
from bie.numerics import polygon
from bie.numerics.raster import Raster


def _labels(drawing: Drawing) -> Any:
    if len(drawing.outlines) >= 2**16:
        raise BieError(f"A label image holds at most {2**16 - 1:,} outlines.")
    labels = np.zeros(drawing.frame.shape, np.uint16)
    regions = {k: list(map(drawing.in_pixels, own)) for k, own in drawing.regions().items()}
    # The largest first, since one material may lie within another.
    for number, loops in sorted(regions.items(), key=lambda own: -abs(polygon.area(own[1][0]))):
        corners = [np.floor(loops[0].min(axis=0)), np.ceil(loops[0].max(axis=0))]
        (left, top), (right, bottom) = np.clip(corners, 0, labels.shape[::-1]).astype(int)
        if (window := labels[top:bottom, left:right]).size:
            points = np.vstack(loops) - (left, top)
            after = polygon.neighbours(np.cumsum([0, *map(len, loops)]))[1]
            covered = Raster(points, after, window.shape).coverage(np.ones(len(points)))
            window[np.abs(covered) >= 0.5] = number + 1
    return labels


def tiff(drawing: Drawing) -> bytes:
    return calibrated_tiff(_labels(drawing), drawing.frame)


def png(drawing: Drawing) -> bytes:
    import PIL.Image

    content = io.BytesIO()
    PIL.Image.fromarray(_labels(drawing)).save(content, "PNG")
    return content.getvalue()
