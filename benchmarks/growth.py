"""How time and memory grow with the size of a problem."""

import tracemalloc

from timing import Row, side_by_side


def peak_bytes(call):
    """What Python, NumPy and numba hold at most during a call."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def tenfold(work, small, large, rounds=3):
    """Rows for two calls, of which the second has ten times as much of something."""
    before, after = side_by_side(small, large, rounds=rounds)
    yield Row(work, after)
    yield Row("… its time, over that for a tenth", after / before, "×", most=12)
    yield Row("… its memory, likewise", peak_bytes(large) / peak_bytes(small), "×", most=12)
