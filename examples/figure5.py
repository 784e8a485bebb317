"""32 cubic patches on a noisy notch, at one scale and at many (Figure 5 of the 1996 paper).

Press Run, then compare single_error with multi_error.
"""

from bie import nodes as n
from bie.core.node import Node

from .parts import single_beside_multiscale


def outputs() -> list[Node]:
    return single_beside_multiscale(lambda start: n.Spline(start, count=32), 0.1, "conjugate")
