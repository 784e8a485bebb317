"""Filtered back-projection of a full scan, saved as reconstruction.tif.

Set data.file to your scan. Until you do, it shows simulated data. The rotation axis is found from
the data, unless you set scan.centre.
"""

from bie import nodes as n
from bie.core.node import Node

from .scan_parts import BEAN, simulated


def outputs() -> list[Node]:
    demo = simulated(n.Spline(points=BEAN, name="truth"), noise=0.02, angles="0:179:1")
    scan = n.Scan(n.LoadScan(fallback=demo, name="data"), name="scan")
    return [n.SaveSlice(n.BackProjection(scan, name="back_projection"), name="slice")]
