"""Where data and numbers come from."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bie.core.array_settings import Pixels
from bie.core.curves import Curves, Polygons
from bie.core.errors import BieError
from bie.core.fields import Choice, Count, File, Input, Number, Shared, Text
from bie.core.image import Grid, Image, require_size
from bie.core.linear import Linearized, identity
from bie.core.node import Node
from bie.io import images, outlines
from bie.io.cropping import Box, Crop, windowed
from bie.numerics import detect


class LoadImage(Node, id="data.image"):
    """An image from a TIFF, PNG, JPEG, BMP, NumPy, MATLAB, HDF5, DICOM, FITS or text file.

    Its centre is the origin, with x right and y up, and cropping or binning does not move that.
    Values are kept as they are. Pixels that are NaN, infinite or transparent carry no weight.
    """

    file = File(images.PATTERNS, doc="The file to read.")
    pixel_size = Number(positive=True, doc="Else the file's calibration, else 1.")
    unit = Text(doc="The name of the unit of length, such as µm.")
    channel = Choice(*images.CHANNELS, doc="Which colour to use, if they differ.")
    frame = Count(min=0, doc="Which image of a stack, counting from 0.")
    stack = Choice(*images.STACKS, doc="With no frame set: insist on one image, or average all.")
    array = Pixels(doc="Values kept in the graph itself, used while no file is set.")
    fallback = Input(
        Image, gradient=False, unless=("file", "array"), doc="Used while no file is set."
    )
    dataset = Text(doc="Which array, if a MATLAB, HDF5, NumPy or FITS file has several.")
    crop = Crop(doc="The part to keep: left, top, width, height, in the file's pixels.")
    bin = Count(1, min=1, max=1024, doc="Average squares of this many pixels a side.")
    output = Image

    @staticmethod
    def evaluate(
        file: Path | None,
        pixel_size: float | None,
        unit: str | None,
        channel: str,
        frame: int | None,
        stack: str,
        array: Image | None,
        fallback: Image,
        dataset: str | None,
        crop: Box | None,
        bin: int,
    ) -> Image:
        found = images.read_image(file, channel, frame, stack, dataset) if file else array
        found = found or fallback
        grid = Grid(found.grid.shape, (pixel_size, pixel_size), "") if pixel_size else found.grid
        image = windowed(Image(found.data, replace(grid, unit=unit or grid.unit)), crop, bin)
        if not (known := np.isfinite(image.data)).any():
            raise BieError(f"{file or 'The image'} has no finite values.")
        if (known & ((image.data > 1e100) | (image.data < -1e100))).any():
            raise BieError(f"{file or 'The image'} has values beyond 1e100. Mark gaps with NaN.")
        return image


class PixelGrid(Node, id="data.grid"):
    """An empty image, to give a simulation its size."""

    columns = Count(128, min=1, doc="The width in pixels.")
    rows = Count(128, min=1, doc="The height in pixels.")
    pixel_size = Number(positive=True, doc="Else 1.")
    unit = Text(doc="The name of the unit of length, such as mm.")
    output = Image

    @staticmethod
    def evaluate(columns: int, rows: int, pixel_size: float | None, unit: str | None) -> Image:
        require_size(rows, columns)
        grid = Grid((rows, columns), (pixel_size or 1.0,) * 2, unit or ("" if pixel_size else "px"))
        return Image(np.zeros(grid.shape), grid)


class Simulate(Node, id="data.simulate"):
    """An image with noise added. The same seed gives the same noise."""

    image = Input(Image, gradient=False, doc="The image without noise.")
    sigma = Number(0.1, min=0, unit="level", doc="The standard deviation of Gaussian noise.")
    seed = Count(0, min=0, max=2**53, doc="Chooses the noise.")
    gain = Number(positive=True, unit="level", doc="For Poisson noise too: the value of one count.")
    output = Image

    @staticmethod
    def evaluate(image: Image, sigma: float, seed: int, gain: float | None) -> Image:
        random, mean = np.random.default_rng(seed), image.data
        if gain:
            if not np.min(mean) >= -1e-9 * gain:
                raise BieError("Poisson noise needs an image with no negative or missing values.")
            mean = gain * random.poisson(np.maximum(mean, 0) / gain).astype(float)
        return image.like(random.normal(mean, sigma))


class LoadOutlines(Node, id="data.outlines"):
    """Outlines from a table, or an ImageJ, SVG, DXF or GeoJSON file. Curves stay curves."""

    file = File(
        outlines.PATTERNS, doc="An ImageJ ROI, SVG, DXF, GeoJSON, or a table with columns x and y."
    )
    image = Input(Image, gradient=False, optional=True, doc="The image that they were drawn on.")
    output = Curves

    @staticmethod
    def evaluate(file: Path | None, image: Image | None) -> Curves:
        if file is None:
            raise BieError("Set its file.")
        grid = image.grid if image else None
        return outlines.read_curves(file, grid.unit if grid else "px", grid)


class StartOutline(Node, id="data.start"):
    """Rough outlines to start a fit from: read from a file, or else found in an image.

    The smooth background is taken off, and the rest smoothed until objects stand clear of the
    noise. Each is cut at about half its own contrast. Objects under a fifth of the main ones'
    contrast, or under 8 pixels in area, are passed over.
    """

    image = Input(Image, gradient=False, optional=True, doc="The image to search.")
    file = LoadOutlines.file
    polarity = Choice("auto", "bright", "dark", doc="Whether objects are bright or dark.")
    output = Polygons

    @staticmethod
    def evaluate(image: Image | None, file: Path | None, polarity: str) -> Polygons:
        if file:
            return LoadOutlines.evaluate(file, image).polygons
        if image is None:
            raise BieError("Wire 'image', or set its file.")
        objects = image.survey.objects
        if polarity != "auto":
            flat = image.data - image.survey.background
            objects = detect.objects(flat, image.noise, 1 if polarity == "bright" else -1)
        if not (loops := objects.loops):
            raise BieError(
                "Nothing in the image stands out from its noise. If there is an object, give a "
                "starting outline as this node's file."
            )
        return Polygons.of([image.grid.from_pixels(loop) for loop in loops], image.grid.unit)


class Parameter(Node, id="data.parameter", symbol="P"):
    """One number, to share between settings or to bound in a fit."""

    value = Shared(1.0, bounded=True, doc="The number.")
    lower = Number(doc="A fit keeps it at or above this.")
    upper = Number(doc="A fit keeps it at or below this.")
    output = float

    @staticmethod
    def evaluate(value: float, lower: float | None, upper: float | None) -> Linearized[float]:
        if (lower is not None and value < lower) or (upper is not None and value > upper):
            raise BieError(f"Its value {value:g} is outside its bounds.")
        return Linearized(value, value=identity)
