"""Blurs of any shape: a wide halo on a coarse grid, and a measured kernel. Edges are mirrors."""

from functools import lru_cache

import numpy as np
import scipy
from scipy import sparse

from bie.numerics.arrays import Array, Matrix
from bie.numerics.field import interpolation

COARSE_PIXELS = 128
"""A halo is worked out on no more than this many pixels a side."""


def means(count: int, factor: int) -> Matrix:
    """The means of runs of `factor` among `count` numbers. The last run may be short."""
    runs = np.arange(count) // factor
    return sparse.csr_array((1 / np.bincount(runs)[runs], (runs, np.arange(count))))


@lru_cache(maxsize=32)
def _down_and_up(count: int, factor: int) -> tuple[Matrix, Matrix]:
    down = means(count, factor)
    return down, interpolation((np.arange(count) + 0.5) / factor - 0.5, down.shape[0])


def _both_ways(down: Matrix, image: Array, across: Matrix) -> Array:
    """down @ image @ acrossᵀ, with the transposing done on the smaller image."""
    if down.shape[0] < down.shape[1]:
        return np.asarray((down @ image) @ across.T)
    return np.asarray(down @ np.ascontiguousarray(image @ across.T))


class Halo:
    """Wide blurs by way of a coarse image's cosines, each of which a blur only multiplies."""

    def __init__(self, shape: tuple[int, ...], spacing: tuple[float, float]) -> None:
        factor = 1 << (-(-max(shape) // COARSE_PIXELS) - 1).bit_length()
        self._down, self._up = zip(*(_down_and_up(count, factor) for count in shape), strict=True)
        down, across = (
            np.pi * np.arange(own.shape[0]) / (own.shape[0] * factor * step)
            for own, step in zip(self._down, spacing[::-1], strict=True)
        )
        self.squares: Array = np.add.outer(down**2, across**2)
        """Of each cosine's angular frequency."""

    def gains(self, sigmas: Array) -> Array:
        """For each Gaussian, of each cosine."""
        return np.exp(np.multiply.outer(-(sigmas**2) / 2, self.squares))

    def cosines(self, image: Array) -> Array:
        return np.asarray(
            scipy.fft.dctn(_both_ways(self._down[0], image, self._down[1]), norm="ortho")
        )

    def image(self, cosines: Array) -> Array:
        return _both_ways(self._up[0], scipy.fft.idctn(cosines, norm="ortho"), self._up[1])

    def cosines_transposed(self, cosines: Array) -> Array:
        return _both_ways(self._down[0].T, scipy.fft.idctn(cosines, norm="ortho"), self._down[1].T)

    def image_transposed(self, image: Array) -> Array:
        return np.asarray(
            scipy.fft.dctn(_both_ways(self._up[0].T, image, self._up[1].T), norm="ortho")
        )


class Kernel:
    """A blur by an array with an odd number of rows and of columns."""

    def __init__(self, shape: tuple[int, int], weights: Array) -> None:
        self._pads = [
            sparse.eye_array(count, format="csr")[np.pad(np.arange(count), size // 2, "symmetric")]
            for count, size in zip(shape, weights.shape, strict=True)
        ]
        self._size = [scipy.fft.next_fast_len(pad.shape[0], real=True) for pad in self._pads]
        self._gains = scipy.fft.rfft2(weights, self._size)
        self._valid = tuple(
            slice(size - 1, pad.shape[0])
            for size, pad in zip(weights.shape, self._pads, strict=True)
        )

    def applied(self, image: Array) -> Array:
        padded = _both_ways(self._pads[0], image, self._pads[1])
        return np.array(
            scipy.fft.irfft2(self._gains * scipy.fft.rfft2(padded, self._size), self._size)[
                self._valid
            ]
        )

    def transposed(self, image: Array) -> Array:
        whole = np.zeros(self._size)
        whole[self._valid] = image
        padded = scipy.fft.irfft2(self._gains.conj() * scipy.fft.rfft2(whole), self._size)
        down, across = self._pads
        return _both_ways(down.T, padded[: down.shape[0], : across.shape[0]], across.T)
