"""ImageJ's selections, which are in pixels from the image's top left corner."""

import io
import logging
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bie.core.errors import BieError
from bie.core.image import Grid
from bie.io.outlines.drawing import Drawing, Outline
from bie.io.outlines.strokes import Stroke, Strokes
from bie.io.tables import MAX_BYTES

_MOVE, _LINE, _CLOSE = 0, 1, 4
"""Steps of a Java path, as a composite selection stores them. 2 and 3 are curves."""
_OVAL_PATCHES = 12
logging.getLogger("roifile").addHandler(logging.NullHandler())


def read(path: Path, unit: str, grid: Grid | None) -> Strokes:
    from roifile import ImagejRoi

    if path.suffix.lower() == ".roi":
        contents = [path.read_bytes()]
    else:
        with zipfile.ZipFile(path) as archive:
            members = [own for own in archive.infolist() if _is_selection(own.filename)]
            if sum(member.file_size for member in members) > MAX_BYTES:
                raise BieError(f"It is over the limit of {MAX_BYTES:,} bytes.")
            contents = list(map(archive.read, members))
    return Strokes([s for own in contents for s in _strokes(ImagejRoi.frombytes(own))], True)


def _is_selection(name: str) -> bool:
    return name.lower().endswith(".roi") and not name.startswith("__MACOSX")


def _strokes(roi: Any) -> Iterator[Stroke]:
    kind = roi.roitype.name
    if roi.subtype.name in ("TEXT", "ARROW", "IMAGE"):
        return
    if roi.composite:
        yield from _composite(roi.multi_coordinates.tolist())
    elif kind in ("RECT", "OVAL"):
        corner, size = (roi.left, roi.top), (roi.right - roi.left, roi.bottom - roi.top)
        if roi.subpixelrect:
            corner, size = (roi.xd, roi.yd), (roi.widthd, roi.heightd)
        half = np.divide(size, 2)
        radii = half if kind == "OVAL" else np.minimum(half, roi.rounded_rect_arc_size / 2)
        yield _rounded(corner + half, half, radii)
    else:
        is_area = kind in ("POLYGON", "FREEHAND", "TRACED")
        yield Stroke(np.array(roi.coordinates(), np.float64), closed=is_area, name=roi.name)


def _rounded(centre: Any, half: Any, radii: Any) -> Stroke:
    """A rectangle with elliptical corners, which is an oval if they meet."""
    signs = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
    if not radii.all():
        return Stroke(centre + signs * half)
    step = 2 * np.pi / _OVAL_PATCHES
    handle = 4j / 3 * np.tan(step / 4)
    patch = np.array([1, 1 + handle, np.exp(1j * step) * (1 - handle), np.exp(1j * step)])
    pieces: list[Any] = []
    for k in range(_OVAL_PATCHES):
        arc = patch * np.exp(1j * step * k)
        middle = centre + signs[4 * k // _OVAL_PATCHES] * (half - radii)
        points = middle + np.column_stack([arc.real, arc.imag]) * radii
        if pieces and not np.allclose(pieces[-1][-1], points[0], 0, 1e-9):
            pieces.append([pieces[-1][-1], points[0]])
        pieces.append(points)
    return Stroke.of(pieces, closed=True)


def _composite(numbers: list[float]) -> Iterator[Stroke]:
    """roifile does not read the curves that an oval leaves in one."""
    paths: list[list[Any]] = []
    at, here = 0, np.zeros(2)
    while at < len(numbers):
        step = int(numbers[at])
        count = [1, 1, 2, 3, 0][step]
        points = np.reshape(numbers[at + 1 : at + 1 + 2 * count], (count, 2))
        at += 1 + 2 * count
        if step == _MOVE:
            paths.append([])
        elif step != _CLOSE:
            paths[-1].append([here, *points])
        here = points[-1] if count else here
    return (Stroke.of(pieces, closed=True) for pieces in paths if pieces)


def _selection(drawing: Drawing, outlines: Sequence[Outline], name: str) -> bytes:
    import roifile

    loops = [drawing.in_pixels(outline) for outline in outlines]
    roi = roifile.ImagejRoi.frompoints(np.vstack(loops), name=name)
    roi.roitype = roifile.ROI_TYPE.POLYGON
    if len(loops) > 1:
        steps = []
        for loop in loops:
            kinds = [_MOVE] + [_LINE] * (len(loop) - 1)
            steps += [np.column_stack([kinds, loop]).ravel(), np.array([_CLOSE])]
        numbers = np.concatenate(steps, dtype=np.float32)
        box = {side: getattr(roi, side) for side in ("left", "top", "right", "bottom")}
        roi = roifile.ImagejRoi(name=name, multi_coordinates=numbers, **box)
        roi.roitype, roi.shape_roi_size = roifile.ROI_TYPE.RECT, len(numbers)
    return bytes(roi.tobytes())


def write_one(drawing: Drawing) -> bytes:
    """All outlines as one selection."""
    return _selection(drawing, drawing.outlines, "outlines")


def write_set(drawing: Drawing) -> bytes:
    """For the ROI Manager: a selection for each object, with its holes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for number, region in drawing.regions().items():
            name = f"outline-{number}"
            archive.writestr(zipfile.ZipInfo(f"{name}.roi"), _selection(drawing, region, name))
    return content.getvalue()
