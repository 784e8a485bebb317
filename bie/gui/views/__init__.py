"""The panes that show values: pictures and plots, a fit's progress, and its results."""

from bie.gui.views.convergence import Convergence
from bie.gui.views.results import Results
from bie.gui.views.viewer import Viewer

__all__ = ["Convergence", "Results", "Viewer"]
