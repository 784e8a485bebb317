"""Filtered back-projection, for parallel and fan beams and any list of angles."""

import numpy as np
import scipy

from bie.numerics.arrays import Array
from bie.numerics.jit import kernel
from bie.numerics.scanner import Scanner
from bie.numerics.threads import in_bands

_FADE = 0.3
"""In radians."""


def back_projection(sinogram: Array, scanner: Scanner, x: Array, y: Array, is_soft: bool) -> Array:
    """Filtered back-projection onto columns at `x` and rows at `y`. If soft, with a Hann window."""
    size = scipy.fft.next_fast_len(2 * scanner.bins, True)
    lags = np.minimum(np.arange(size), size - np.arange(size))
    taps = np.where(lags % 2, -1 / (np.pi * np.maximum(lags, 1)) ** 2, (lags == 0) / 4)
    ramp = scipy.fft.rfft(taps).real / scanner.pitch
    if is_soft:
        ramp *= np.cos(np.pi * scipy.fft.rfftfreq(size)) ** 2
    weighted = sinogram * _angular_weights(scanner) / scanner.obliquity
    views = scipy.fft.irfft(scipy.fft.rfft(weighted, size) * ramp, size)[:, : scanner.bins]
    rays = np.pad(views, ((0, 0), (1, 2))), scanner.angles, scanner.pitch, scanner.vergence
    work = len(x) * len(y) * len(views)
    return np.vstack(in_bands(lambda a, b: _smear(*rays, scanner.axis, x, y[a:b]), len(y), work))


def _angular_weights(scanner: Scanner) -> Array:
    """The arc that each ray stands for, shared smoothly with any that runs the opposite way."""
    angles, where, repeats = np.unique(
        np.round(scanner.angles % (2 * np.pi), 9), return_inverse=True, return_counts=True
    )
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    start, usual = angles[(gaps.argmax() + 1) % len(gaps)], min(np.median(gaps), np.pi / 2)
    is_open = gaps.max() > 2.5 * usual
    gaps = np.where(gaps > 2.5 * usual, usual, gaps)
    arcs = ((gaps + np.roll(gaps, 1)) / (2 * repeats))[where, None]
    if not is_open:
        return np.repeat(arcs / 2, scanner.bins, axis=1)

    def presence(angle: Array) -> Array:
        """Fades to 0 at the ends of the arc."""
        past = (angle - start + usual / 2) % (2 * np.pi)
        inset = np.minimum(past, scanner.span + usual - past)
        return np.asarray(np.clip(inset / _FADE, 0, 1) ** 2)

    own = scanner.angles[:, None]
    opposite = own + np.pi - 2 * scanner.tilts(np.arange(0.5, scanner.bins))
    return np.asarray(arcs * presence(own) / (presence(own) + presence(opposite)))


@kernel
def _smear(
    views: Array, angles: Array, pitch: float, vergence: float, axis: float, x: Array, y: Array
) -> Array:
    image, last = np.zeros((len(y), len(x))), views.shape[1] - 2.0
    for view in range(len(views)):
        cos, sin, row = np.cos(angles[view]), np.sin(angles[view]), views[view]
        for r in range(len(y)):
            for c in range(len(x)):
                nearness = 1 / max(1 + vergence * (y[r] * cos - x[c] * sin), 1e-3)
                place = axis + 0.5 + (x[c] * cos + y[r] * sin) * nearness / pitch
                place = min(max(place, 0.0), last)
                j = int(place)
                image[r, c] += nearness**2 * (row[j] + (place - j) * (row[j + 1] - row[j]))
    return image
