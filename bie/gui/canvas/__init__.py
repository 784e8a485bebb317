"""The canvas. It is the only user of NodeGraphQt, whose scene mirrors the graph document."""

from bie.gui.canvas.view import Canvas

__all__ = ["Canvas"]
