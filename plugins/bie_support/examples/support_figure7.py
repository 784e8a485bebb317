"""Prince and Willsky's Figure 7: six estimators on 30 lines around an ellipse.

In a, sigma and tau are 0.1. In b the same noise is doubled. In c the priors are ten times stronger.
"""

import bie_support as s
from bie.core.node import Node

from .parts import compared, esic, true_ellipse


def outputs() -> list[Node]:
    truth, kinds = true_ellipse(), [s.Intersection, s.Closest, s.SICM, s.SIC, s.SIMA, esic]
    lines = s.SimulateLines(truth, name="lines")
    return [
        compared(lines, "a", kinds),
        compared(s.SimulateLines(truth, sigma=0.2, name="noisier_lines"), "b", kinds),
        compared(lines, "c", kinds, tau=0.01),
    ]
