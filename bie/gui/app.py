"""Starts the window."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QStandardPaths, QTimer
from PySide6.QtWidgets import QApplication

from bie.gui.faults import guard_overrides

_YOUNG_COLLECTIONS = 50


def application() -> QApplication:
    """Set up so that the worker's thread holds up the GUI's as little as it can."""
    # Garbage is collected by a timer: Qt's objects must not be destroyed on the worker's thread.
    gc.disable()
    # The GUI thread takes Python's lock anew at each call from Qt, and waits this long for it.
    sys.setswitchinterval(0.0002)
    app = QApplication(["bie"])
    app.setApplicationName("BIE")
    app.setStyle("Fusion")
    QTimer.singleShot(0, gc.freeze)  # all that start-up made: too much to walk without a stall
    collector = QTimer(app, interval=200)
    collector.timeout.connect(_collect)
    collector.start()
    return app


def _collect() -> None:
    if gc.get_count()[0] > 500:
        gc.collect(2 if gc.get_count()[2] >= _YOUNG_COLLECTIONS else 1)


def launch(source: str | None) -> int:
    app = application()
    from bie.gui.window import Window

    guard_overrides()
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    window = Window(Path(folder))
    try:
        if source is not None:
            window.session.open(source)
            if window.session.path:
                window.preferences.remember(window.session.path)
        sys.excepthook = window.survive
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # unsaved work has its draft
        window.show()
        return app.exec()
    finally:
        sys.excepthook = sys.__excepthook__
        window.session.close()  # Qt aborts if a thread is still running at exit
        window.deleteLater()  # and pyqtgraph crashes if Python's exit takes it apart
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
