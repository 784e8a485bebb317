"""Statistics of images, in which NaN marks a pixel with no value."""

import numpy as np

from bie.numerics.arrays import Array
from bie.numerics.jit import kernel


def halve(values: Array, counts: Array) -> tuple[Array, Array]:
    """Average blocks of 2 × 2 pixels, where each pixel already stands for `counts` of them."""
    shape = ((values.shape[0] + 1) // 2, (values.shape[1] + 1) // 2)
    sums, totals = np.zeros(shape), np.zeros(shape)
    _add_blocks(values, counts, sums, totals)
    with np.errstate(invalid="ignore"):
        return sums / totals, totals


@kernel
def _add_blocks(values: Array, counts: Array, sums: Array, totals: Array) -> None:
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            if counts[row, column] > 0:
                sums[row // 2, column // 2] += counts[row, column] * values[row, column]
                totals[row // 2, column // 2] += counts[row, column]


def noise_level(image: Array) -> float:
    """The standard deviation of white noise in an image. Edges and outliers are ignored.

    Never less than a thousandth of the image's own spread, so that clean images have a scale too.
    """
    rows = np.arange(0, len(image) - 2, max(1, image.size // 250_000))
    down = image[rows] - 2 * image[rows + 1] + image[rows + 2]
    ripple = np.abs(np.diff(down, 2, axis=1)).ravel() / 6
    ripple = ripple[np.isfinite(ripple)]
    floor = 1e-3 * float(np.nanstd(image))
    if not ripple.any():
        return floor
    # A clipped RMS, since the median alone is coarse when values are small whole numbers.
    sigma = float(np.sqrt(np.mean(ripple**2)))
    for _ in range(6):
        sigma = float(np.sqrt(np.mean(ripple[ripple <= 3 * sigma] ** 2))) / _RMS_WITHIN_3_SIGMA
    return max(sigma, floor)


_RMS_WITHIN_3_SIGMA = 0.98658


@kernel
def affine(values: Array, gain: float, offset: float, out: Array) -> None:
    for i in range(len(values)):
        out[i] = gain * values[i] + offset


@kernel
def dot(a: Array, b: Array) -> float:
    """A dot product on one thread: waking BLAS's threads costs more than it saves."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def misfit(prediction: Array, data: Array, weight: float, slope: Array) -> float:
    """Σ weight · (prediction − data)², writing half its derivative to `slope`."""
    total = 0.0
    for i in range(len(data)):
        difference = prediction[i] - data[i]
        slope[i] = weight * difference
        total += difference * difference
    return weight * total
