"""TIFF, PNG, JPEG and BMP."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from bie.core.errors import BieError
from bie.core.image import MAX_PIXELS, Grid, require_size
from bie.io.stack import Stack, chosen

_PRINT_DPI = (72, 96, 100, 150, 200, 300, 600, 1200)
# What it logs of a damaged file would come before our own message.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


@contextmanager
def tiff(path: Path, dataset: str | None) -> Iterator[Stack]:
    import tifffile

    with tifffile.TiffFile(path) as file:
        if not len(file.pages):
            raise BieError("It holds no image. Was it cut short?")
        require_size(file.pages.first.imagelength, file.pages.first.imagewidth)
        sizes = {str(k): own.keyframe.shape for k, own in enumerate(file.series)}
        index = int(chosen(dataset, sizes)) if dataset else 0
        page = file.series[index].keyframe
        alike = [own for own in file.series if own.keyframe.shape == page.shape]
        series = [file.series[index]] if dataset else alike
        pages = [own for each in series for own in each.pages]
        # Several samples a pixel that are neither colours nor alpha are a stack on one page.
        is_stack = page.photometric < tifffile.PHOTOMETRIC.RGB and not any(page.extrasamples)
        planes = page.samplesperpixel if is_stack else 1
        # ImageJ gives a stack of over 4 GB one page, with the other frames straight after it.
        is_run = series[0].is_truncated
        count = series[0].size // page.size if is_run else len(pages)
        if count < (stated := (file.imagej_metadata or {}).get("images", 0)):
            raise BieError(f"It holds {count} of its {stated} images. Was it cut short?")

        def read(frame: int) -> Any:
            if is_run:
                start = page.dataoffsets[0] + frame // planes * page.nbytes
                file.filehandle.seek(start)
                kind = np.dtype(page.dtype).newbyteorder(file.byteorder)
                pixels = file.filehandle.read_array(kind, page.size).reshape(page.shape)
            elif (own := pages[frame // planes]) is None:
                raise BieError("That frame is missing from the file.")
            elif max(np.add(own.dataoffsets, own.databytecounts)) > file.filehandle.size:
                raise BieError("Its pixels end early. Was it cut short?")
            else:
                pixels = own.asarray()
            pixels = np.moveaxis(pixels, 0, -1) if page.axes == "SYX" else pixels
            return pixels[..., frame % planes] if planes > 1 else pixels

        axes = [f"{size} {axis}" for axis, size in series[0].sizes.items()][: -len(page.shape)]
        layout = f" ({' × '.join(axes)}, the last fastest)" * (len(axes) > 1)
        stack = Stack(count * planes, (page.imagelength, page.imagewidth), read, layout=layout)
        yield stack.calibrated(*_calibration(file, page, index))


def _calibration(file: Any, page: Any, series: int) -> tuple[float, float, str]:
    import tifffile

    if file.is_ome:
        images = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]
        about = (images[series] if isinstance(images, list) else images)["Pixels"]
        if width := about.get("PhysicalSizeX"):
            height = about.get("PhysicalSizeY", width)
            return float(width), float(height), about.get("PhysicalSizeXUnit", "µm")
    across, down = page.resolution
    unit = str((file.imagej_metadata or {}).get("unit", ""))
    is_print = any(abs(across * 2.54 - dpi) < 0.1 for dpi in _PRINT_DPI)
    if not unit and page.resolutionunit == tifffile.RESUNIT.CENTIMETER and not is_print:
        unit = "cm"
    if unit in ("", "inch") or not (across > 0 and down > 0):
        return 1, 1, "px"
    return 1 / across, 1 / down, unit


@contextmanager
def picture(path: Path, dataset: str | None) -> Iterator[Stack]:
    import PIL.Image
    import PIL.ImageOps

    try:
        opened = PIL.Image.open(path, formats=["PNG", "JPEG", "BMP"])
    except PIL.Image.DecompressionBombError as error:
        raise BieError(f"It is over the limit of {MAX_PIXELS:,} pixels.") from error

    def read(frame: int) -> Any:
        if opened.format == "PNG" and opened.mode in ("RGB", "RGBA") and count == 1:
            import imagecodecs  # Pillow would cut 16-bit colour to 8 bits

            return imagecodecs.png_decode(path.read_bytes())
        opened.seek(frame)
        upright = PIL.ImageOps.exif_transpose(opened)
        return upright.convert("RGBA") if upright.mode in ("P", "CMYK") else upright

    with opened:
        count = getattr(opened, "n_frames", 1) if opened.format == "PNG" else 1
        yield Stack(count, (opened.height, opened.width), read)


def calibrated_tiff(pixels: Any, grid: Grid) -> bytes:
    """With the pixel size where ImageJ reads it."""
    import tifffile

    content, (dx, dy), unit = io.BytesIO(), grid.spacing, grid.unit
    name = {"px": "pixel", "µm": "micron"}.get(
        unit, unit if unit.isascii() and unit.isalnum() else "unit"
    )
    tifffile.imwrite(
        content, pixels, imagej=True, resolution=(1 / dx, 1 / dy), metadata={"unit": name}
    )
    return content.getvalue()
