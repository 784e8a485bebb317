"""An outline's error bars from two views, three ways: `python benchmarks/two_views.py [OUT]`."""

import sys

import numpy as np

import bie
from bie import nodes as n

TRUTH = [(40, 0), (30, 22), (0, 36), (-30, 26), (-40, 0), (-24, -22), (0, -30), (26, -28)]
PLACES = {"where a ray grazes it": (36, 0), "between the views": (26, 23)}

if __name__ == "__main__":
    path = n.ProjectOutlines(n.ToPolygon(n.Spline(points=TRUTH)), n.Scan(n.BlankScan("0,90")), 0.03)
    data = n.LoadScan(fallback=n.Simulate(path, 0.05, 1))
    outline = n.Spline.circle(35, count=24, name="outline")
    seen = n.ProjectOutlines(n.ToPolygon(outline), n.Scan(data), 0.03)
    cost = n.GaussianLikelihood(seen, data, sigma=0.05) + n.CurvaturePrior(outline)
    fit, area = n.Optimizer(cost, vary=outline), n.Area(outline)
    probes = {label: n.Probe(fit, x=x, y=y) for label, (x, y) in PLACES.items()}
    analyses = [n.Laplace(fit, area), n.MCMC(fit, area, draws=1000), *probes.values()]
    result = bie.run(analyses, out=[*sys.argv, None][1])
    print(result["mcmc"].stop_reason, "\n| sd of | Laplace | MCMC | Probe |")
    both = result["laplace"], result["mcmc"]
    print("| the area |", " | ".join(f"{own.estimates['area'].sd:.1f}" for own in both), "| |")
    for label, place in PLACES.items():
        bands = [own.bands["outline"][0] for own in both]
        sds = [band.sd[np.hypot(*(band.points - place).T).argmin()] for band in bands]
        cells = (f"{sd:.2f}" for sd in (*sds, result[probes[label]].sd))
        print(f"| the outline {label} |", " | ".join(cells), "|")
