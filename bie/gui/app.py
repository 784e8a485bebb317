"""Starts the window."""

import sys
import traceback
from types import TracebackType

from PySide6.QtWidgets import QApplication

from bie.gui import theme
from bie.gui.window import Window


def launch(source: str | None) -> int:
    app = QApplication(["bie"])
    app.setApplicationName("BIE")
    app.setStyle("Fusion")
    theme.apply("Dark")
    window = Window()

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        traceback.print_exception(error)
        window.say(
            f"Something went wrong, but your graph is intact. {kind.__name__}: {error}", True
        )

    try:
        window.session.open(source)
        sys.excepthook = report
        window.show()
        return app.exec()
    finally:
        window.session.close()  # Qt aborts if a thread is still running at exit
