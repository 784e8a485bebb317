"""Reading an image on another grid."""

from functools import partial
from math import cos, inf, radians, sin

import numpy as np

from bie.core.image import Grid
from bie.core.linear import Linear, each_image, once
from bie.numerics import buffers
from bie.numerics.affine import Affine
from bie.numerics.arrays import Array, Mask
from bie.numerics.elementwise import add_scaled


class Placement:
    """An image scaled and turned about the origin, then shifted, and read on another grid."""

    def __init__(
        self,
        source: Grid,
        grid: Grid,
        x: float,
        y: float,
        angle: float,
        scale: float = 1.0,
        reach: float = inf,
    ) -> None:
        c, s = cos(radians(angle)) / scale, sin(radians(angle)) / scale
        self._source, self._grid, self._scale = source, grid, scale
        self._back = np.array([[c, -s], [s, c]])
        # Where in the source the first pixel lies, and the steps to the next row and column.
        centres = grid.from_pixels(np.array([(0.5, 1.5), (1.5, 0.5), (0.5, 0.5)]))
        self._places = (centres - (x, y)) @ self._back
        places = source.to_pixels(self._places)[:, ::-1]
        for own in (places, self._places):
            own[:2] -= own[2]
        self._affine = Affine(places.T.copy(), source.shape, grid.shape, reach)
        nearest = once(self._affine.nearest)
        sketch = Linear(lambda batch: batch @ nearest(), lambda batch: batch @ nearest().T, True)
        self.linear = Linear(self._affine.push, self._affine.pull, sketch=sketch)

    def of(self, image: Array) -> Array:
        return self._affine.sampled(image)

    def inside(self) -> Mask:
        """The pixels that read the source itself, and not a reflection."""
        return self._affine.inside()

    def slopes(self, image: Array) -> Linear:
        """The derivative of `of(image)` by x, y, angle and scale."""
        (dx, dy), shape = self._source.spacing, self._grid.shape
        rows, columns = (np.arange(count, dtype=float) for count in shape)
        gradients = [once(partial(self._affine.sampled, image, k)) for k in (0, 1)]
        # How each number moves the place that a pixel reads: (x, y) by (row, column, 1).
        places, first = self._places.T, np.array([0.0, 0.0, 1.0])
        shifts = [np.outer(-own, first) for own in self._back]
        turn = radians(1) * np.array([places[1], -places[0]])
        motions = np.array([*shifts, turn, places / -self._scale])[:, ::-1] / [[-dy], [dx]]

        def push(numbers: Array) -> Array:
            total, moves = buffers.zeros(shape), np.tensordot(numbers, motions, 1)
            for gradient, (a, b, c) in zip(gradients, moves, strict=True):
                if a or b:
                    total += gradient() * np.add.outer(a * rows + c, b * columns)
                elif c:
                    add_scaled(total, c, gradient())
            return total

        def moments(slope: Array, gradient: Array) -> Array:
            down, across = (np.einsum(f"ij,ij->{k}", slope, gradient) for k in "ij")
            return np.array([down @ rows, across @ columns, down.sum()])

        def pull(slope: Array) -> Array:
            return np.tensordot(motions, [moments(slope.reshape(shape), g()) for g in gradients])

        return each_image((-1,), push, pull)
