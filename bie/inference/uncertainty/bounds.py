"""Narrows a Gaussian for the numbers that lie near a bound, such as a share of scatter at zero."""

from math import pi, sqrt

import numpy as np
import scipy

from bie.inference.uncertainty.gaussian import Gaussian
from bie.numerics.arrays import Array

_NEAR, _MOST = 2.5, 4
"""Standard deviations, and numbers."""


class Bounds:
    """Each acts as the measurement that would leave its number the same RMS error about the fit."""

    def __init__(self, gaussian: Gaussian) -> None:
        around, (lower, upper) = gaussian.around, gaussian.around.limits
        gaps = np.minimum(-lower, upper)
        bounded = np.flatnonzero(np.isfinite(gaps) & gaussian.is_factored)
        sigmas = gaps[bounded] / gaussian.spreads(bounded)
        self._near = near = bounded[np.argsort(sigmas)[: min(np.sum(sigmas < _NEAR), _MOST)]]
        self._responses = np.reshape([gaussian.response_to(k) for k in near], (-1, around.size))
        self._inverse = np.zeros((0, 0))
        if len(near):
            covariance, inward = self._responses[:, near], np.where(-lower < upper, 1, -1)[near]
            peaks = -inward * (covariance @ around.energy(np.zeros(around.size))[1][near])
            variances = covariance.diagonal()
            left = np.clip(
                _mean_square(peaks, np.sqrt(variances), -gaps[near]) / variances, 1e-6, 1 - 1e-9
            )
            self._inverse = np.linalg.inv(covariance + np.diag(variances * left / (1 - left)))

    def narrowed(self, response: Array) -> Array:
        return np.asarray(response - response[self._near] @ self._inverse @ self._responses)


def _mean_square(peak: Array, sd: Array, lowest: Array) -> Array:
    """About zero, of a Gaussian that is cut off below."""
    cut = np.clip((lowest - peak) / sd, -20, 1e3)
    hazard = sqrt(2 / pi) / scipy.special.erfcx(cut / sqrt(2))
    return np.asarray(sd**2 * (1 + cut * hazard - hazard**2) + (lowest + sd * (hazard - cut)) ** 2)
