"""A pixel image from a scan: total variation with no negative values, from a back-projection.

Set data.file to your scan and press Run. Until you do, it fits simulated data. It takes any number
of materials. back_projection.size sets the pixels, and image.upper a bound.
"""

from bie import nodes as n
from bie.core.node import Node

from .scan_parts import BEAN, simulated


def outputs() -> list[Node]:
    demo = simulated(n.Spline(points=BEAN, name="truth"), noise=0.02, angles="0:165:15")
    data = n.LoadScan(fallback=demo, name="data")
    scan = n.Scan(data, name="scan")
    start = n.BackProjection(scan, size=128, filter="hann", name="back_projection")
    image = n.PixelImage(start, lower=0, name="image")
    path = n.ProjectImage(image, scan, name="path")
    # Left automatic, the misfit of coarse pixels would let the prior flatten a real scan.
    likelihood = n.GaussianLikelihood(path, data, n.ScanNoise(data, name="noise"), misfit=1)
    cost = likelihood + n.TotalVariationPrior(image)
    fit = n.Optimizer(cost, vary=[image], method="l-bfgs")
    return [n.SaveSlice(image, name="slice"), n.Laplace(fit, name="uncertainty")]
