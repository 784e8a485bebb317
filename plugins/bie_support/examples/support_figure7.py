"""Prince and Willsky's Figure 7: six estimators on 30 lines around an ellipse.

In a, sigma and tau are 0.1. In b the same noise is doubled. In c the priors are ten times stronger.
"""

import bie_support as s
from bie.core.node import Node

from .parts import compared, esic, true_ellipse

_ROWS = {"intersection": 0, "closest": 100, "sicm": 200, "sic": 323, "sima": 446, "esic": 569}
_COLUMNS = {"a": 400, "b": 1000, "c": 1600}
POSITIONS = {
    "truth": (0, 300),
    **{f"{label}_lines": (x - 200, 300) for label, x in _COLUMNS.items()},
    **{f"{label}_{own}": (x, y) for label, x in _COLUMNS.items() for own, y in _ROWS.items()},
    **{label: (x + 200, 150) for label, x in _COLUMNS.items()},
}


def outputs() -> list[Node]:
    truth, kinds = true_ellipse(), [s.Intersection, s.Closest, s.SICM, s.SIC, s.SIMA, esic]
    return [
        compared(s.SimulateLines(truth, sigma=sigma, name=f"{label}_lines"), label, kinds, tau=tau)
        for label, sigma, tau in [("a", 0.1, 0.1), ("b", 0.2, 0.1), ("c", 0.1, 0.01)]
    ]
