"""95% intervals for the true object's area, perimeter and outline, by parametric bootstrap.

They come from Closest, since no resampling reveals the bias of a prior that is wrong. Closest's own
bias depends on how smooth the truth is, which noise hides. So lines are drawn around a smooth
object and a sharp one that both fit the data, and each limit is the farther of the two.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import hypot, sqrt

import numpy as np
import scipy
from numpy.typing import ArrayLike

from bie.core.values import SIGMAS_OF_95, Quantity
from bie.numerics.arrays import Array
from bie_support.extremes import extremes, loss_slopes
from bie_support.problem import Problem
from bie_support.qp import Program
from bie_support.residuals import noise_allowance
from bie_support.ring import TURN, Ring, normals

_MOST_DENSE = 128
"""Up to this many lines a dense solver is the faster."""

Fit = Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Intervals:
    """Each holds the truth with a probability of 95% or more."""

    area: tuple[float, float]
    perimeter: tuple[float, float]
    band: tuple[Array, Array]
    """The inner and outer edge, point for point. The 95% is for each point of the outline."""
    widening: float
    """What sigma was multiplied by because the lines show, or could hide, more noise. Else 1."""


def with_error(value: float, unit: str, interval: tuple[float, float]) -> Quantity:
    """An estimate whose sd is its RMS error, if the truth is normal with this 95% interval."""
    low, high = interval
    sd = hypot(value - (low + high) / 2, (high - low) / 2 / SIGMAS_OF_95)
    return Quantity(value, unit, sd, interval)


def intervals(
    angles: ArrayLike, h: ArrayLike, sigma: ArrayLike | None = None, *, seed: int = 0
) -> Intervals:
    """The arguments are the estimators'. Without `sigma`, they allow for its being estimated."""
    problem = Problem(angles, h, sigma)
    ring, nearest = problem.observed_ring, problem.closest().x
    widening, freedom = noise_allowance(problem, nearest, is_estimated=sigma is None)
    sigmas = widening / np.sqrt(problem.weights[problem.observed])
    centre = ring.vertices(nearest).mean(axis=0)
    y, nearest = np.array([problem.y[problem.observed], nearest]) - ring.normals @ centre
    fit, rays = _fitter(ring, sigmas), _rays(ring, nearest)

    draws = max(24_000 // (len(ring) + 200), 12)  # about the same time for any number of lines
    joint_freedom = 1 / (1 / (draws - 1) + 1 / freedom)
    student = scipy.special.stdtrit(joint_freedom, 0.975) * sqrt(1 + 1 / draws)
    random, lows, highs = np.random.default_rng(seed), [], []
    sharp = _sharpened(ring, y, nearest, sigmas, fit)
    for truth, estimate in (_smoothed(ring, nearest), nearest), (sharp, sharp):
        found = [extremes(ring, fit(random.normal(truth, sigmas)), rays) for _ in range(draws)]
        bias = np.mean(found, axis=0) - extremes(ring, truth, rays)
        least, most = extremes(ring, estimate, rays) - bias
        below, above = student * np.std(found, axis=0, ddof=1)
        lows.append(least - below)
        highs.append(most + above)

    limits = problem.scale * np.maximum([np.min(lows, axis=0), np.max(highs, axis=0)], 0)
    inner, outer = problem.origin + problem.scale * centre + limits[:, 2:, None] * rays
    area, perimeter = (limits[:, :2] * (problem.scale, 1)).T.tolist()
    return Intervals(tuple(area), tuple(perimeter), (inner, outer), widening)


def _fitter(ring: Ring, sigmas: Array) -> Fit:
    """Closest, for many sets of values at the same angles."""
    if len(ring) > _MOST_DENSE:
        weights = sigmas**-2
        return lambda y: Program(ring, weights, weights * y).solve(1e-4).x
    # The dual: each face pushes the lines outward from it, by an amount that is not negative.
    pushes = sigmas[:, None] * np.array([ring.faces(unit) for unit in np.eye(len(ring))])
    pushes /= np.linalg.norm(pushes, axis=0)
    # Without the ridge, the amounts are not unique when the object shrinks to a point.
    ridged = np.vstack([pushes, 1e-8 * np.eye(len(ring))])

    def fit(y: Array) -> Array:
        amounts = scipy.optimize.nnls(ridged, np.append(-y / sigmas, 0 * y), maxiter=50 * len(y))[0]
        return np.asarray(y + sigmas * (pushes @ amounts))

    return fit


def _smoothed(ring: Ring, h: Array) -> Array:
    """The mean of the object turned to and fro, by about the angle between its faces."""
    step = TURN / max(int(np.count_nonzero(ring.faces(h) > 1e-6)), 6)
    turns = np.linspace(-0.75, 0.75, 16) * step
    return np.asarray(np.mean([ring.support(h, (ring.radians + t) % TURN) for t in turns], axis=0))


def _sharpened(ring: Ring, y: Array, h: Array, sigmas: Array, fit: Fit) -> Array:
    """Closest with a reward for corners that may be missing: 1 in χ²/2 for each sd of the area.

    Noise splits a true corner into several, which seem to leave the object less room.
    """
    for _ in range(3):
        faces = np.maximum(ring.faces(h), 0)
        area_sd = float(np.linalg.norm(faces * sigmas)) or 1.0
        h = fit(y + sigmas**2 / area_sd * ring.faces(loss_slopes(ring, faces)))
    return h


def _rays(ring: Ring, h: Array) -> Array:
    """Even in angle, even along the outline, and to the corners that may be cut the deepest."""
    corners, faces = ring.vertices(h), np.maximum(ring.faces(h), 0)
    along = np.cumsum(faces)
    steps = np.linspace(0, along[-1], 96, endpoint=False)
    x, y = (np.interp(steps, [0, *along], [own[-1], *own]) for own in corners.T)
    deepest = corners[np.argsort(-faces * np.roll(faces, -1) * ring.gaps, kind="stable")[:12]]
    aims = [np.linspace(-np.pi, np.pi, 73)[1:], np.arctan2(y, x), np.arctan2(*deepest.T[::-1])]
    return normals(np.sort(np.concatenate(aims)))
