"""Moving images between frames."""

import numpy as np
from scipy import sparse

from bie.core.errors import BieError
from bie.core.fields import Count, Input, Param
from bie.core.image import Grid, Image, require_size
from bie.core.linear import Linearized, column, matrix
from bie.core.node import Node
from bie.core.placement import Placement
from bie.numerics import halo


class Register(Node, id="imaging.register"):
    """An image scaled and turned about the origin, then shifted: the model moves to the data.

    It is interpolated by cubics, and its edges act as mirrors.
    """

    image = Input(Image, doc="The image to move.")
    like = Input(Image, gradient=False, optional=True, doc="The grid to give. Else its own.")
    x = Param(0.0, unit="length", doc="The shift to the right.")
    y = Param(0.0, unit="length", doc="The shift upward.")
    angle = Param(0.0, unit="degrees", doc="The turn, counter-clockwise.")
    scale = Param(1.0, positive=True, doc="The magnification.")
    output = Image

    @staticmethod
    def evaluate(
        image: Image, like: Image | None, x: float, y: float, angle: float, scale: float
    ) -> Linearized[Image]:
        grid = (like or image).grid
        placement = Placement(image.grid, grid, x, y, angle, scale)
        moved = placement.slopes(image.data)
        units = zip(("x", "y", "angle", "scale"), np.eye(4), strict=True)
        slopes = {name: column(unit.copy).then(moved) for name, unit in units}
        return Linearized(Image(placement.of(image.data), grid), image=placement.linear, **slopes)


class Margin(Node, id="data.margin"):
    """An image in a border of pixels with no value.

    A model on its grid reaches beyond the picture, so a blur takes in what really lies there.
    Without it a blur sees a mirror image, which suits only objects that cross the edge squarely.
    """

    image = Input(Image, gradient=False, doc="The data.")
    width = Count(16, min=0, max=10_000, doc="In pixels. Four times the blur is enough.")
    output = Image

    @staticmethod
    def evaluate(image: Image, width: int) -> Image:
        grid = image.grid
        shape = grid.shape[0] + 2 * width, grid.shape[1] + 2 * width
        require_size(*shape)
        padded = np.pad(image.data, width, constant_values=np.nan)
        return Image(padded, Grid(shape, grid.spacing, grid.unit, grid.centre))


class Bin(Node, id="imaging.bin"):
    """The mean of each square of pixels, as from a model on a finer grid than the detector's."""

    image = Input(Image, doc="The fine image.")
    factor = Count(2, min=1, doc="Pixels along each side of a square.")
    output = Image

    @staticmethod
    def evaluate(image: Image, factor: int) -> Linearized[Image]:
        grid, (rows, columns) = image.grid, image.grid.shape
        if rows % factor or columns % factor:
            raise BieError(f"{columns} × {rows} pixels do not divide into squares of {factor}.")
        spacing = factor * grid.spacing[0], factor * grid.spacing[1]
        coarse = Grid((rows // factor, columns // factor), spacing, grid.unit, grid.centre)
        down, across = (halo.means(count, factor) for count in grid.shape)
        return Linearized(
            Image(down @ image.data @ across.T, coarse),
            image=matrix(lambda: sparse.kron(down, across, format="csr")),
        )
