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


def wait(is_done):
    """Run the event loop until then. Gives the longest stall."""
    ticks, loop, timer = [time.perf_counter()], QEventLoop(), QTimer(interval=2)
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), is_done() and loop.quit()))
    timer.start()
    loop.exec()
    timer.stop()
    timer.timeout.disconnect()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return np.diff(ticks).max()


def settle(session):
    """Until the values are painted. Gives the longest stall."""

    def is_reported():
        report = session.report
        is_current = report.graph is session.graph and report.viewed == session.viewed
        has_values = len(report.states) == len(session.graph.nodes)
        return is_current and has_values and not (session.running or report.is_preview)

    return max(wait(is_reported), wait(lambda: True))


def seconds(session, deed, *arguments):
    """From a deed until its values are painted."""
    began = time.perf_counter()
    deed(*arguments)
    settle(session)
    return time.perf_counter() - began
