"""What a pixel's mean depth overstates, where the depth varies within it.

With steps a, b, c, d between five pixels in a line, the middle one's variance is b·c for a sharp
edge inside it, and a twelfth of that for a ramp. In between it is b·c (1 + 11 e³) / 12,
where e = 1 − max(a·c, b·d) / b·c. The cube suits the rim of a round body.
"""

from math import exp, log, log1p, sqrt, tanh

import numpy as np

from bie.numerics import buffers
from bie.numerics.arrays import Array
from bie.numerics.jit import kernel

_NEGLIGIBLE = 1e-5
_VALUE, _PUSH, _PULL = range(3)


def lessened(depth: Array) -> Array:
    """depth − log cosh(s), where s² is the variance along the row plus that down the column."""
    return _applied(_VALUE, depth, depth)


def pushed(depth: Array, change: Array) -> Array:
    return _applied(_PUSH, depth, change)


def pulled(depth: Array, slope: Array) -> Array:
    return _applied(_PULL, depth, slope)


def _applied(task: int, depth: Array, image: Array) -> Array:
    out = buffers.empty(depth.shape)
    out[:] = image
    _correct(task, depth.ravel(), depth.shape[1], image.ravel(), out.ravel())
    return out


@kernel
def _correct(task: int, depth: Array, columns: int, image: Array, out: Array) -> None:
    for first in range(2 * columns, len(depth) - 2 * columns, columns):
        for i in range(first + 2, first + columns - 2):
            here = depth[np.uint64(i)]
            along = (here - depth[np.uint64(i - 1)]) * (depth[np.uint64(i + 1)] - here)
            down = (here - depth[np.uint64(i - columns)]) * (depth[np.uint64(i + columns)] - here)
            if not (along > _NEGLIGIBLE or down > _NEGLIGIBLE):
                continue  # as most pixels are
            lines = _variance(depth, i, 1), _variance(depth, i, columns)
            spread = sqrt(lines[0][0] + lines[1][0])
            if spread == 0:
                continue
            if task == _VALUE:
                out[i] -= spread + log1p(exp(-2 * spread)) - log(2)
                continue
            factor = -tanh(spread) / (2 * spread)
            for stride, slopes in (1, lines[0][1]), (columns, lines[1][1]):
                for k in range(4):
                    before, after = i + (k - 2) * stride, i + (k - 1) * stride
                    if task == _PUSH:
                        out[i] += factor * slopes[k] * (image[after] - image[before])
                    else:
                        out[after] += factor * slopes[k] * image[i]
                        out[before] -= factor * slopes[k] * image[i]


@kernel
def _variance(depth: Array, i: int, stride: int) -> tuple[float, tuple[float, float, float, float]]:
    """Along one line, and its slopes by the four steps."""
    a, b = depth[i - stride] - depth[i - 2 * stride], depth[i] - depth[i - stride]
    c, d = depth[i + stride] - depth[i], depth[i + 2 * stride] - depth[i + stride]
    # The steeper side tells of the ramp, since one may begin in this pixel.
    is_before, product = abs(a * c) > abs(b * d), max(b * c, 1e-300)
    edge = min(max(1 - (a * c if is_before else b * d) / product, 0.0), 1.0)
    share = (1 + 11 * edge**3) / 12
    if not product * share > _NEGLIGIBLE:
        return 0.0, (0.0, 0.0, 0.0, 0.0)
    by_ramp = 33 / 12 * edge**2 * (edge < 1)
    own = share + by_ramp * (1 - edge)
    before, after = (by_ramp, 0.0) if is_before else (0.0, by_ramp)
    slopes = -before * c, own * c - after * d, own * b - before * a, -after * b
    return product * share - _NEGLIGIBLE, slopes
