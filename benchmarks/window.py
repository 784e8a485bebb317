"""The window, drawn offscreen: starting, opening, fitting and dragging.

In a drag, mouse events go to the viewer 125 times a second, as a common mouse sends them. A frame
counts when a new prediction, computed at full size, has been painted with its residual.
"""

import os
import subprocess
import sys
import time

import numpy as np
from timing import Row
from windowed import image_file, opened, seconds, settle, wait

# isort: split
from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

import bie
from bie import catalog, templates
from bie.gui.views import Viewer

DRAG_SECONDS = 3
LEFT = Qt.MouseButton.LeftButton

# The real command, which prints a line once its window is painted and idle, and another, the
# longest stall, once its graph's values are painted.
_START = """
import os, sys, time
from bie import cli

def watch():
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    (window,) = (own for own in QApplication.topLevelWidgets() if hasattr(own, "autosave"))
    ticks, shown, timer = [], [], QTimer(window, interval=5)
    def tick():
        if not ticks:
            window.repaint()
            print(flush=True)
        ticks.append(time.perf_counter())
        shown.append(len(window.session.report.states) == len(window.session.graph.nodes))
        if sum(shown) > 2:
            print(max(b - a for a, b in zip(ticks, ticks[1:])), flush=True)
            os._exit(0)
    timer.timeout.connect(tick)
    timer.start()

# The command sets this just before it shows the window. Importing Qt sooner would slow it.
import signal
signal.signal = lambda *_, then=signal.signal: (then(*_), "PySide6" in sys.modules and watch())[0]
cli.main(sys.argv[1:])
"""


def start_up(*arguments, repeats=3, **environment):
    """Seconds until it is usable and until it has values, and the longest stall between."""
    found = []
    for _ in range(repeats):
        began, command = time.perf_counter(), [sys.executable, "-c", _START, *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as own:
            own.stdout.readline()
            usable = time.perf_counter() - began
            stall = float(own.stdout.readline())
            found.append((usable, time.perf_counter() - began, stall))
    return np.median(found, axis=0)


def starting(window, folder):
    home = {"XDG_DATA_HOME": str(folder)}
    yield Row("`bie`: usable", start_up(**home)[0], most=2)
    compiling = {"repeats": 1, "NUMBA_CACHE_DIR": str(folder / "kernels")}
    for work, options in ("`bie segment`", {}), ("The same, compiling", compiling):
        usable, valued, stall = start_up("segment", **home, **options)
        yield Row(f"{work}: usable", usable, most=2)
        yield Row(f"{work}: first values", valued)
        yield Row(f"{work}: longest stall", stall, most=0.1)


def opening(window, folder):
    session = window.session
    for name in templates.templates():
        yield Row(f"Open `{name}`", seconds(session, session.open, catalog.examples()[name]))
    times = {}
    for size in 128, 1296, 4096:
        times[size] = seconds(session, session.open, image_file(folder, size))
        yield Row(f"Open an image of {size}² in `segment`", times[size])
    yield Row("Ten times the pixels: time to open", times[4096] / times[1296], "×", most=12)


def fitting(window, folder):
    """Each fit is of an image that has only been opened, as it is in Python."""
    session = window.session
    seconds(session, session.open, image_file(folder, 128))
    seconds(session, session.run)  # loads the kernels
    for size, repeats in (128, 3), (512, 3), (2048, 1):
        found = []
        for seed in range(2001, 2001 + repeats):
            image, began = image_file(folder, size, seed), time.perf_counter()
            bie.run("segment", {"data.file": image})
            alone = time.perf_counter() - began
            began = time.perf_counter()
            session.open(image)
            session.run()
            stall = settle(session)
            found.append((time.perf_counter() - began, alone, stall))
        taken, alone, _ = np.mean(found, axis=0)
        yield Row(f"Open and fit {size}², with error bars", taken, "s", "Python", alone)
        yield Row("Its longest stall", max(stall for _, _, stall in found), most=0.1)
        yield Row("Its slowest answer to Stop", stopping(session, image, taken), most=0.5)


def stopping(session, image, taken):
    answers = []
    for share in 0.1, 0.3, 0.5, 0.7:
        seconds(session, session.open, image)
        session.run()
        moment = time.perf_counter() + share * taken
        wait(lambda moment=moment: time.perf_counter() > moment)
        began = time.perf_counter()
        session.stop()
        wait(lambda: not session.running, session.changed)
        answers.append(time.perf_counter() - began)
        settle(session)
    return max(answers)


class Frames(QEventLoop):
    """Counts the predictions that reach the screen."""

    def __init__(self, board):
        super().__init__()
        self.count, self._board, self._last = 0, board, None

    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint:
            image = self._board.pictures[1].picture.image
            self.count, self._last = self.count + (image is not self._last), image
        return False


def frame_rate(viewer):
    board, frames = viewer.board, Frames(viewer.board)
    start = QPointF(board.place_of(viewer.bench.editor.active.seen[0]))

    def send(kind, place):
        button = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseMove else LEFT
        event = QMouseEvent(kind, place, place, button, LEFT, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(board.viewport(), event)

    def move():
        angle = 3 * time.perf_counter()
        send(QEvent.Type.MouseMove, start + 12 * QPointF(np.cos(angle), np.sin(angle)))

    mouse = QTimer(interval=8, timerType=Qt.TimerType.PreciseTimer)
    mouse.timeout.connect(move)
    send(QEvent.Type.MouseButtonPress, start)
    board.viewport().installEventFilter(frames)
    began = time.perf_counter()
    mouse.start()
    QTimer.singleShot(1000 * DRAG_SECONDS, frames.quit)
    frames.exec()
    rate = frames.count / (time.perf_counter() - began)
    mouse.stop()
    board.viewport().removeEventFilter(frames)
    viewer.bench.cancel()
    send(QEvent.Type.MouseButtonRelease, start)
    settle(viewer.session)
    return rate


def dragging(window, folder):
    for size, least in (512, 60), (2048, 20):
        seconds(window.session, window.session.open, image_file(folder, size))
        rate = frame_rate(window.findChild(Viewer))
        yield Row(f"Drag a point over {size}²", rate, "frames/s", least=least)


def rows():
    with opened() as (window, folder):
        for part in starting, opening, fitting, dragging:
            yield from part(window, folder)
