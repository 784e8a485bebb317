import numpy as np
import PIL.Image
import pytest
import roifile
import tifffile
from PySide6.QtCore import QPointF

import bie
from bie import nodes as n
from bie.graph.scheduler import Scheduler
from bie.results import exports

MARKS = {255: (4, 3), 200: (15, 5), 120: (7, 11)}
"""The column and row of the one pixel at each level."""


@pytest.mark.parametrize("crop", [None, "2,1,17,12"])
def test_clicks_on_a_pictures_pixels_are_exported_as_those_pixels(hand, tmp_path, crop):
    pixels = np.zeros((14, 20), "u1")
    for level, (column, row) in MARKS.items():
        pixels[row, column] = level
    PIL.Image.fromarray(pixels).save(tmp_path / "a.png")
    user = hand(bie.build(n.LoadImage(tmp_path / "a.png", pixel_size=0.3, crop=crop)), "image")
    shot, view = user.board.viewport().grab().toImage(), user.board.views[0]
    screen = np.frombuffer(shot.constBits(), "u1").reshape(shot.height(), -1, 4).astype(int)
    frame = view.vb.sceneBoundingRect().toRect().adjusted(2, 2, -2, -2)
    screen = screen[frame.top() : frame.bottom(), frame.left() : frame.right(), :3]
    low, high = view.picture.levels
    places = []
    for level in MARKS:  # where the screen shows it, whatever the view believes
        shade = min(255 * (level - low) / (high - low), 255)
        row, column = np.median(np.nonzero((np.abs(screen - shade) < 3).all(axis=2)), axis=1)
        at = view.vb.mapSceneToView(QPointF(frame.left() + column + 0.5, frame.top() + row + 0.5))
        places.append((at.x(), at.y()))
    user.press("P")
    for place in [*places, places[0]]:
        user.click(place)
    for name in "a.csv", "a.roi", "a.tif":
        exports.export(Scheduler(user.graph), tmp_path / name)
    table, marks = np.genfromtxt(tmp_path / "a.csv", delimiter=",")[1:], sorted(MARKS.values())
    assert np.array(sorted(table[:, 3:].tolist())) == pytest.approx(np.array(marks), abs=0.05)
    corners = roifile.roiread(tmp_path / "a.roi").coordinates().tolist()
    assert np.array(sorted(corners)) == pytest.approx(np.add(marks, 0.5), abs=0.05)
    labels = tifffile.imread(tmp_path / "a.tif")
    assert labels.shape == pixels.shape and (labels[4, 5], labels[9, 5], labels[4, 14]) == (1, 0, 0)
