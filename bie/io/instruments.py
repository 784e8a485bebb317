"""DICOM and FITS."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import hypot
from pathlib import Path
from typing import Any

import numpy as np

from bie.core.errors import BieError, missing_extra
from bie.io.stack import Stack, chosen, of_array


def is_dicom(path: Path) -> bool:
    """Scanners often give these no suffix."""
    with path.open("rb") as file:
        return file.read(132)[128:] == b"DICM"


@contextmanager
def dicom(path: Path, dataset: str | None) -> Iterator[Stack]:
    import pydicom
    from pydicom import pixels

    about = pydicom.dcmread(path, stop_before_pixels=True)
    if "Rows" not in about:
        raise BieError("It holds no image.")

    def group(name: str, frame: int) -> Any:
        """Where enhanced files keep what others have at the top."""
        own = about.get("PerFrameFunctionalGroupsSequence", [])[frame : frame + 1]
        places = [*own, *about.get("SharedFunctionalGroupsSequence", [])]
        return next((place.get(name)[0] for place in places if place.get(name)), about)

    def read(frame: int) -> Any:
        stored = pixels.pixel_array(path, index=frame)
        values = pixels.apply_modality_lut(stored, group("PixelValueTransformationSequence", frame))
        if not isinstance(padding := about.get("PixelPaddingValue"), int):
            return values
        low, high = sorted([padding, about.get("PixelPaddingRangeLimit", padding)])
        return np.where((stored >= low) & (stored <= high), np.nan, values)

    stack = Stack(int(about.get("NumberOfFrames") or 1), (about.Rows, about.Columns), read)
    spacing = about.get("ImagerPixelSpacing") or group("PixelMeasuresSequence", 0).get(
        "PixelSpacing"
    )
    yield stack.calibrated(spacing[1], spacing[0], "mm") if spacing else stack


@contextmanager
def fits(path: Path, dataset: str | None) -> Iterator[Stack]:
    try:
        from astropy.io import fits
    except ImportError as error:
        raise missing_extra("FITS", "fits") from error

    with path.open("rb") as file, fits.open(file, memmap=False) as units:
        names = [unit.name for unit in units]
        found = {
            name if name and names.count(name) == 1 else str(number): unit
            for number, (name, unit) in enumerate(zip(names, units, strict=True))
            if unit.is_image and unit.shape
        }
        numbers = {str(units.index(unit)): name for name, unit in found.items()}
        dataset = numbers.get(dataset or "", dataset)
        own = found[chosen(dataset, {name: unit.shape for name, unit in found.items()})]
        yield of_array(own.shape, own.section.__getitem__).calibrated(*_fits_pixel(own.header))


def _fits_pixel(header: Any) -> tuple[float, float, str]:
    def side(axis: int) -> float:
        if "CD1_1" in header or "CD1_2" in header:
            return hypot(*(header.get(f"CD{k}_{axis}", 0) for k in (1, 2)))
        steps = [header.get(f"CDELT{k}", 1) for k in (1, 2)]
        return hypot(*(steps[k - 1] * header.get(f"PC{k}_{axis}", k == axis) for k in (1, 2)))

    is_sky = str(header.get("CTYPE1", "")).startswith(("RA--", "DEC-", "GLON", "ELON"))
    units = {str(header.get(f"CUNIT{k}", "")).strip() for k in (1, 2)} - {""} or {"deg" * is_sky}
    if len(units) > 1 or (units == {""} and side(1) == side(2) == 1):
        return 1, 1, "px"  # with two units it is no picture: a spectrum along a slit, say
    return side(1), side(2), units.pop()
