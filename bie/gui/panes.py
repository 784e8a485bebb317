"""The docks that show values."""

from bie.gui.chrome import Pane
from bie.gui.session import Session
from bie.gui.views import Convergence, Results, Viewer


def panes(session: Session) -> list[Pane]:
    return [
        Pane("View", Viewer(session), "bottom"),
        Pane("Results", Results(session), "right"),
        Pane("Convergence", Convergence(session), "right", "Results"),
    ]
