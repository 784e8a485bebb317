"""Pure array functions and numba kernels."""
