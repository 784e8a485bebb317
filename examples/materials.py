"""A dense insert in a lighter body, from six views: a projection for each material, added.

The Optimizer fits both outlines and both densities. The insert's is its excess over the body's.
"""

from bie import nodes as n
from bie.core.node import Node

from .scan_parts import BEAN


def _projected(curves: Node, scan: Node, density: float) -> n.ProjectOutlines:
    polygons = n.ToPolygon(curves, name=f"{curves.name}_polygon")
    return n.ProjectOutlines(polygons, scan, density, name=f"{curves.name}_path")


def _simulated() -> Node:
    scan = n.Scan(n.BlankScan("0:150:30", name="truth_setup"), name="truth_scan")
    body = _projected(n.Spline(points=BEAN, name="truth_body"), scan, 0.02)
    insert = n.Ellipse(x=8, y=-12, angle=30, a=14, b=8, name="truth_insert")
    return n.Simulate(n.Add([body, _projected(insert, scan, 0.03)], name="truth_sum"), 0.02, 1)


def outputs() -> list[Node]:
    data = n.LoadScan(fallback=_simulated(), name="data")
    scan = n.Scan(data, name="scan")
    body = n.Spline(n.StartScan(scan, name="start"), name="body")
    insert = n.Spline.circle(12, (0, -8), name="insert")
    light, dense = _projected(body, scan, 0.02), _projected(insert, scan, 0.02)
    likelihood = n.GaussianLikelihood(n.Add([light, dense]), data, n.ScanNoise(data, name="noise"))
    priors = [n.CurvaturePrior(own, name=f"{own.name}_prior") for own in (body, insert)]
    densities = [light.density, dense.density]
    fit = n.Optimizer(n.Sum([likelihood, *priors]), vary=[body, insert, *densities])
    return [
        n.Laplace(fit, name="uncertainty"),
        *(n.Area(own, name=f"{own.name}_area") for own in (body, insert)),
    ]
