"""Fitting: the posterior as a flat vector, optimizers, and the coarse-to-fine schedule."""
