"""Sinograms and their noise."""

from pathlib import Path

import numpy as np

from bie.core.errors import BieError
from bie.core.fields import Choice, Count, File, Input, Number
from bie.core.image import Image
from bie.core.node import Node
from bie.core.scan import Setup, Sinogram, ViewGrid
from bie.io import images
from bie.io.scans import Recorded, read_scan
from bie.nodes.calibration import flattened
from bie.nodes.data import LoadImage
from bie.numerics import shadows
from bie.numerics.arrays import Array

FEWEST_BINS = 16


def _profile(path: Path, bins: int) -> Array:
    frames = images.read_image(path, stack="mean").data
    if frames.shape[1] != bins:
        raise BieError(f"{path} has {frames.shape[1]} bins, but the sinogram has {bins}.")
    return np.asarray(frames.mean(axis=0))


def _integrals(found: Recorded, values: str) -> Array:
    data = np.where(np.isfinite(found.values), found.values, np.nan)
    if values == "integrals" or (values == "auto" and found.flat is None and found.dark is None):
        return data
    dark = 0.0 if found.dark is None else found.dark
    flat = -shadows.air(-data) if found.flat is None else found.flat
    passed = flattened(data, flat + np.zeros(data.shape[1]), dark)
    return -np.log(np.where(passed > 0, passed, np.nan))


class LoadScan(Node, id="tomography.load"):
    """A sinogram, views × bins, from a HelTomo or Data Exchange file, or any image or array.

    Counts are corrected by their flat and dark frames and minus-logged. Bins that are NaN, dead
    in the flat frame or stuck at one value carry no weight.
    """

    file = LoadImage.file
    pixel_size = Number(positive=True, doc="A bin's width at the detector. Else the file's, or 1.")
    unit = LoadImage.unit
    values = Choice(
        "auto", "integrals", "counts", doc="Auto means counts if there is a flat or dark frame."
    )
    flat = File(images.PATTERNS, doc="Rows of the open beam. Else the file's, or its outer bins.")
    dark = File(images.PATTERNS, doc="Rows with no beam. Else the file's.")
    row = Count(
        min=0, doc="Which row of a stack of projections, from 0. In Data Exchange, else the middle."
    )
    array, fallback, dataset = LoadImage.array, LoadImage.fallback, LoadImage.dataset
    frame = Count(min=0, doc="Which sinogram of a stack of them, counting from 0.")
    output = Sinogram

    @staticmethod
    def evaluate(
        file: Path | None,
        pixel_size: float | None,
        unit: str | None,
        values: str,
        flat: Path | None,
        dark: Path | None,
        row: int | None,
        array: Image | None,
        fallback: Image,
        dataset: str | None,
        frame: int | None,
    ) -> Sinogram:
        if file:
            found = read_scan(file, row, dataset, frame)
        else:
            given = array or fallback
            setup = given.setup if isinstance(given, Sinogram) else Setup()
            found = Recorded(given.data, given.grid.spacing[0], given.grid.unit, setup)
        (views, bins), source = found.values.shape, file or "The sinogram"
        if bins < FEWEST_BINS:
            raise BieError(
                f"{source} has {views} views of {bins} bins, and needs {FEWEST_BINS} bins or "
                "more. Is it transposed? Each row is a view."
            )
        frames = {key: _profile(own, bins) for key, own in [("flat", flat), ("dark", dark)] if own}
        data = _integrals(found._replace(**frames), values)  # type: ignore[arg-type]
        if not np.isfinite(data).any():
            raise BieError(f"{source} has no usable values.")
        data = np.where(shadows.stuck_bins(data), np.nan, data)
        if values == "auto" and shadows.is_bright_outside(data):
            raise BieError(
                f"{source} is highest at the detector's ends, as transmitted counts are. Set "
                "values to counts, or else to integrals."
            )
        own_unit = "" if pixel_size and not found.setup.source_distance else found.unit
        grid = ViewGrid.of(views, bins, pixel_size or found.size, unit or own_unit)
        return Sinogram(data, grid, setup=found.setup)


class ScanNoise(Node, id="tomography.noise"):
    """Each bin's σ, for a likelihood's sigma image, from the ripple among bins of its level."""

    sinogram = Input(Sinogram, gradient=False, doc="The data.")
    output = Sinogram

    @staticmethod
    def evaluate(sinogram: Sinogram) -> Sinogram:
        return sinogram.like(sinogram.sigma)
