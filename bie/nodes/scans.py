"""Scans: their data, their geometry and their noise."""

from pathlib import Path

import numpy as np

from bie.core import scan as scans
from bie.core.array_settings import Pixels
from bie.core.errors import BieError
from bie.core.fields import Choice, Count, File, Input, Number, Param, Text
from bie.core.image import Image, require_size
from bie.core.linear import Linearized, column
from bie.core.lists import Listed, NumberList
from bie.core.node import Node
from bie.core.scan import Setup, Sinogram, ViewGrid
from bie.io import images
from bie.io.scans import PATTERNS, Recorded, read_scan
from bie.nodes.axes import Beam
from bie.nodes.calibration import flattened
from bie.numerics import centring, shadows
from bie.numerics.arrays import Array

_FEWEST_BINS = 16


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

    file = File(PATTERNS, doc="The file to read.")
    pixel_size = Number(positive=True, doc="A bin's width at the detector. Else the file's, or 1.")
    unit = Text(doc="The name of the unit of length, such as mm.")
    values = Choice(
        "auto", "integrals", "counts", doc="Auto means counts if there is a flat or dark frame."
    )
    flat = File(images.PATTERNS, doc="Rows of the open beam. Else the file's, or its outer bins.")
    dark = File(images.PATTERNS, doc="Rows with no beam. Else the file's.")
    row = Count(min=0, doc="Which row of the detector, counting from 0. Else the middle one.")
    array = Pixels(doc="Values kept in the graph itself, used while no file is set.")
    fallback = Input(
        Image, gradient=False, unless=("file", "array"), doc="Used while no file is set."
    )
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
    ) -> Sinogram:
        if file:
            found = read_scan(file, row)
        else:
            given = array or fallback
            setup = given.setup if isinstance(given, Sinogram) else Setup()
            found = Recorded(given.data, given.grid.spacing[0], given.grid.unit, setup)
        (views, bins), source = found.values.shape, file or "The sinogram"
        if bins < _FEWEST_BINS:
            raise BieError(
                f"{source} has {views} views of {bins} bins, and needs {_FEWEST_BINS} bins or "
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


def _source_distance() -> Number:
    return Number(positive=True, unit="length", doc="For a fan beam: from the source to the axis.")


def _detector_distance() -> Number:
    return Number(positive=True, unit="length", doc="For a fan beam: from source to detector.")


class BlankScan(Node, id="tomography.blank"):
    """An empty sinogram that brings its geometry with it, to give a simulation its size."""

    angles = NumberList("0:135:45", doc="In degrees, as 10,55,100, start:stop:step or a file.")
    bins = Count(128, min=_FEWEST_BINS, doc="Along the detector.")
    pixel_size = Number(positive=True, doc="A bin's width at the detector. Else 1.")
    source_distance = _source_distance()
    detector_distance = _detector_distance()
    output = Sinogram

    @staticmethod
    def evaluate(
        angles: Listed,
        bins: int,
        pixel_size: float | None,
        source_distance: float | None,
        detector_distance: float | None,
    ) -> Sinogram:
        require_size(len(angles.data), bins)
        grid = ViewGrid.of(len(angles.data), bins, pixel_size or 1.0, "" if pixel_size else "px")
        setup = Setup(angles.data, source_distance, detector_distance)
        return Sinogram(np.zeros(grid.shape), grid, setup=setup)


def _scan(
    sinogram: Sinogram,
    angles: Listed | None,
    source_distance: float | None,
    detector_distance: float | None,
) -> scans.Scan:
    """With the axis in the middle of the detector."""
    setup, (views, bins) = sinogram.setup, sinogram.grid.shape
    degrees = angles.data if angles else setup.angles
    if degrees is None:
        raise BieError(f"Set 'angles', in degrees: one for each of the {views} views.")
    if len(degrees) != views:
        hint = " Is the sinogram transposed? Each row is a view." * (len(degrees) == bins)
        raise BieError(f"There are {len(degrees)} angles for {views} views.{hint}")
    if angles and views > 2 and np.ptp(degrees) < 6.3 and (degrees % 1).any():
        raise BieError(
            f"The angles span only {np.ptp(degrees):.3g}°. Are they in radians? Give degrees."
        )
    beam = Beam.evaluate(
        source_distance or setup.source_distance, detector_distance or setup.detector_distance
    ).value
    middle = np.array([(bins - 1) / 2, 0.0])
    scan = scans.Scan(middle, sinogram, degrees, beam.magnification, beam.vergence)
    if scan.scanner.reach * beam.vergence > 0.7:
        raise BieError(
            f"A detector {bins * sinogram.grid.pixel:g} wide makes a fan of over 70°. Are the "
            "distances in the unit of the pixel size?"
        )
    return scan


def _centre(
    sinogram: Sinogram,
    angles: Listed | None,
    source_distance: float | None,
    detector_distance: float | None,
) -> float:
    scanner = _scan(sinogram, angles, source_distance, detector_distance).scanner
    return centring.rotation_axis(sinogram.data, scanner) - 0.5


class Scan(Node, id="tomography.scan"):
    """How a sinogram was taken. What is not set here comes from its file.

    At angle t the bins increase along (cos t, sin t) and the rays travel along (−sin t, cos t).
    With no distances the rays are parallel. Click it for a drawing.
    """

    sinogram = Input(Sinogram, gradient=False, doc="The data.")
    angles = NumberList(doc="In degrees, as 10,55,100, start:stop:step or a file.")
    source_distance = _source_distance()
    detector_distance = _detector_distance()
    centre = Param(
        auto=_centre,
        doc="The bin of the rotation axis, counting from 0. Else the middle, unless views over "
        "120° or more clearly show another.",
    )
    offset = Param(0.0, unit="degrees", doc="Added to every angle.")
    output = scans.Scan

    @staticmethod
    def evaluate(
        sinogram: Sinogram,
        angles: Listed | None,
        source_distance: float | None,
        detector_distance: float | None,
        centre: float,
        offset: float,
    ) -> Linearized[scans.Scan]:
        scan = _scan(sinogram, angles, source_distance, detector_distance)
        if not 0 <= centre <= scan.scanner.bins - 1:
            raise BieError(f"centre is {centre:g}, but the bins are 0 to {scan.scanner.bins - 1}.")
        return Linearized(
            scan.like(np.array([centre, offset])),
            centre=column(lambda: np.array([1.0, 0.0])),
            offset=column(lambda: np.array([0.0, 1.0])),
        )


class ScanNoise(Node, id="tomography.noise"):
    """Each bin's σ, for a likelihood's sigma image, from the ripple among bins of its level."""

    sinogram = Input(Sinogram, gradient=False, doc="The data.")
    output = Sinogram

    @staticmethod
    def evaluate(sinogram: Sinogram) -> Sinogram:
        return sinogram.like(sinogram.sigma)
