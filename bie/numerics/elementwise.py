"""Arithmetic on whole images that NumPy would do with a temporary, or with BLAS's threads."""

from bie.numerics import buffers
from bie.numerics.arrays import Array
from bie.numerics.jit import kernel
from bie.numerics.threads import in_bands


def affine(values: Array, gain: float, offset: float) -> Array:
    out = buffers.empty(values.shape)
    _affine(values.ravel(), float(gain), float(offset), out.ravel())
    return out


@kernel
def _affine(values: Array, gain: float, offset: float, out: Array) -> None:
    for i in range(len(values)):
        out[i] = gain * values[i] + offset


def add_to(total: Array, values: Array) -> None:
    def band(first: int, stop: int) -> None:
        total[first:stop] += values[first:stop]

    in_bands(band, len(total), total.size)


@kernel
def add_scaled(total: Array, gain: float, values: Array) -> Array:
    """Add gain · values to the image `total`, in place, and return it."""
    for row in range(total.shape[0]):
        for column in range(total.shape[1]):
            total[row, column] += gain * values[row, column]
    return total


@kernel
def dot(a: Array, b: Array) -> float:
    """A dot product on one thread: waking BLAS's threads costs more than it saves."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
