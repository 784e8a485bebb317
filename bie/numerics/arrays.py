"""Names for the array types."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any
"""A two-dimensional NumPy array or SciPy sparse array."""
