"""How much an image varies within each pixel, judged from its neighbours.

With steps a, b, c, d between five pixels in a line, the middle one's variance is b·c for a sharp
edge inside it, and a twelfth of that for a ramp. In between it is b·c (1 + 11 e³) / 12,
where e = 1 − max(a·c, b·d) / b·c. The cube suits the rim of a round body.
"""

import numpy as np
from scipy import sparse

from bie.numerics.arrays import Array, Indices, Matrix
from bie.numerics.jit import kernel

_NEGLIGIBLE = 1e-5


@kernel
def _uneven_pixels(image: Array) -> Indices:
    rows, columns = image.shape
    found, count = np.empty(image.size, np.int64), 0
    for r in range(2, rows - 2):
        above, here, below = image[r - 1], image[r], image[r + 1]
        for c in range(2, columns - 2):
            down = (here[c] - above[c]) * (below[c] - here[c])
            if abs(down) + abs((here[c] - here[c - 1]) * (here[c + 1] - here[c])) > _NEGLIGIBLE / 4:
                found[count] = r * columns + c
                count += 1
    return found[:count].copy()


class Variances:
    """`values` belong to the flattened `pixels`, and all others have none to speak of."""

    def __init__(self, image: Array) -> None:
        self.pixels, self._size = _uneven_pixels(image), image.size
        self._lines = self.pixels[:, None, None] + np.outer([1, image.shape[1]], np.arange(-2, 3))
        self._steps = a, b, c, d = np.diff(image.ravel()[self._lines]).transpose(2, 0, 1)
        # The steeper side tells of the ramp, since one may begin in this pixel.
        self._is_before, product = np.abs(a * c) > np.abs(b * d), np.maximum(b * c, 1e-300)
        self._edge = np.clip(1 - np.where(self._is_before, a * c, b * d) / product, 0, 1)
        each = product * (1 + 11 * self._edge**3) / 12
        self._counts = each > _NEGLIGIBLE
        self.values: Array = np.sum(self._counts * (each - _NEGLIGIBLE), axis=1)

    def jacobian(self, factors: Array) -> Matrix:
        """Of the values times `factors`, as a square matrix over all pixels."""
        (a, b, c, d), edge = self._steps, self._edge
        by_ramp = 33 / 12 * edge**2 * (edge < 1)
        own = (1 + 11 * edge**3) / 12 + by_ramp * (1 - edge)
        before, after = by_ramp * self._is_before, by_ramp * ~self._is_before
        parts = -before * c, own * c - after * d, own * b - before * a, -after * b
        by_steps = np.pad(np.stack(parts, axis=2), ((0, 0), (0, 0), (1, 1)))
        slopes = -np.diff(by_steps) * (factors[:, None] * self._counts)[..., None]
        where = np.repeat(self.pixels, 10), self._lines.ravel()
        return sparse.csr_array((slopes.ravel(), where), (self._size,) * 2)
