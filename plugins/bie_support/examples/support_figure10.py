"""Prince and Willsky's Figure 10: the circle priors on sparse and limited-angle lines.

The lines are those of Figure 9.
"""

import bie_support as s
from bie.core.node import Node

from .parts import incomplete


def outputs() -> list[Node]:
    return incomplete(s.SICM, s.SIC, s.SIMA)
