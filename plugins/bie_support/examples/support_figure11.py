"""Prince and Willsky's Figure 11: the ellipse priors on sparse and limited-angle lines.

The lines are those of Figure 9. ESIC is told the true shape, and Joint Ellipse is not.
"""

import bie_support as s
from bie.core.node import Node

from .parts import esic, incomplete


def outputs() -> list[Node]:
    return incomplete(esic, s.JointEllipse)
