"""A hull from a sinogram's support lines as the start of a fit, which then finds the hollow."""

import bie_support as s
from bie import nodes as n
from bie.core.node import Node

from .parts import bean_polygon

_ANGLES = "0:160:20"


def outputs() -> list[Node]:
    views = n.Scan(n.BlankScan(_ANGLES, 144, name="truth_setup"), name="truth_scan")
    clean = n.ProjectOutlines(bean_polygon(), views, 0.03, name="truth_path")
    data = n.LoadScan(fallback=n.Simulate(clean, sigma=0.02), name="data")
    start = s.HullOutline(s.SICM(s.SinogramLines(data, _ANGLES)), name="start")
    outline = n.Spline(start, name="outline")
    path = n.ProjectOutlines(n.ToPolygon(outline), n.Scan(data, name="scan"), 0.025, name="path")
    cost = n.GaussianLikelihood(path, data, n.ScanNoise(data)) + n.CurvaturePrior(outline)
    fit = n.Optimizer(cost, vary=[outline, path.density])
    return [n.Laplace(fit, n.Area(outline), name="uncertainty")]
