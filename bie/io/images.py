"""Image files. Values are never rescaled or clipped."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from bie.core import lines
from bie.core.errors import BieError
from bie.core.files import reading
from bie.core.image import Grid, Image, require_size
from bie.io import arrays, instruments, pictures
from bie.io.matrices import read_matrix
from bie.io.stack import Stack
from bie.numerics.arrays import Array

STACKS = ("one", "mean")
CHANNELS = ("auto", "red", "green", "blue", "mean")


@contextmanager
def _text(path: Path, dataset: str | None) -> Iterator[Stack]:
    rows = read_matrix(path)
    yield Stack(1, (rows.shape[0], rows.shape[1]), lambda _: rows)


_READERS: dict[str, Callable[[Path, str | None], AbstractContextManager[Stack]]] = {
    **dict.fromkeys([".tif", ".tiff"], pictures.tiff),
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".bmp"], pictures.picture),
    ".npy": arrays.npy,
    ".npz": arrays.npz,
    ".mat": arrays.mat,
    **dict.fromkeys([".h5", ".hdf5", ".hdf", ".nxs"], arrays.hdf5),
    **dict.fromkeys([".dcm", ".dicom", ".ima"], instruments.dicom),
    **dict.fromkeys([".fits", ".fit", ".fts", ".fz"], instruments.fits),
    **dict.fromkeys(lines.SUFFIXES, _text),
}
SUFFIXES = tuple(_READERS)
PATTERNS = " ".join(f"*{suffix}" for suffix in SUFFIXES)


@contextmanager
def opened(path: Path, dataset: str | None = None) -> Iterator[Stack]:
    with reading(path):
        is_fits = path.name.lower().endswith((".fits.gz", ".fit.gz"))
        reader = instruments.fits if is_fits else _READERS.get(path.suffix.lower())
        if reader is None and not instruments.is_dicom(path):
            raise BieError(f"Expected one of {', '.join(_READERS)}.")
        with (reader or instruments.dicom)(path, dataset) as stack:
            require_size(*stack.shape)
            yield stack


def read_image(
    path: Path,
    channel: str = "auto",
    frame: int | None = None,
    stack: str = "one",
    dataset: str | None = None,
) -> Image:
    """With `stack` "mean" and no `frame`, the mean of all frames."""
    with opened(path, dataset) as found:
        if stack == "mean" and frame is None:
            frames = (grey(found.read(k), channel) for k in range(found.frames))
            data = reduce(np.add, frames) / found.frames
        else:
            data = one_frame(found, frame, channel)
    return Image(data, Grid((data.shape[0], data.shape[1]), found.spacing, found.unit))


def one_frame(stack: Stack, frame: int | None, channel: str = "auto") -> Array:
    count = stack.frames
    if (frame is None and count > 1) or (frame or 0) >= count:
        raise BieError(
            f"It holds {count} image(s){stack.layout}. Set frame to a number from 0 to {count - 1}."
        )
    return grey(stack.read(frame or 0), channel)


def grey(frame: Any, channel: str = "auto") -> Array:
    pixels = np.asarray(frame)
    if pixels.dtype.kind not in "buif":
        raise BieError(f"It holds {pixels.dtype} values, not real numbers.")
    if pixels.ndim == 2:
        return np.ascontiguousarray(pixels, np.float64)
    colours = pixels[..., : 3 if pixels.shape[2] > 2 else 1]
    if channel == "mean":
        levels = colours.mean(axis=2, dtype=np.float64)
    elif channel != "auto":
        levels = colours[..., min(CHANNELS.index(channel), colours.shape[2]) - 1]
    elif all(
        np.array_equal(colours[..., 0], own, equal_nan=True) for own in np.moveaxis(colours, 2, 0)
    ):
        levels = colours[..., 0]
    else:
        raise BieError(f"It is in colour. Set channel to one of: {', '.join(CHANNELS[1:])}.")
    has_alpha = pixels.shape[2] in (2, 4)
    clear = pixels[..., -1] == 0 if has_alpha else False
    return np.ascontiguousarray(np.where(clear, np.nan, levels.astype(np.float64)))


def tiff_bytes(image: Image) -> bytes:
    """As float32, with the pixel size where ImageJ reads it."""
    return pictures.calibrated_tiff(image.data.astype(np.float32), image.grid)
