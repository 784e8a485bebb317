"""Convex sets from support lines, after Prince and Willsky (1991): nodes and array functions."""

from bie_support.bootstrap import Intervals, intervals
from bie_support.ellipses import Ellipse, ellipse_support
from bie_support.estimators import (
    Estimate,
    closest,
    closest_ellipse,
    esic,
    intersection,
    joint_ellipse,
    sic,
    sicm,
    sima,
)
from bie_support.nodes.estimators import (
    ESIC,
    SIC,
    SICM,
    SIMA,
    Closest,
    ClosestEllipse,
    Intersection,
    JointEllipse,
)
from bie_support.nodes.results import (
    CompareHulls,
    Eccentricity,
    HullArea,
    HullMask,
    HullOutline,
    Orientation,
)
from bie_support.nodes.sources import (
    LineNoise,
    LoadLines,
    SilhouetteLines,
    SimulateLines,
    SinogramLines,
)
from bie_support.problem import noise_level
from bie_support.vectors import SupportVector, compose, is_consistent, outline_support

__all__ = [
    "ESIC",
    "SIC",
    "SICM",
    "SIMA",
    "Closest",
    "ClosestEllipse",
    "CompareHulls",
    "Eccentricity",
    "Ellipse",
    "Estimate",
    "HullArea",
    "HullMask",
    "HullOutline",
    "Intersection",
    "Intervals",
    "JointEllipse",
    "LineNoise",
    "LoadLines",
    "Orientation",
    "SilhouetteLines",
    "SimulateLines",
    "SinogramLines",
    "SupportVector",
    "closest",
    "closest_ellipse",
    "compose",
    "ellipse_support",
    "esic",
    "intersection",
    "intervals",
    "is_consistent",
    "joint_ellipse",
    "noise_level",
    "outline_support",
    "sic",
    "sicm",
    "sima",
]
