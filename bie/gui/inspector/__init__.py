"""The selected node's settings, in a form made from its declaration."""

from bie.gui.inspector.form import Inspector

__all__ = ["Inspector"]
