"""What the tomography examples share."""

from typing import Any

from bie import nodes as n
from bie.core.node import Node

BEAN = [(44, 0), (32, 34), (4, 12), (-26, 38), (-46, 4), (-26, -34), (24, -36)]


def simulated(truth: Node, noise: float, hardening: float = 0.0, **setup: Any) -> Node:
    """A scan of outlines that attenuate 0.03 a unit of length."""
    scan = n.Scan(n.BlankScan(name="truth_setup", **setup), name="truth_scan")
    path = n.ProjectOutlines(n.ToPolygon(truth, name="truth_polygon"), scan, name="truth_path")
    reading = n.ScanResponse(path, attenuation=0.03, hardening=hardening, name="truth_reading")
    return n.Simulate(reading, sigma=noise, seed=1)


def scan_template(demo: Node, is_round: bool = False, **known: Any) -> list[Node]:
    data = n.LoadScan(fallback=demo, name="data")
    scan = n.Scan(data, name="scan")
    start = n.StartScan(scan, shape="circle" if is_round else None, name="start")
    outline = n.Polygon(start, name="outline")
    path = n.ProjectOutlines(outline, scan, name="path")
    seen = n.DetectorBlur(n.ScanResponse(path, start, name="response", **known), name="blur")
    likelihood = n.GaussianLikelihood(seen, data, n.ScanNoise(data, name="noise"))
    priors: list[Node] = [n.TurningPrior(outline, name="prior")]
    if is_round:
        priors.append(n.RoundPrior(outline, start, name="roundness"))
    search = n.OutlineSearch(n.Sum([likelihood, *priors]), vary=[outline], name="search")
    return [n.Laplace(search, n.Area(outline), name="uncertainty")]
