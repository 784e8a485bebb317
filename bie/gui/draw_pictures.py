"""Redraws the first screen's pictures: `python -m bie.gui.draw_pictures [EXAMPLE]...`."""

import sys

from PySide6.QtGui import QImage

import bie
from bie import catalog
from bie.core.display import Panel, Picture
from bie.graph.scheduler import Scheduler
from bie.gui import examples, opening
from bie.gui.thumbnails import drawn
from bie.results import panels

_SIDE = 144
_SHOWN = {"abel": "density", "hull_mask": "pixels", "pixel_tomography": "slice"}
"""Where the main node's first panel is not the most telling."""


def _panel(name: str) -> Panel:
    result = bie.run(name)
    scheduler = Scheduler(result.graph)
    shown = panels.of_node(scheduler, _SHOWN.get(name) or opening.main_node(result.graph) or "")
    to_scale = [own for own in shown if isinstance(own, Picture) or own.frame]
    return to_scale[0] if isinstance(to_scale[0], Picture) else to_scale[-1]


if __name__ == "__main__":
    examples.PICTURES.mkdir(exist_ok=True)
    for name in sys.argv[1:] or catalog.examples():
        picture = drawn(_panel(name), _SIDE).convertToFormat(QImage.Format.Format_Indexed8)
        picture.save(str(examples.PICTURES / f"{name}.png"))
