"""The whole window, drawn offscreen, and how long it keeps a user waiting."""

import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import tifffile
from scenes import scene

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from bie.gui.app import application
from bie.gui.faults import guard_overrides
from bie.gui.window import Window


@contextmanager
def opened():
    """A window at 1366 × 768, and a folder for its files."""
    _app = application()
    guard_overrides()
    with tempfile.TemporaryDirectory() as name:
        window = Window(Path(name))
        window.showNormal()
        window.resize(1366, 768)
        wait(lambda: True)
        try:
            yield window, Path(name)
        finally:
            window.autosave.close()
            window.session.close()
            window.deleteLater()
            wait(lambda: True)


def image_file(folder, size, seed=2000):
    if not (path := folder / f"{size}-{seed}.tif").exists():
        tifffile.imwrite(path, scene(seed, size, 0.1, 1.0).image)
    return path


def wait(is_done, signal=None):
    """Run the event loop until then, and until all is painted. Gives the longest stall.

    It looks every 10 ms and at each `signal`. To look more often would itself slow the worker.
    """
    ticks, loop, timer = [time.perf_counter()], QEventLoop(), QTimer(interval=10)

    def look():
        ticks.append(time.perf_counter())
        if is_done():
            loop.quit()

    sources = [timer.timeout, *filter(None, [signal])]
    for source in sources:
        source.connect(look)
    timer.start()
    if not is_done():
        loop.exec()
    for source in sources:
        source.disconnect(look)
    for _ in range(3):  # a scene's change takes this many turns to reach the screen
        QApplication.processEvents()
        ticks.append(time.perf_counter())
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return np.diff(ticks).max()


def settle(session):
    """Until the values are painted. Gives the longest stall."""

    def is_reported():
        report = session.report
        is_current = report.graph is session.graph and report.viewed == session.viewed
        has_values = len(report.states) == len(session.graph.nodes)
        return is_current and has_values and not (session.running or report.is_preview)

    return wait(is_reported, session.reported)


def seconds(session, deed, *arguments):
    """From a deed until its values are painted."""
    began = time.perf_counter()
    deed(*arguments)
    settle(session)
    return time.perf_counter() - began
