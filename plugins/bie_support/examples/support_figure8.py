"""Prince and Willsky's Figure 8: the two ellipse estimators, on the lines of Figure 7b.

The true ellipse has size 1, eccentricity 0.9 and orientation 45°.
"""

import bie_support as s
from bie.core.node import Node

from .parts import true_ellipse


def outputs() -> list[Node]:
    lines = s.SimulateLines(true_ellipse(), sigma=0.2, name="lines")
    return [s.CompareHulls([s.ClosestEllipse(lines), s.JointEllipse(lines)])]
