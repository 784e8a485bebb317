"""Image files. Values are never rescaled or clipped."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bie.core.errors import BieError
from bie.core.image import Grid, Image, require_size
from bie.io.matrices import read_matrix
from bie.numerics.arrays import Array

STACKS = ("one", "mean")
CHANNELS = ("auto", "red", "green", "blue", "mean")
_PRINT_DPI = (72, 96, 100, 150, 200, 300, 600, 1200)


class _Stored(NamedTuple):
    pixels: Any  # rows × columns, or rows × columns × channels
    spacing: tuple[float, float] = (1.0, 1.0)
    unit: str = "px"


Chooser = Callable[[int], Sequence[int]]
"""Which frames to read, of so many."""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library has its own ways of saying "damaged"
        reason = str(error) if isinstance(error, BieError) else f"{error}. Is it damaged?"
        raise BieError(f"Cannot read {path}: {reason}") from error


def read_image(
    path: Path, channel: str = "auto", frame: int | None = None, stack: str = "one"
) -> Image:
    """With `stack` "mean" and no `frame`, the mean of all frames."""
    reader = _READERS.get(path.suffix.lower())
    with reading(path):
        if reader is None:
            raise BieError(f"Expected one of {', '.join(_READERS)}.")
        if not path.stat().st_size:
            raise BieError("The file is empty.")
        is_mean = stack == "mean" and frame is None
        frames = reader(path, lambda count: range(count) if is_mean else [_choose(frame, count)])
        first = next(frames)
        data, count = _grey(np.asarray(first.pixels), channel), 1
        for count, other in enumerate(frames, 2):  # noqa: B007 (counts them)
            data = data + _grey(np.asarray(other.pixels), channel)
    grid = Grid((data.shape[0], data.shape[1]), first.spacing, first.unit)
    return Image(data / count if count > 1 else data, grid)


def _grey(pixels: Any, channel: str) -> Array:
    if pixels.dtype.kind not in "buif":
        raise BieError(f"It holds {pixels.dtype} values, not real numbers.")
    if pixels.ndim == 2:
        return np.ascontiguousarray(pixels, np.float64)
    colours = pixels[..., : 3 if pixels.shape[2] > 2 else 1]
    if channel == "mean":
        grey = colours.mean(axis=2, dtype=np.float64)
    elif channel != "auto":
        grey = colours[..., min(CHANNELS.index(channel), colours.shape[2]) - 1]
    elif all(
        np.array_equal(colours[..., 0], own, equal_nan=True) for own in np.moveaxis(colours, 2, 0)
    ):
        grey = colours[..., 0]
    else:
        raise BieError(f"It is in colour. Set channel to one of: {', '.join(CHANNELS[1:])}.")
    has_alpha = pixels.shape[2] in (2, 4)
    return np.where(pixels[..., -1] == 0 if has_alpha else False, np.nan, grey.astype(np.float64))


def _choose(frame: int | None, count: int) -> int:
    if (frame is None and count > 1) or (frame or 0) >= count:
        raise BieError(f"It holds {count} image(s). Set frame to a number from 0 to {count - 1}.")
    return frame or 0


def _tiff(path: Path, chosen: Chooser) -> Iterator[_Stored]:
    import tifffile

    with tifffile.TiffFile(path) as file:
        page = file.series[0].keyframe
        require_size(page.imagelength, page.imagewidth)
        pages = [p for s in file.series if s.keyframe.shape == page.shape for p in s.pages]
        # Several samples a pixel that are neither colours nor alpha are a stack on one page.
        is_stack = page.photometric < tifffile.PHOTOMETRIC.RGB and not any(page.extrasamples)
        planes = page.samplesperpixel if is_stack else 1
        for frame in chosen(len(pages) * planes):
            if (own := pages[frame // planes]) is None:
                raise BieError("That frame is missing from the file.")
            pixels = np.moveaxis(own.asarray(), 0, -1) if page.axes == "SYX" else own.asarray()
            pixels = pixels[..., frame % planes] if planes > 1 else pixels
            yield _Stored(pixels, *_tiff_calibration(file, page))


def _tiff_calibration(file: Any, page: Any) -> tuple[tuple[float, float], str]:
    import tifffile

    if file.is_ome:
        images = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]
        about = (images[0] if isinstance(images, list) else images)["Pixels"]
        if width := about.get("PhysicalSizeX"):
            spacing = float(width), float(about.get("PhysicalSizeY", width))
            return spacing, about.get("PhysicalSizeXUnit", "µm")
    across, down = page.resolution
    unit = str((file.imagej_metadata or {}).get("unit", ""))
    unit = {"micron": "µm", "um": "µm", "\\u00B5m": "µm"}.get(unit, unit)
    is_print = any(abs(across * 2.54 - dpi) < 0.1 for dpi in _PRINT_DPI)
    if not unit and page.resolutionunit == tifffile.RESUNIT.CENTIMETER and not is_print:
        unit = "cm"
    if unit in ("", "inch", "pixel", "pixels") or not (across > 0 and down > 0):
        return (1.0, 1.0), "px"
    return (1 / across, 1 / down), unit


def _picture(path: Path, chosen: Chooser) -> Iterator[_Stored]:
    import PIL.Image
    import PIL.ImageOps

    chosen(1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PIL.Image.DecompressionBombWarning)  # our limit is lower
        picture = PIL.Image.open(path, formats=["PNG", "JPEG", "BMP"])
    with picture:
        require_size(picture.height, picture.width)
        if picture.format == "PNG" and picture.mode in ("RGB", "RGBA"):
            import imagecodecs  # Pillow would cut 16-bit colour to 8 bits

            yield _Stored(imagecodecs.png_decode(path.read_bytes()))
        else:
            upright = PIL.ImageOps.exif_transpose(picture)
            yield _Stored(upright.convert("RGBA") if upright.mode in ("P", "CMYK") else upright)


def _numpy(path: Path, chosen: Chooser) -> Iterator[_Stored]:
    array = np.load(path, mmap_mode="r", allow_pickle=False).squeeze()
    array = array[None] if array.ndim == 1 else array  # a profile
    if array.ndim not in (2, 3):
        raise BieError(f"It holds an array of shape {array.shape}, not an image.")
    if array.ndim == 2 or array.shape[2] in (3, 4):
        array = array[None]
    require_size(*array.shape[1:3])
    for index in chosen(len(array)):
        yield _Stored(np.array(array[index]))


def _text(path: Path, chosen: Chooser) -> Iterator[_Stored]:
    chosen(1)
    yield _Stored(read_matrix(path))


_READERS: dict[str, Callable[[Path, Chooser], Iterator[_Stored]]] = {
    **dict.fromkeys([".tif", ".tiff"], _tiff),
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".bmp"], _picture),
    ".npy": _numpy,
    **dict.fromkeys([".txt", ".csv", ".tsv", ".dat", ".gz", ".bz2", ".xz"], _text),
}
SUFFIXES = tuple(_READERS)
PATTERNS = " ".join(f"*{suffix}" for suffix in SUFFIXES)


def tiff_bytes(image: Image) -> bytes:
    """As float32, with the pixel size where ImageJ reads it."""
    import tifffile

    content, (dx, dy), unit = io.BytesIO(), image.grid.spacing, image.grid.unit
    name = {"px": "pixel", "µm": "micron"}.get(
        unit, unit if unit.isascii() and unit.isalnum() else "unit"
    )
    pixels = image.data.astype(np.float32)
    tifffile.imwrite(
        content, pixels, imagej=True, resolution=(1 / dx, 1 / dy), metadata={"unit": name}
    )
    return content.getvalue()
