"""Every tomography node in use, with every derivative in play."""

import numpy as np

from bie import nodes as n
from bie.core.node import Node


def uses() -> list[Node]:
    blank = n.BlankScan("0,37,90,200", 24, 2.0, source_distance=60, detector_distance=90)
    placed = n.Scan(blank, centre=11.2, offset=3.0)
    ring = n.ToPolygon(
        n.Combine([n.Circle(x=1, y=0.4, radius=9), n.Rectangle(None, 2, 1, 20, 7, 4)]), 1
    )
    path = n.ProjectOutlines(ring, placed, density=0.7, smoothing=0.9)
    scan = n.Scan(data := n.LoadScan(fallback=n.Simulate(path, 0.05)), centre=11.2, offset=3.0)
    start = n.StartScan(scan, shape="circle")
    response = n.ScanResponse(path, start, 0.1, 0.05, 0.2, drift=[0.02, -0.01])
    pixels = n.LoadImage(array=np.random.default_rng(0).random((7, 9)), pixel_size=2.1)
    wobbly = n.Polygon(points=[(9, 0), (6, 7), (0, 8), (-3, 3), (-8, -1), (-4, -8), (3, -7)])
    likelihood = n.GaussianLikelihood(n.DetectorBlur(response, 1.7), data, n.ScanNoise(data))
    cost = n.Sum([likelihood, n.TurningPrior(wobbly), n.RoundPrior(wobbly, start, 0.05)])
    return [
        n.OutlineSearch(cost, vary=[wobbly]),
        n.ProjectImage(pixels, placed, smoothing=0.8),
        n.SaveSlice(n.BackProjection(scan)),
    ]
