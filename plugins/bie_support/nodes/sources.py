"""Where support lines come from."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bie.core.curves import Curves
from bie.core.errors import BieError
from bie.core.fields import Choice, Count, File, Input, Number, Text
from bie.core.image import Image
from bie.core.lists import Listed, NumberList
from bie.core.node import Node
from bie.io.tables import PATTERNS, Table
from bie_support import measuring
from bie_support.problem import noise_level
from bie_support.values import Lines, WeightedLines
from bie_support.vectors import MAX_LINES, outline_support


class LoadLines(Node, id="support.load"):
    """Support lines from a table with columns angle, h and optionally sigma.

    The line at an angle, in degrees, is x cos(angle) + y sin(angle) = h, and the object lies on
    its inner side. Angles may be uneven, unsorted or repeated. An empty h is unobserved.
    """

    file = File(PATTERNS, doc="The file to read.")
    unit = Text(doc="The name of the unit of h, such as mm.")
    fallback = Input(Lines, gradient=False, unless=("file",), doc="Used while no file is set.")
    output = Lines

    @staticmethod
    def evaluate(file: Path | None, unit: str | None, fallback: Lines) -> Lines:
        if file is None:
            return replace(fallback, unit=unit or fallback.unit)
        table = Table(file, ["angle", "h"], gaps=["h", "sigma"], max_rows=MAX_LINES)
        (angles, h), sigma = table.values.T, table.numbers("sigma")
        try:
            return Lines(angles, h, None if np.isnan(sigma).all() else sigma, unit or "")
        except BieError as error:
            raise BieError(f"{file}: {error}") from error


class SimulateLines(Node, id="support.simulate"):
    """The support lines of an outline, with noise. The same seed gives the same noise."""

    truth = Input(Curves, gradient=False, doc="The object.")
    angles = NumberList("0:348:12", doc="In degrees, as 10,55,100 or start:stop:step.")
    missing = NumberList(doc="Pairs of angles between which nothing is measured: 135,180,315,360.")
    sigma = Number(0.1, min=0, unit="length", doc="The standard deviation of Gaussian noise.")
    noise = Choice("known", "unknown", doc="Whether the lines come with their sigma.")
    seed = Count(0, min=0, max=2**53, doc="Chooses the noise.")
    output = Lines

    @staticmethod
    def evaluate(
        truth: Curves, angles: Listed, missing: Listed | None, sigma: float, noise: str, seed: int
    ) -> Lines:
        polygons, degrees = truth.polygons, angles.data
        h = np.random.default_rng(seed).normal(outline_support(degrees, polygons.data), sigma)
        ends = np.empty(0) if missing is None else missing.data
        if len(ends) % 2:
            raise BieError(f"'missing' takes pairs of angles, but has {len(ends)} numbers.")
        for first, last in ends.reshape(-1, 2):
            past, width = (degrees - first) % 360, last - first + 360 * (last < first)
            h[(past > 1e-9) & (past < width - 1e-9)] = np.nan
        sigmas = np.full(len(h), sigma) if sigma and noise == "known" else None
        return Lines(degrees, h, sigmas, truth.unit, polygons.loops())


class SinogramLines(Node, id="support.sinogram"):
    """Support lines, each with its sigma, from the two edges of every view of a sinogram.

    A row is a view. At angle t the bins run along (cos t, sin t) and the rays along
    (-sin t, cos t). An edge that is off the detector or lost in noise is left unobserved.
    """

    sinogram = Input(Image, gradient=False, doc="Its pixel size is a bin's, at the detector.")
    angles = NumberList(doc="Of the views, in degrees, as 10,55,100, start:stop:step or a file.")
    kind = Choice("integrals", "shadow", doc="Line integrals; or an opaque object on a turntable.")
    axis = Number(doc="The bin of the rotation axis, counting from 0. Else the middle.")
    source_distance = Number(positive=True, unit="length", doc="For a fan beam: to the axis.")
    detector_distance = Number(positive=True, unit="length", doc="For a fan beam: from the source.")
    output = Lines

    @staticmethod
    def evaluate(
        sinogram: Image,
        angles: Listed | None,
        kind: str,
        axis: float | None,
        source_distance: float | None,
        detector_distance: float | None,
    ) -> Lines:
        if angles is None:
            raise BieError(f"Set 'angles': one for each of the {len(sinogram.data)} views.")
        fan = None
        if source_distance and detector_distance:
            fan = source_distance, detector_distance
        elif source_distance or detector_distance:
            raise BieError("A fan beam needs both source_distance and detector_distance.")
        grid, shadow = sinogram.grid, kind == "shadow"
        found = measuring.from_sinogram(
            sinogram.data, angles.data, grid.spacing[0], axis, fan, shadow
        )
        return Lines(*found, grid.unit)


class SilhouetteLines(Node, id="support.silhouette"):
    """Support lines, with their sigma, of all that stands out in an image.

    A line that would touch the object where the frame cuts it is left unobserved.
    """

    image = Input(Image, gradient=False, doc="An object, bright on dark or dark on bright.")
    angles = NumberList("0:355:5", doc="In degrees, as 10,55,100 or start:stop:step.")
    output = Lines

    @staticmethod
    def evaluate(image: Image, angles: Listed) -> Lines:
        return Lines(*measuring.from_silhouette(image, angles.data), image.grid.unit)


class _Estimated(float):
    """A sigma that came from the lines themselves, and so is uncertain."""


def _noise(lines: Lines) -> float | None:
    return _Estimated(noise_level(lines.angles, lines.h)) if lines.sigma is None else None


class LineNoise(Node, id="support.noise", symbol="σ"):
    """Support lines with a sigma: their own if they have one, else this value.

    Left automatic, it comes from how far the lines lie from the closest consistent ones.
    """

    lines = Input(Lines, gradient=False, doc="The measured lines.")
    value = Number(auto=_noise, positive=True, unit="length", doc="The standard deviation of h.")
    output = Lines

    @staticmethod
    def evaluate(lines: Lines, value: float | None) -> Lines:
        sigma = np.full(len(lines.h), value) if lines.sigma is None else lines.sigma
        is_estimated = lines.is_sigma_estimated or isinstance(value, _Estimated)
        return WeightedLines(lines.angles, lines.h, sigma, lines.unit, lines.truth, is_estimated)
