"""A 100-gon under plain descent, at one scale and at many (Figure 2 of the 1996 paper).

The image has no noise. Press Run, then compare single_error with multi_error.
The single-scale fit gets stuck, as it did in the paper, so `bie run` exits with status 1.
"""

from bie import nodes as n
from bie.core.node import Node

from .parts import single_beside_multiscale


def outputs() -> list[Node]:
    return single_beside_multiscale(lambda start: n.Polygon(start, count=100), 0, "descent")
