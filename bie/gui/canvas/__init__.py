"""The canvas. It is the only user of NodeGraphQt, whose scene mirrors the graph document."""

from bie.gui.canvas.commands import Commands
from bie.gui.canvas.gestures import Canvas

__all__ = ["Canvas", "Commands"]
