"""The evidence: the probability of the data under a model, with its unknowns integrated out."""

import hashlib
from collections.abc import Iterable, Mapping
from math import log, pi

import numpy as np
from scipy import sparse

from bie.core.cost import Comparison
from bie.core.linear import dense
from bie.core.model import Variable
from bie.inference.axes import PointAxes, WidthAxis
from bie.inference.uncertainty.gaussian import Gaussian
from bie.inference.uncertainty.neighbourhood import Neighbourhood
from bie.numerics.arrays import Array, Matrix
from bie.numerics.factors import symmetric_lu


def log_evidence(
    gaussian: Gaussian, noises: Mapping[str, float]
) -> tuple[float | None, float | None]:
    """By Laplace's method, and its part that is not the likelihood. None for many pixels.

    Each likelihood's variance is taken at its factor in `noises`. The priors are normalised by the
    same method, with a wide range for whatever they leave free.
    """
    around, terms = gaussian.around, gaussian.around.point.evaluation.terms
    if not gaussian.is_factored or not around.chart.likelihoods:
        return None, None
    priors, ranges = sparse.csr_array(around.curvature(around.chart.priors)), _ranges(around)
    is_held = priors.diagonal() > 0
    faint, fainter = (
        priors + sparse.diags_array(np.where(is_held, share, 1) * ranges) for share in (1e-4, 1e-5)
    )
    # Only in what a prior leaves free do faint ranges matter, and there they are raised in full.
    of_priors, fit, whole = 5 * _log_det(faint) - 4 * _log_det(fainter), 0.0, faint
    for name in around.chart.likelihoods:
        cost, (comparison,) = terms[name], terms[name].comparisons
        power = comparison.misfit / noises[name]
        fit -= power * cost.energy + cost.normaliser - comparison.count * log(power) / 2
        whole = whole + power * around.curvature([name])
    unlikeliness = sum(terms[name].energy for name in around.chart.priors)
    occam = (of_priors - _log_det(whole)) / 2 - unlikeliness
    return fit + occam, occam


def _log_det(matrix: Matrix) -> float:
    if isinstance(matrix, np.ndarray) or matrix.nnz > 0.1 * matrix.shape[0] ** 2:
        return float(np.linalg.slogdet(dense(matrix))[1])
    factors = symmetric_lu(matrix)
    return float(np.log(np.abs(factors.U.diagonal())).sum())


def _ranges(around: Neighbourhood) -> Array:
    """Precisions of Gaussians that are as dense at the fit as a uniform prior over each range."""
    from_data, from_priors = (
        around.curvature(names).diagonal()
        for names in (around.chart.likelihoods, around.chart.priors)
    )
    signal = sum(map(_signal, around.point.evaluation.cost.comparisons))
    # With nothing else to go by, a number's range is what would change the image by all its signal.
    precisions = 2 * pi * from_data / signal + around.vague
    lower, upper = around.limits
    for variable in around.chart.free:
        span, axes = around.spans[variable.ref], around.axes[variable.ref]
        if isinstance(axes, PointAxes):
            # An outline's points move together, so they share the frame's range among them.
            counts = np.mean(axes.value.layout.patches)
            precisions[span] = (
                np.where(around.slides[span], 1, 2 * pi / counts) * around.vague[span]
            )
        elif isinstance(variable.start, float) and from_priors[span].any():
            precisions[span] = 0
        elif np.isfinite(
            width := np.minimum(upper - lower, _natural(variable, around))[span]
        ).all():
            precisions[span] = 2 * pi / width**2
    return np.asarray(precisions)


def _natural(variable: Variable, around: Neighbourhood) -> float:
    axes = around.axes[variable.ref]
    width = {"length": around.frame(axes), "degrees": 360.0}.get(variable.unit, np.inf)
    return width**2 if isinstance(axes, WidthAxis) else width


def _signal(comparison: Comparison) -> float:
    """χ² of a flat prediction."""
    data = comparison.data.data
    return max(float(np.nansum(((data - np.nanmean(data)) / comparison.sigma()) ** 2)), 1.0)


def digest(comparisons: Iterable[Comparison]) -> str:
    hashes = sorted(hashlib.sha256(own.data.filled.tobytes()).hexdigest() for own in comparisons)
    return hashlib.sha256("".join(hashes).encode()).hexdigest()[:16]
