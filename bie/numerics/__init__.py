"""Pure array functions and numba kernels."""

import numpy as np

# glibc hands freed memory back to the system unless it has seen a block this large freed. Faulting
# each image-sized temporary in again makes a 512 × 512 fit several times slower.
np.empty(30 << 20, np.uint8)
