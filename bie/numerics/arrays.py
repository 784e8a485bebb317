"""Names for the array types."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any
"""A two-dimensional NumPy array or SciPy sparse array."""


def as_batch(arrays: list[Array]) -> Array:
    """A row for each. A lone one, which may be a large image, is not copied."""
    return arrays[0].reshape(1, -1) if len(arrays) == 1 else np.array([a.ravel() for a in arrays])
