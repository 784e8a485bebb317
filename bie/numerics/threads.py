"""Shares a kernel's rows between cores.

Plain threads, since numba's own parallel loops can abort when two threads enter them at once.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from typing import TypeVar

import numba
import numpy as np

from bie.numerics.arrays import Array

T = TypeVar("T")
_LEAST_WORK = 600_000
"""Multiplications, below which waking a thread costs more than it saves."""
_THREADS = min(int(numba.config.NUMBA_NUM_THREADS), 8)
_sharing = ContextVar("bands and threads", default=(_THREADS, _THREADS))


@contextmanager
def in_halves(threads: int) -> Iterator[None]:
    """Split large work in two, even for one thread. Sums then round alike on any machine."""
    token = _sharing.set((2, min(threads, _THREADS)))
    try:
        yield
    finally:
        _sharing.reset(token)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(_THREADS - 1, "bie")


def in_bands(run: Callable[[int, int], T], rows: int, work: int) -> list[T]:
    """Call `run(first, stop)` on bands that together cover `rows`."""
    most, threads = _sharing.get()
    if (bands := min(most, work // _LEAST_WORK)) <= 1:
        return [run(0, rows)]
    *others, own = pairwise(rows * k // bands for k in range(bands + 1))
    if threads == 1:
        return [run(*band) for band in (*others, own)]
    pending = [_pool(os.getpid()).submit(run, *band) for band in others]
    last = run(*own)
    # On a busy machine a thread may not have started yet, and its band is better done here.
    tasks = zip(pending, others, strict=True)
    return [*(run(*band) if task.cancel() else task.result() for task, band in tasks), last]


def matrix_product(a: Array, b: Array) -> Array:
    """a @ b on each core, for use in a solver, which keeps BLAS to one thread."""
    out = np.empty((len(a), b.shape[1]))
    # BLAS multiplies many times as fast as a kernel does.
    in_bands(lambda i, j: np.matmul(a[i:j], b, out[i:j]), len(a), out.size * len(b) // 16)
    return out
