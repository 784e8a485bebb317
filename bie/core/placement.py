"""Reading an image on another grid."""

from collections.abc import Callable
from functools import partial
from math import cos, inf, radians, sin

import numpy as np

from bie.core.image import Grid
from bie.core.linear import Linear, once
from bie.numerics.affine import Affine
from bie.numerics.arrays import Array, Mask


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

    def slopes(self, image: Array) -> dict[str, Callable[[], Array]]:
        """The derivatives of `of(image)` by x, y, angle and scale."""
        (dx, dy), (rows, columns) = self._source.spacing, self._grid.shape
        across, up = (once(partial(self._affine.sampled, image, k)) for k in (1, 0))

        def moved(right: Array | float, upward: Array | float) -> Array:
            return across() * (right / dx) - up() * (upward / dy)

        def place(k: int) -> Array:
            down, along, first = self._places[:, k]
            return np.asarray(
                first + np.add.outer(down * np.arange(rows), along * np.arange(columns))
            )

        return {
            "x": lambda: moved(*-self._back[0]),
            "y": lambda: moved(*-self._back[1]),
            "angle": lambda: moved(place(1), -place(0)) * radians(1),
            "scale": lambda: moved(place(0), place(1)) / -self._scale,
        }
