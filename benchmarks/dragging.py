"""Frames a second while a control point is dragged over a `segment` graph, in the whole window.

Mouse events go to the viewer 125 times a second, as a common mouse sends them. A frame counts when
a new prediction, computed at full size, has been painted with its residual. The second figure sends
each move only after the last frame was painted, so it is one over the delay that the hand feels.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
from scenes import scene

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from bie.gui.app import application
from bie.gui.views import Viewer
from bie.gui.window import Window

SECONDS = 3
LEFT = Qt.MouseButton.LeftButton


class Frames(QEventLoop):
    """Counts the predictions that reach the screen."""

    painted = Signal()

    def __init__(self, viewer):
        super().__init__()
        self.count, self._viewer, self._last = 0, viewer, None
        viewer.board.viewport().installEventFilter(self)

    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint and self._viewer.board.pictures:
            image = self._viewer.board.pictures[1].picture.image
            if image is not self._last:
                self.count, self._last = self.count + 1, image
                QTimer.singleShot(0, self, self.painted.emit)
        return False


def rate(viewer, frames, is_in_turn):
    board = viewer.board
    start = QPointF(board.place_of(viewer.bench.editor.active.seen[0]))

    def send(kind, place):
        button = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseMove else LEFT
        event = QMouseEvent(kind, place, place, button, LEFT, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(board.viewport(), event)

    def move():
        angle = 3 * time.perf_counter()
        send(QEvent.Type.MouseMove, start + 12 * QPointF(np.cos(angle), np.sin(angle)))

    mouse = QTimer(interval=8, timerType=Qt.TimerType.PreciseTimer)
    pace = frames.painted if is_in_turn else mouse.timeout
    pace.connect(move)
    send(QEvent.Type.MouseButtonPress, start)
    began, frames.count = time.perf_counter(), 0
    mouse.start()
    move()
    QTimer.singleShot(1000 * SECONDS, frames.quit)
    frames.exec()
    measured = frames.count / (time.perf_counter() - began)
    pace.disconnect(move)
    viewer.bench.cancel()
    send(QEvent.Type.MouseButtonRelease, start)
    settle(viewer.session, lambda: not viewer.session.report.is_preview)
    return measured


def settle(session, is_done):
    loop = QEventLoop()
    session.reported.connect(loop.quit)
    while not is_done():
        loop.exec()
    session.reported.disconnect(loop.quit)
    QApplication.processEvents()


def main(folder):
    _app, window = application(), Window(folder)
    window.showNormal()
    window.resize(1366, 768)
    session = window.session
    print("| Image | Frames a second | One at a time |\n|---|---|---|")
    for size in map(int, sys.argv[1:] or (128, 512, 2048)):
        tifffile.imwrite(image := folder / f"{size}.tif", scene(2000, size, 0.1, 1.0).image)
        session.open(image)
        settle(session, lambda: session.report.sight.figures)
        viewer = window.findChild(Viewer)
        frames = Frames(viewer)
        rates = [rate(viewer, frames, is_in_turn) for is_in_turn in (False, True)]
        viewer.board.viewport().removeEventFilter(frames)
        print(f"| {size}² |", " | ".join(f"{own:.0f}" for own in rates), "|", flush=True)
    window.autosave.close()
    session.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
