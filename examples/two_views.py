"""Two views at a right angle cannot tell a tilted ellipse from its mirror image.

Press Run: the search finds both, keeps one, and widens its band to take in the other. With
truth_setup.angles 0,60,120 it is sure. The material is known; if not, any tilt would fit.
"""

from bie import nodes as n
from bie.core.node import Node

from .scan_parts import scan_template, simulated


def outputs() -> list[Node]:
    truth = n.Ellipse(x=4, y=-3, angle=35, a=44, b=22, name="truth")
    demo = simulated(truth, noise=0.02, angles="0,90")
    return scan_template(demo, attenuation=0.03, hardening=0, drift=[0])
