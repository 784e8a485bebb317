"""Prince and Willsky's Figure 9: sparse and limited-angle lines, and their intersections.

The sparse set has 30 of 60 angles. The limited one has 46: from 0° to 135° and from 180° to 315°.
"""

import bie_support as s
from bie.core.node import Node

from .parts import incomplete


def outputs() -> list[Node]:
    return incomplete(s.Intersection)
