"""A quick pixel fit of the share of each pixel that one material fills.

It minimises the misfit plus total variation between bounds, while a growing pull toward empty or
full sets the picture. The misfit is ramp-filtered. That makes all the detail which the views show
converge at one rate, and makes light of smooth errors such as scatter.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

from bie.numerics.jit import kernel
from bie.numerics.scanner import Scanner

Pixels: TypeAlias = NDArray[Any]
"""Single precision within this module, which halves the memory that each step reads."""
_LOWEST, _HIGHEST = 0.05, 0.5
"""The ramp levels off beyond these shares of the highest frequency, where it would lift noise."""
_MOST_MOMENTUM = 0.97
_DUAL_STEPS = 3


class Recipe(NamedTuple):
    """Weights are relative to a misfit whose greatest curvature is 1."""

    steps: int
    variation: float
    pull: float
    """Toward 0 or 1, at the last step."""
    first_pull: float = 0.0
    along: float = 1.0
    """How much variation along the mean ray counts, where the views show it least."""


class Relaxation:
    """For pixels at `points` (rows × columns × 2) as wide as a bin. Those not `free` are 0."""

    def __init__(self, scanner: Scanner, points: Pixels, free: Pixels) -> None:
        self.shape, self._free = scanner.shape, np.flatnonzero(free)
        self._size, self._footprints = free.shape, _footprints(scanner, points[free > 0])
        self._upper = free.astype(np.float32)
        padded = scipy.fft.next_fast_len(scanner.bins + scanner.bins // 4, True)
        k = np.arange(padded // 2 + 1) / (padded / 2)
        root = np.sqrt((k + _LOWEST) / (1 + (k / _HIGHEST) ** 2))
        spikes = scipy.fft.rfft(np.eye(scanner.bins), padded)
        self._filter = scipy.fft.irfft(spikes * root, padded)[:, : scanner.bins].astype(np.float32)
        probe = np.random.default_rng(0).normal(size=free.shape).astype(np.float32)
        for _ in range(8):
            probe /= np.linalg.norm(probe)
            probe = self.smeared(self.project(probe) @ self._filter @ self._filter)
        self._filter /= np.sqrt(1.1 * np.linalg.norm(probe))
        mean = np.angle(np.exp(2j * scanner.angles).sum()) / 2
        self._ray = np.array([np.sin(mean), np.cos(mean)])  # rows run down

    def project(self, image: Pixels) -> Pixels:
        shares = image.ravel()[self._free].astype(np.float32, copy=False)
        return _forward(*self._footprints, shares, self.shape[1])

    def smeared(self, sinogram: Pixels) -> Pixels:
        image = np.zeros(self._size, np.float32)
        image.ravel()[self._free] = _backward(*self._footprints, sinogram.astype(np.float32))
        return image

    def solved(self, lengths: Pixels, doubts: Pixels, start: Pixels, recipe: Recipe) -> Pixels:
        """Any sum of the sinograms in `doubts` is free to be added to the lengths."""
        target = lengths.astype(np.float32)
        basis = np.linalg.qr((doubts @ self._filter).reshape(len(doubts), -1).T)[0]
        basis = np.ascontiguousarray(basis.T, np.float32)
        image, upper = start.astype(np.float32), self._upper
        ahead, dual = image, np.zeros((2, *image.shape), np.float32)
        hidden = tuple(self._ray * np.sqrt(recipe.along**-2 - 1))
        pulls = np.linspace(recipe.first_pull, recipe.pull, recipe.steps).tolist()
        for step, pull in enumerate(pulls):
            misfit = ((self.project(ahead) - target) @ self._filter).ravel()
            misfit -= basis @ misfit @ basis
            slope = self.smeared(misfit.reshape(self.shape) @ self._filter) - pull * (ahead - 0.5)
            new = _flattened(ahead - slope, dual, upper, recipe.variation, hidden)
            ahead, image = new + min(step / (step + 3), _MOST_MOMENTUM) * (new - image), new
        return image.astype(float)


def _footprints(scanner: Scanner, points: Pixels) -> tuple[Pixels, Pixels, Pixels]:
    """For each view and pixel: the first of two bins, counted from -2, and the length in each."""
    places, nearness = scanner.seen(points)
    tilt = scanner.tilts(places)
    direction = scanner.angles[:, None] - tilt
    nearness = nearness / np.cos(tilt)
    width = np.minimum(np.maximum(abs(np.cos(direction)), abs(np.sin(direction))) * nearness, 1)
    first = np.floor(places - width / 2)
    share = np.minimum((first + 1 - places) / width + 0.5, 1)
    lengths = scanner.pitch * nearness * np.array([share, 1 - share])
    firsts = (np.clip(first, -2, scanner.bins) + 2).astype(np.uint16)
    return firsts, *lengths.astype(np.float32)


@kernel
def _forward(firsts: Pixels, left: Pixels, right: Pixels, shares: Pixels, bins: int) -> Pixels:
    sums = np.zeros((len(firsts), bins + 4), np.float32)
    filled = np.flatnonzero(shares).astype(np.uint32)
    for view in range(len(firsts)):
        pairs = np.zeros((bins + 4, 2), np.float32)  # so that neighbours need not wait their turn
        for i in filled:
            pairs[firsts[view, i], 0] += left[view, i] * shares[i]
            pairs[firsts[view, i], 1] += right[view, i] * shares[i]
        for j in range(1, bins + 4):
            sums[view, j] = pairs[j, 0] + pairs[j - 1, 1]
    return sums[:, 2:-2].copy()


@kernel
def _backward(firsts: Pixels, left: Pixels, right: Pixels, sinogram: Pixels) -> Pixels:
    sums, row = np.zeros(firsts.shape[1], np.float32), np.zeros(sinogram.shape[1] + 4, np.float32)
    following = row[1:]
    for view in range(len(firsts)):
        row[2:-2] = sinogram[view]
        for i in range(len(sums)):
            j = firsts[view, i]
            sums[i] += left[view, i] * row[j] + right[view, i] * following[j]
    return sums


@kernel
def _flattened(
    rough: Pixels, dual: Pixels, upper: Pixels, variation: float, hidden: tuple[float, float]
) -> Pixels:
    """The proximal step of total variation within bounds. Its `dual` is kept from step to step.

    Variation in the direction of `hidden` counts for less, the longer that is.
    """
    (rows, columns), image = rough.shape, np.zeros_like(rough)
    weight, rate = np.float32(variation), np.float32(0.2 / variation)
    zero, one, dx, dy = np.float32(0), np.float32(1), np.float32(hidden[0]), np.float32(hidden[1])
    for turn in range(_DUAL_STEPS + 1):
        for r in range(1, rows):
            across, down, above, out = dual[0, r], dual[1, r], dual[1, r - 1], image[r]
            for c in range(columns - 1):
                spread = across[c + 1] - across[c] + down[c + 1] - above[c + 1]
                out[c + 1] = min(max(rough[r, c + 1] + weight * spread, zero), upper[r, c + 1])
        for r in range(rows - 1 if turn < _DUAL_STEPS else 0):
            across, down, own, below = dual[0, r], dual[1, r], image[r], image[r + 1]
            for c in range(columns - 1):
                x = across[c] + rate * (own[c + 1] - own[c])
                y = down[c] + rate * (below[c] - own[c])
                extra = x * dx + y * dy
                shrink = one / np.sqrt(max(x * x + y * y + extra * extra, one))
                across[c], down[c] = x * shrink, y * shrink
    return image
