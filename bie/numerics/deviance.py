"""How far a prediction is from data under each kind of noise, in one pass over the pixels.

Each row has its own sums, so that a total does not depend on the number of threads. A pixel
counts `weights` times, or once if there are none, and is not read where its weight is 0.
"""

from collections.abc import Callable
from functools import partial
from math import log, log1p

import numpy as np

from bie.numerics import buffers
from bie.numerics.arrays import Array
from bie.numerics.jit import kernel
from bie.numerics.threads import in_bands

FEWEST_COUNTS = 1e-3
"""Below this mean, the Poisson deviance goes on as a parabola."""
_TELLING_COUNTS = 0.1
"""Pixels that expect fewer say nothing about the goodness of fit."""
_LOG_WORK = 40
"""A logarithm, in multiplications."""
_FITS_THE_CACHE = 2_000_000
"""Pixels."""


def gaussian(
    prediction: Array, data: Array, weight: float, weights: Array | None
) -> tuple[float, Callable[[], Array]]:
    """Σ weight · weights · (prediction − data)², and what gives half its derivative."""

    def one_pass(rows_kept: int) -> tuple[float, Array]:
        slope, sums = buffers.empty((rows_kept, data.shape[1])), np.empty(len(data))
        band = partial(_gaussian, prediction, data, weight, weights, slope, sums)
        in_bands(band, len(data), 2 * data.size)
        return float(sums.sum()), slope

    if data.size > _FITS_THE_CACHE:  # writing the slope then takes longer than the sum
        return one_pass(0)[0], lambda: one_pass(len(data))[1]
    total, slope = one_pass(len(data))
    return total, lambda: slope


@kernel
def _gaussian(
    prediction: Array,
    data: Array,
    weight: float,
    weights: Array | None,
    slopes: Array,
    sums: Array,
    first: int,
    stop: int,
) -> None:
    unwanted = np.empty(data.shape[1])
    for row in range(first, stop):
        predicted, measured, total = prediction[row], data[row], 0.0
        slope = slopes[row] if len(slopes) else unwanted
        for i in range(len(measured)):
            difference = predicted[i] - measured[i]
            slope[i] = weight * difference
            if weights is not None:
                difference = difference if weights[row, i] > 0 else 0.0
                slope[i] = weight * weights[row, i] * difference
            total += slope[i] * difference
        sums[row] = total


def student(
    prediction: Array, data: Array, variance: float, nu: float, weights: Array
) -> tuple[float, float, Array]:
    """The cost; χ² with each pixel counted as far as it is trusted; and that trust."""
    trust, sums = buffers.empty(data.shape), np.empty((len(data), 2))
    band = partial(_student, prediction, data, variance, nu, weights, trust, sums)
    in_bands(band, len(data), _LOG_WORK * data.size)
    cost, chi2 = sums.sum(axis=0).tolist()
    return cost, chi2, trust


@kernel
def _student(
    prediction: Array,
    data: Array,
    variance: float,
    nu: float,
    weights: Array,
    trust: Array,
    sums: Array,
    first: int,
    stop: int,
) -> None:
    for row in range(first, stop):
        cost = chi2 = 0.0
        for i in range(data.shape[1]):
            # A binned pixel counts as that many with its residual, so outliers stay the same ones.
            weight = weights[row, i]
            square = (prediction[row, i] - data[row, i]) ** 2 / variance if weight > 0 else 0.0
            trust[row, i] = weight * (nu + 1) / (nu + square)
            cost += weight * (nu + 1) / 2 * log1p(square / nu)
            chi2 += trust[row, i] * square
        sums[row, 0], sums[row, 1] = cost, chi2


def poisson(means: Array, counts: Array, weights: Array) -> tuple[float, float, int, Array]:
    """The cost; χ², and how many pixels bear on it; and the cost's slope by the means."""
    slopes, sums = buffers.empty(counts.shape), np.empty((len(counts), 3))
    band = partial(_poisson, means, counts, weights, slopes, sums)
    in_bands(band, len(counts), _LOG_WORK * counts.size)
    cost, chi2, telling = sums.sum(axis=0).tolist()
    return cost, chi2, int(telling), slopes


@kernel
def _poisson(
    means: Array, counts: Array, weights: Array, slopes: Array, sums: Array, first: int, stop: int
) -> None:
    for row in range(first, stop):
        cost = chi2 = telling = 0.0
        for i in range(counts.shape[1]):
            weight, count = weights[row, i], counts[row, i]
            predicted = means[row, i] if weight > 0 else 1.0
            mean = FEWEST_COUNTS if predicted < FEWEST_COUNTS else predicted
            below, ratio = predicted - mean, count / mean
            bend = below * max(ratio, 1.0) / mean
            own = mean - count + count * log(max(ratio, 1e-300)) + below * (1 - ratio + bend / 2)
            slopes[row, i] = weight * (1 - ratio + bend)
            cost += weight * own
            chi2 += weight * (count - mean) ** 2 / max(mean, _TELLING_COUNTS / max(weight, 1.0))
            telling += weight * mean > _TELLING_COUNTS
        sums[row, 0], sums[row, 1], sums[row, 2] = cost, chi2, telling
