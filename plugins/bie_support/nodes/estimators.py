"""The eight estimators of Prince and Willsky (1991)."""

from collections.abc import Callable
from typing import Any, ClassVar

from bie.core.fields import Input, Number
from bie.core.lists import Listed, NumberList
from bie.core.node import Node
from bie_support import estimators
from bie_support.values import Hull, Lines


class WiredNumber(Input, Number):
    """A number that is typed or fed by a wire. Unlike a `Param`, it has no derivative."""

    accepts, optional, many, gradient, unless = float, True, False, False, ()

    def __init__(self, default: float | None = None, **others: Any) -> None:
        Number.__init__(self, default, **others)


class Estimator(Node):
    """A node for a function of `estimators`, whose further arguments are its settings."""

    method: ClassVar[str]
    function: ClassVar[Callable[..., estimators.Estimate]]
    lines = Input(Lines, gradient=False, doc="The measured lines.")
    at = NumberList(doc="More angles to estimate at, in degrees, such as 0:359:1.")
    output = Hull

    @classmethod
    def evaluate(cls, lines: Lines, at: Listed | None, **settings: float | None) -> Hull:
        estimate = cls.function(lines.angles, lines.h, lines.sigma, at=at, **settings)
        return Hull(cls.method, lines, estimate)


class Intersection(Estimator, id="support.intersection"):
    """What lies inside every measured line.

    Noise makes it too small, and can leave it empty.
    """

    method, function = "intersection", estimators.intersection


class Closest(Estimator, id="support.closest"):
    """The consistent lines nearest the measured ones: maximum likelihood, with no prior.

    Where unobserved angles leave a choice, it gives the largest object.
    """

    method, function = "closest", estimators.closest


class ScaleInvariant(Estimator):
    tau = WiredNumber(
        estimators.TAU, positive=True, doc=f"Less is a stronger prior. Else {estimators.TAU}."
    )


class SICM(ScaleInvariant, id="support.sicm"):
    """Scale-Invariant Close-Min: a prior that favours a large least radius of curvature.

    Where unobserved angles leave a choice, it gives the roundest object of least perimeter.
    """

    method, function = "sicm", estimators.sicm


class SIC(ScaleInvariant, id="support.sic"):
    """Scale-Invariant Closest: a prior that favours support values near a circle's.

    The prior sums over all angles, so adding unobserved ones strengthens it.
    """

    method, function = "sic", estimators.sic


class SIMA(ScaleInvariant, id="support.sima"):
    """Scale-Invariant Max-Area: a prior that favours a large area for the perimeter."""

    method, function = "sima", estimators.sima


class ESIC(ScaleInvariant, id="support.esic"):
    """SIC about an ellipse of known eccentricity and orientation, at any size and place."""

    eccentricity = WiredNumber(min=0, max=1, doc="From 0 to 1. Else the closest ellipse's.")
    orientation = WiredNumber(doc="Of the long axis, in degrees. Else the closest ellipse's.")
    method, function = "esic", estimators.esic


class ClosestEllipse(Estimator, id="support.ce"):
    """The ellipse whose support lines are nearest the measured ones."""

    method, function = "ce", estimators.closest_ellipse


class JointEllipse(Estimator, id="support.je"):
    """Consistent lines and an ellipse, fitted together."""

    alpha = WiredNumber(
        estimators.ALPHA,
        positive=True,
        max=1,
        doc=f"The data's share: 1 gives Closest, and near 0 the ellipse. Else {estimators.ALPHA}.",
    )
    method, function = "je", estimators.joint_ellipse
