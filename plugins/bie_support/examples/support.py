"""A convex object from its support lines, by all eight estimators side by side.

Set data.file to a table with columns angle (in degrees), h and optionally sigma. Until you do, it
uses simulated lines. Click compare to see every estimate.

Optional: sigma.value, tau.value, alpha.value, and for ESIC eccentricity.value and
orientation.value. The area and outline are those of Closest: rewire outline to choose another.
"""

import bie_support as s
from bie import nodes as n
from bie.core.node import Node
from bie_support.estimators import ALPHA, TAU

from .parts import true_ellipse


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
    return [n.Area(s.HullOutline(closest)), s.CompareHulls(hulls)]
