"""Imports NodeGraphQt, which needs two things arranged first."""

import os
import re
import sys
from types import ModuleType

os.environ["QT_PREFERRED_BINDING"] = "PySide6"

# It uses distutils, which Python 3.12 removed, only to compare Qt's version with 5.10.
_stand_in = ModuleType("distutils.version")
vars(_stand_in)["LooseVersion"] = lambda text: tuple(map(int, re.findall(r"\d+", text)))
sys.modules.setdefault("distutils.version", _stand_in)
try:
    from NodeGraphQt.constants import PipeEnum, PortTypeEnum
    from NodeGraphQt.qgraphics.node_abstract import AbstractNodeItem
    from NodeGraphQt.qgraphics.pipe import PipeItem
    from NodeGraphQt.qgraphics.port import PortItem
    from NodeGraphQt.widgets.viewer import NodeViewer
finally:
    if sys.modules["distutils.version"] is _stand_in:
        del sys.modules["distutils.version"]

__all__ = ["AbstractNodeItem", "NodeViewer", "PipeEnum", "PipeItem", "PortItem", "PortTypeEnum"]
