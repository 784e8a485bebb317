"""The geometry of a scan."""

import numpy as np

from bie.core import scan as scans
from bie.core.errors import BieError
from bie.core.fields import Count, Input, Number, Param
from bie.core.image import require_size
from bie.core.linear import Linearized, column
from bie.core.lists import Listed, NumberList
from bie.core.node import Node
from bie.core.scan import Setup, Sinogram, ViewGrid
from bie.nodes.axes import Beam
from bie.nodes.sinograms import FEWEST_BINS
from bie.numerics import centring


def _source_distance() -> Number:
    return Number(positive=True, unit="length", doc="For a fan beam: from the source to the axis.")


def _detector_distance() -> Number:
    return Number(positive=True, unit="length", doc="For a fan beam: from source to detector.")


class BlankScan(Node, id="tomography.blank"):
    """An empty sinogram that brings its geometry with it, to give a simulation its size."""

    angles = NumberList("0:135:45", doc="In degrees, as 10,55,100, start:stop:step or a file.")
    bins = Count(128, min=FEWEST_BINS, doc="Along the detector.")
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
