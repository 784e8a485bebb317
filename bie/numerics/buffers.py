"""Large images that are used again once nothing refers to them.

The system clears every large block that it hands out, which takes longer than most kernels do.
"""

import ctypes
import weakref
from contextlib import suppress
from math import prod

import numpy as np

from bie.numerics.arrays import Array

_LARGE = 30 << 20
"""In bytes."""
_MOST_SPARE = 200 << 20

# glibc keeps smaller blocks itself, but only after it has seen one this large freed.
np.empty(_LARGE, np.uint8)

_spare: list[Array] = []


def empty(shape: tuple[int, ...]) -> Array:
    size = prod(shape)
    if not _LARGE < 8 * size <= _MOST_SPARE:
        return np.empty(shape)
    block = _spare_block(size)
    # Every view of the lease keeps it alive, since it is their base.
    lease = np.frombuffer(block.data)
    weakref.finalize(lease, _keep, block).atexit = False
    return lease.reshape(shape)


def zeros(shape: tuple[int, ...]) -> Array:
    array = empty(shape)
    array.fill(0)
    return array


def give_back() -> None:
    """Return freed memory to the system. glibc would keep gigabytes of it for smaller blocks."""
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)


def _spare_block(size: int) -> Array:
    with suppress(IndexError):
        if len(block := _spare.pop()) == size:
            return block
    return np.empty(size)


def _keep(block: Array) -> None:
    if block.nbytes + sum(own.nbytes for own in _spare) <= _MOST_SPARE:
        _spare.append(block)
