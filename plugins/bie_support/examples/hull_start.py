"""A hull from support lines as the start of a spline fit, which then finds the hollow.

Set data.file to your image of one object and press Run. Until you do, it fits simulated data.
"""

import bie_support as s
from bie import nodes as n
from bie.core.node import Node

from .parts import bean


def outputs() -> list[Node]:
    data = n.LoadImage(fallback=bean(blur=1, noise=0.2), name="data")
    start = s.HullOutline(s.SICM(s.SilhouetteLines(data)), name="start")
    outline = n.Spline(start, name="outline")
    levels = n.Levels(n.Rasterize(n.ToPolygon(outline), data), data)
    cost = n.GaussianLikelihood(n.Blur(levels, start=data), data) + n.KinkyPrior(outline)
    return [n.Laplace(n.Optimizer(cost, vary=[outline]), n.Area(outline), name="uncertainty")]
