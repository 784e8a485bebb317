"""The holes in a round part of one material, from a short arc.

Set data.file to your scan and press Run. Until you do, it fits simulated data.
Where the file does not hold them: scan.angles, data.pixel_size (at the detector), and for a fan
beam scan.source_distance and scan.detector_distance.
"""

from bie import nodes as n
from bie.core.node import Node

from .scan_parts import scan_template, simulated


def outputs() -> list[Node]:
    parts = [
        n.Circle(x=1, y=-0.5, radius=30, name="truth_disc"),
        n.Rectangle(x=-11, y=10, angle=20, width=16, height=9, name="truth_slot"),
        n.Ellipse(x=12, y=8, angle=70, a=9, b=5, name="truth_oval"),
        n.Circle(x=-3, y=-14, radius=7, name="truth_bore"),
    ]
    fan = {"pixel_size": 0.6, "source_distance": 300, "detector_distance": 450}
    truth = n.Combine(parts, name="truth")
    demo = simulated(truth, noise=0.01, hardening=0.08, angles="20:70:2", bins=180, **fan)
    return scan_template(demo, is_round=True)
