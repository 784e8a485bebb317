"""Statistics of images, in which NaN marks a pixel with no value."""

from math import isfinite, sqrt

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


def block_sums(values: Array) -> Array:
    """Sums of 2 × 2 blocks, without a last odd row or column."""
    pairs = values[:-1:2] + values[1::2]
    return pairs[:, :-1:2] + pairs[:, 1::2]


@kernel
def at_edges(image: Array, values: Array) -> Array:
    """The known `values` where `image` is at least a quarter as steep as at its steepest."""
    rows, columns = image.shape
    slopes = np.zeros((rows, columns), np.float32)
    for r in range(1, rows - 1):
        above, here, below, own = image[r - 1], image[r], image[r + 1], slopes[r]
        for c in range(1, columns - 1):
            own[c] = abs(below[c] - above[c]) + abs(here[c + 1] - here[c - 1])
    steepest = np.float32(0)
    for slope in slopes.ravel():
        steepest = slope if slope > steepest else steepest
    found, count = np.empty(rows * columns), 0
    for r in range(rows):
        for c in range(columns):
            if slopes[r, c] > steepest / 4 and np.isfinite(values[r, c]):
                found[count] = values[r, c]
                count += 1
    return found[:count].copy()


@kernel
def without_spots(image: Array, noise: float) -> Array:
    """A copy with NaN for each pixel, or pair of them, far brighter or darker than all around."""
    rows, columns = image.shape
    clean = image.copy()
    for r in range(rows * (rows > 2 and columns > 2)):
        for c in range(columns):
            value, left, right = (
                image[r, c],
                image[r, max(c - 1, 0)],
                image[r, min(c + 1, columns - 1)],
            )
            if max(abs(value - left), abs(value - right)) <= 7 * noise:
                continue  # as most pixels are
            highest, high, low, lowest = -np.inf, -np.inf, np.inf, np.inf
            for i in range(max(r - 1, 0), min(r + 2, rows)):
                for j in range(max(c - 1, 0), min(c + 2, columns)):
                    near = image[i, j]
                    if (i != r or j != c) and np.isfinite(near):
                        high, highest = max(high, min(highest, near)), max(highest, near)
                        low, lowest = min(low, max(lowest, near)), min(lowest, near)
            # The tip of an object stands out less than its edge does, so it is not a spot.
            if high >= low and max(value - high, low - value) > max(7 * noise, 2 * (high - low)):
                clean[r, c] = np.nan
    return clean


def without_margins(image: Array) -> Array:
    """A copy with NaN for any padding around a noisy picture."""
    clean = image.copy()
    for side in (clean, clean[::-1], clean.T, clean.T[::-1]):
        side[: _top_margin(side)] = np.nan
    return clean


def _top_margin(image: Array) -> int:
    """How many rows have one value, far from all in the noisy row below them."""
    top = image[0][np.isfinite(image[0])]
    if not top.size or np.ptp(top):
        return 0
    differs = np.isfinite(image) & (image != top[0])
    count = int(differs.any(axis=1).argmax())
    below = image[count][differs[count]]
    if len(below) <= max(image.shape[1] / 2, 1):
        return 0
    ripple = np.abs(np.diff(below))
    return (
        count if np.median(ripple) > 0 and np.abs(below - top[0]).min() > 3 * ripple.mean() else 0
    )


def noise_level(image: Array) -> float:
    """The standard deviation of white noise in an image. Edges and outliers are ignored.

    Never less than a thousandth of the image's own spread, so that clean images have a scale too,
    nor than the error of rounding to whole numbers.
    """
    rows = np.arange(0, len(image) - 2, max(1, image.size // 250_000))
    above, here, below = (_gaps_as_nan(image[rows + k]) for k in range(3))
    down = above - 2 * here + below
    ripple = np.abs(np.diff(down, 2, axis=1)).ravel() / 6
    ripple = ripple[np.isfinite(ripple)]
    return max(clipped_rms(ripple), least_noise(image))


def least_noise(image: Array) -> float:
    sample = image[:: max(1, image.size // 250_000)]
    sample = sample[np.isfinite(sample)]
    is_rounded = sample.size and np.ptp(sample) >= 16 and np.all(sample == np.round(sample))
    return max(1e-3 * _spread(np.ravel(image)), 12**-0.5 if is_rounded else 0.0)


def _gaps_as_nan(values: Array) -> Array:
    return np.where(np.isfinite(values), values, np.nan)


@kernel
def _spread(values: Array) -> float:
    """The standard deviation of the finite ones, with no copy of them."""
    count = total = squares = 0.0
    for value in values:
        count += isfinite(value)
        total += value if isfinite(value) else 0.0
    for value in values:
        squares += (value - total / count) ** 2 if isfinite(value) else 0.0
    return sqrt(squares / max(count, 1))


def clipped_rms(sizes: Array) -> float:
    """A standard deviation that ignores outliers. A median is coarse for small whole numbers."""
    if not sizes.any():
        return 0.0
    sigma = float(np.sqrt(np.mean(sizes**2)))
    for _ in range(6):
        sigma = float(np.sqrt(np.mean(sizes[sizes <= 3 * sigma] ** 2))) / _RMS_WITHIN_3_SIGMA
    return sigma


_RMS_WITHIN_3_SIGMA = 0.98658
