"""A convex object from its support lines, by all eight estimators side by side.

Set data.file to a table with columns angle (in degrees), h and optionally sigma. Until you do, it
uses simulated lines. Click compare to see every estimate, and the true outline's 95% band.

Optional: sigma.value, tau.value, alpha.value, and for ESIC eccentricity.value and
orientation.value. The area and outline are those of Closest: rewire outline to choose another.
"""

import bie_support as s
from bie import nodes as n
from bie.core.node import Node
from bie_support.estimators import ALPHA, TAU

from .parts import true_ellipse

# Laid out automatically, the estimators would make one column too tall to read.
POSITIONS = {
    "truth": (0, 320), "simulate": (168, 320), "data": (336, 320), "sigma": (504, 320),
    "closest": (740, 0), "intersection": (740, 100), "alpha": (504, 190), "je": (740, 200),
    "tau": (740, 560), "ce": (740, 680), "eccentricity": (970, 640), "orientation": (970, 740),
    "sicm": (1200, 260), "sic": (1200, 380), "sima": (1200, 500), "esic": (1200, 620),
    "outline": (1430, 0), "area": (1598, 0), "compare": (1430, 100),
}  # fmt: skip


def outputs() -> list[Node]:
    demo = s.SimulateLines(true_ellipse(), noise="unknown", seed=1)
    lines = s.LineNoise(s.LoadLines(fallback=demo, name="data"), name="sigma")
    tau, alpha = n.Parameter(TAU, name="tau"), n.Parameter(ALPHA, name="alpha")
    closest, ellipse = s.Closest(lines), s.ClosestEllipse(lines)
    hulls = [
        s.Intersection(lines),
        closest,
        s.SICM(lines, tau=tau),
        s.SIC(lines, tau=tau),
        s.SIMA(lines, tau=tau),
        s.ESIC(
            lines, tau=tau, eccentricity=s.Eccentricity(ellipse), orientation=s.Orientation(ellipse)
        ),
        ellipse,
        s.JointEllipse(lines, alpha=alpha),
    ]
    return [s.HullArea(s.HullOutline(closest)), s.CompareHulls(hulls)]
