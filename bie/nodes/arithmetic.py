"""Pixel-by-pixel arithmetic on images."""

from collections.abc import Callable
from functools import partial
from math import prod

import numpy as np

from bie.core.errors import BieError
from bie.core.fields import Choice, Input, Param
from bie.core.image import Image
from bie.core.linear import Linearized, column, diagonal, identity
from bie.core.node import Node
from bie.numerics import elementwise
from bie.numerics.arrays import Array


def _arrays(images: list[Image]) -> list[Array]:
    for image in images[1:]:
        images[0].grid.require_same(image.grid)
    return [image.data for image in images]


class Add(Node, id="arithmetic.add", symbol="+"):
    """The sum of images."""

    images = Input(Image, many=True, doc="Any number of images on one grid.")
    output = Image

    @staticmethod
    def evaluate(images: list[Image]) -> Linearized[Image]:
        first, *others = _arrays(images)
        # A blank one, as a Veil often is, would cost a copy of the rest.
        total = sum((own for own in others if own.flat[0] or own.any()), first)
        return Linearized(images[0].like(total), images=[identity] * len(images))


class Multiply(Node, id="arithmetic.multiply", symbol="×"):
    """The product of images, such as an outline's coverage and a field of density."""

    images = Input(Image, many=True, doc="Any number of images on one grid.")
    output = Image

    @staticmethod
    def evaluate(images: list[Image]) -> Linearized[Image]:
        arrays = _arrays(images)
        rests = [partial(prod, arrays[:k] + arrays[k + 1 :], start=1.0) for k in range(len(arrays))]
        return Linearized(images[0].like(arrays[0] * rests[0]()), images=[*map(diagonal, rests)])


class Rescale(Node, id="arithmetic.rescale"):
    """gain · image + offset."""

    image = Input(Image, doc="The image.")
    gain = Param(1.0, doc="The factor.")
    offset = Param(0.0, unit="level", doc="What is added.")
    output = Image

    @staticmethod
    def evaluate(image: Image, gain: float, offset: float) -> Linearized[Image]:
        return Linearized(
            image.like(elementwise.affine(image.data, gain, offset)),
            image=diagonal(lambda: gain),
            gain=column(lambda: image.data),
            offset=column(lambda: np.ones(image.data.size)),
        )


# Each function, and its slope from its argument x and its value y.
_FUNCTIONS: dict[str, tuple[Callable[[Array], Array], Callable[[Array, Array], Array]]] = {
    "exp": (np.exp, lambda x, y: y),
    "log": (np.log, lambda x, y: 1 / x),
    "sqrt": (np.sqrt, lambda x, y: 0.5 / np.where(y > 0, y, np.inf)),
    "square": (np.square, lambda x, y: 2 * x),
    "reciprocal": (np.reciprocal, lambda x, y: -y * y),
    "abs": (np.abs, lambda x, y: np.sign(x)),
    "sigmoid": (lambda x: (1 + np.tanh(x / 2)) / 2, lambda x, y: y * (1 - y)),
    "softplus": (lambda x: np.logaddexp(0, x), lambda x, y: np.exp(x - y)),
}


class Function(Node, id="arithmetic.function", symbol="f"):
    """A function of each pixel. Where it has no finite value, as log has at 0, the pixel is NaN."""

    image = Input(Image, doc="The argument.")
    function = Choice(*_FUNCTIONS, doc="The function.")
    output = Image

    @staticmethod
    def evaluate(image: Image, function: str) -> Linearized[Image]:
        apply, slope = _FUNCTIONS[function]
        with np.errstate(all="ignore"):
            values = apply(image.data)
        known = np.isfinite(values)
        if not known.any():
            raise BieError(f"{function} has no finite value at any pixel.")
        x, y = np.where(known, image.data, 1.0), np.where(known, values, 1.0)
        return Linearized(
            image.like(np.where(known, values, np.nan)), image=diagonal(lambda: known * slope(x, y))
        )
