"""The docks that show values."""

from bie.gui.chrome import Pane
from bie.gui.session import Session
from bie.gui.viewer import Viewer


def panes(session: Session) -> list[Pane]:
    return [Pane("View", Viewer(session), "bottom")]
