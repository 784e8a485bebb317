"""The eight estimators, on arrays.

Each takes `angles` in degrees, in any order and with any repeats; `h`, with NaN where a line was
not measured; and `sigma`, one number or one for each line, else estimated from the lines. `at`
adds angles at which the object may have a side.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from bie.core.errors import BieError
from bie.numerics.arrays import Array
from bie_support import priors, uniqueness
from bie_support.ellipses import Ellipse, EllipseSearch, profile
from bie_support.halfplanes import bounding_lines
from bie_support.joint import Joint
from bie_support.problem import Problem
from bie_support.ring import Ring
from bie_support.size_search import SizeSearch
from bie_support.vectors import SupportVector

TAU = 0.1
ALPHA = 0.5
"""These are the paper's values."""
Maybe = ArrayLike | None


@dataclass(frozen=True, eq=False)
class Estimate:
    """All of `h`, `vector` and `objective` are None for an empty intersection."""

    h: Array | None
    """At the given angles, in their order."""
    vector: SupportVector | None
    """The object, at the given angles and those of `at`."""
    objective: float | None
    """Half of χ², less the log of any prior."""
    unique: bool = True
    """False if other objects reach the same objective."""
    ellipse: Ellipse | None = None


def _estimate(problem: Problem, h: Array, cost: float = 0.0, unique: bool = True) -> Estimate:
    vector = problem.vector(h)
    return Estimate(vector.at(problem.angles), vector, problem.whole_misfit(h) + cost, unique)


def intersection(
    angles: ArrayLike, h: ArrayLike, sigma: Maybe = None, *, at: Maybe = None
) -> Estimate:
    """What lies inside every measured line."""
    problem = Problem(angles, h, sigma, at)
    innermost = np.full(len(problem.ring), np.inf)
    np.minimum.at(innermost, problem.places, problem.measured)
    ring, innermost = problem.observed_ring, innermost[problem.observed]
    if (kept := bounding_lines(ring, innermost)) is None:
        return Estimate(None, None, None)
    return _estimate(
        problem, Ring(ring.radians[kept]).support(innermost[kept], problem.ring.radians)
    )


def closest(angles: ArrayLike, h: ArrayLike, sigma: Maybe = None, *, at: Maybe = None) -> Estimate:
    """The consistent lines nearest the measured ones (eq. 7). Of several, the largest object."""
    return _closest(Problem(angles, h, sigma, at))


def _closest(problem: Problem) -> Estimate:
    nearest = problem.closest().x
    unique = not uniqueness.can_cut_corner(problem.ring, problem.observed, nearest)
    whole = problem.observed_ring.support(nearest, problem.ring.radians)
    return _estimate(problem, whole, unique=unique)


def sicm(
    angles: ArrayLike,
    h: ArrayLike,
    sigma: Maybe = None,
    tau: float = TAU,
    *,
    at: Maybe = None,
) -> Estimate:
    """Scale-Invariant Close-Min (eq. 27). Of several, the roundest with the least perimeter."""
    problem = Problem(angles, h, sigma, at)
    ring, prior = problem.ring, priors.BluntCorners(problem.ring, tau)
    search = SizeSearch(problem, prior)
    best = search.best()
    if best.solution is None or problem.observed.all():
        return _estimate(problem, best.h, best.cost)
    if prior.is_indifferent(best.solution):
        unique = not uniqueness.can_cut_corner(ring, problem.observed, best.h[problem.observed])
    else:
        beyond_floor = best.size * ring.unit_faces * best.solution.slack[: len(ring)]
        unique = not uniqueness.can_slide(ring, problem.observed, beyond_floor)
    if not unique:
        best = search.roundest(best.size)
    return _estimate(problem, best.h, best.cost, unique)


def _most_probable(problem: Problem, prior: priors.Prior) -> Estimate:
    best = SizeSearch(problem, prior).best()
    return _estimate(problem, best.h, best.cost)


def sic(
    angles: ArrayLike,
    h: ArrayLike,
    sigma: Maybe = None,
    tau: float = TAU,
    *,
    at: Maybe = None,
) -> Estimate:
    """Scale-Invariant Closest (eq. 28): the prior favours shapes near a circle."""
    problem = Problem(angles, h, sigma, at)
    return _most_probable(problem, priors.NearShape(problem.ring, tau))


def sima(
    angles: ArrayLike,
    h: ArrayLike,
    sigma: Maybe = None,
    tau: float = TAU,
    *,
    at: Maybe = None,
) -> Estimate:
    """Scale-Invariant Max-Area (eq. 29): the prior favours area for a given perimeter."""
    problem = Problem(angles, h, sigma, at)
    return _most_probable(problem, priors.LargeArea(problem.ring, tau))


def esic(
    angles: ArrayLike,
    h: ArrayLike,
    sigma: Maybe = None,
    tau: float = TAU,
    eccentricity: float | None = None,
    orientation: float | None = None,
    *,
    at: Maybe = None,
) -> Estimate:
    """SIC about an ellipse (eq. 39). What is not given of that is the closest ellipse's."""
    problem = Problem(angles, h, sigma, at)
    if eccentricity is None or orientation is None:
        search = EllipseSearch(problem)
        fitted = search.ellipse(search.closest()[0].parameters)
        eccentricity = fitted.eccentricity if eccentricity is None else eccentricity
        orientation = fitted.orientation if orientation is None else orientation
    ring, target = problem.ring, profile(problem.ring.radians, eccentricity, orientation)
    return _most_probable(problem, priors.NearShape(ring, tau, target / ring.size(target)))


def closest_ellipse(
    angles: ArrayLike, h: ArrayLike, sigma: Maybe = None, *, at: Maybe = None
) -> Estimate:
    """The ellipse whose support lines are nearest the measured ones (eq. 38)."""
    problem = Problem(angles, h, sigma, at)
    search = EllipseSearch(problem)
    fits = search.closest()
    ellipse = search.ellipse(fits[0].parameters)
    return replace(_estimate(problem, fits[0].h, unique=search.has_one_best(fits)), ellipse=ellipse)


def joint_ellipse(
    angles: ArrayLike,
    h: ArrayLike,
    sigma: Maybe = None,
    alpha: float = ALPHA,
    *,
    at: Maybe = None,
) -> Estimate:
    """Consistent lines and an ellipse together (eq. 40). `alpha` is the data's share."""
    if not 0 < alpha <= 1:
        raise BieError(f"alpha must be above 0 and at most 1, not {alpha:g}.")
    problem = Problem(angles, h, sigma, at)
    search = EllipseSearch(problem)
    if alpha == 1:  # the ellipse then has no say
        fits, estimate = search.closest(), _closest(problem)
    else:
        joint = Joint(problem, alpha)
        fits = search.minima(joint.cost, joint.stiffness)
        between = joint.between(fits[0].h)
        estimate = _estimate(
            problem, between, joint.tension(between, fits[0].h), search.has_one_best(fits)
        )
    ellipse = search.ellipse(fits[0].parameters)
    return replace(estimate, ellipse=ellipse)
