"""Starts the window."""

import sys
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QApplication

from bie.gui.window import Window


def launch(source: str | None) -> int:
    app = QApplication(["bie"])
    app.setApplicationName("BIE")
    app.setStyle("Fusion")
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    window = Window(Path(folder))
    try:
        if source is not None:
            window.session.open(source)
            if window.session.path:
                window.preferences.remember(window.session.path)
        sys.excepthook = window.survive
        window.show()
        return app.exec()
    finally:
        window.session.close()  # Qt aborts if a thread is still running at exit
