"""Outlines of one material from a few views or a short arc.

Set data.file to your scan and press Run. Until you do, it fits simulated data.
Where the file does not hold them: scan.angles, data.pixel_size (at the detector), and for a fan
beam scan.source_distance and scan.detector_distance.
"""

from bie import nodes as n
from bie.core.node import Node

from .scan_parts import BEAN, scan_template, simulated


def outputs() -> list[Node]:
    truth = n.Spline(points=[BEAN, [(24, -12), (12, -2), (0, -14), (12, -24)]], name="truth")
    return scan_template(simulated(truth, noise=0.02, angles="0:150:30"))
