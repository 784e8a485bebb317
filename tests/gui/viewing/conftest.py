"""Works the viewer, the convergence plot and the results by mouse and keyboard events."""

import gc

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QHBoxLayout, QWidget

import bie
from bie.gui.session import Session
from bie.gui.views import Convergence, Results, Viewer

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Hand:
    """Places are in the coordinates of a panel, which is the first unless `on` says otherwise."""

    def __init__(self, qtbot, folder, source, viewed=None):
        self.qtbot, self.session, self.window, self.said = qtbot, Session(), QWidget(), []
        panes = [kind(self.session) for kind in (Viewer, Convergence, Results)]
        self.viewer, self.convergence, self.results = panes
        self.board, self.editor = self.viewer.board, self.viewer.bench.editor
        layout = QHBoxLayout(self.window)
        for pane in panes:
            layout.addWidget(pane, 4 if pane is self.viewer else 1)
        self.session.said.connect(lambda text, _: text and self.said.append(text))
        if not isinstance(source, str):
            bie.save(folder / "graph.bie", source)
            source = folder / "graph.bie"
        self.session.open(source)
        self.window.resize(2400, 560)
        self.window.show()
        self.window.activateWindow()
        qtbot.waitUntil(self.window.isActiveWindow)
        self.board.setFocus()
        self.view(viewed or self.session.viewed)

    def close(self):
        self.session.close()
        self.window.hide()
        self.window.deleteLater()

    @property
    def graph(self):
        return self.session.graph

    @property
    def sight(self):
        return self.session.report.sight

    @property
    def points(self):
        """Those of the active figure, as the graph has them."""
        return self.sight.figures[self.editor.active.name].points

    @property
    def chosen(self):
        return np.flatnonzero(self.editor.chosen).tolist()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def settle(self):
        def is_settled():
            session, report = self.session, self.session.report
            viewed = session.viewed if session.viewed in self.graph.nodes else None
            is_shown = report.graph is self.graph and report.viewed == viewed
            return is_shown and not (session.running or report.is_preview)

        self.wait(is_settled)
        QApplication.processEvents()

    def view(self, name):
        self.session.select(name)
        self.settle()

    def run(self):
        viewed = self.session.viewed
        self.session.run()
        self.settle()
        self.view(viewed)

    def send(self, kind, point, keys=PLAIN, on=0, held=LEFT):
        place = self.board.views[on].vb.mapViewToScene(QPointF(*point))
        button = Qt.MouseButton.NoButton if kind == "Move" else LEFT
        name = "MouseMove" if kind == "Move" else f"MouseButton{kind}"
        event = QMouseEvent(QEvent.Type[name], place, place, button, held, keys)
        QApplication.sendEvent(self.board.viewport(), event)

    def hover(self, point, on=0):
        self.send("Move", point, on=on, held=Qt.MouseButton.NoButton)

    def drag(self, *path, keys=PLAIN, on=0, midway=lambda: None):
        self.send("Press", path[0], keys, on)
        for point in path[1:]:
            self.send("Move", point, keys, on)
        midway()
        self.send("Release", path[-1], keys, on, Qt.MouseButton.NoButton)
        self.settle()

    def click(self, point, keys=PLAIN):
        self.drag(point, keys=keys)

    def double_click(self, point):
        self.click(point)
        self.send("DblClick", point)
        self.send("Release", point, held=Qt.MouseButton.NoButton)
        self.settle()

    def press(self, *shortcuts):
        for keys in shortcuts:
            QTest.keySequence(QApplication.focusWidget(), keys)
        self.settle()

    def choose(self, box, text):
        box.setFocus()
        QTest.keyClick(box, Qt.Key.Key_Home)
        for _ in range(box.findText(text)):
            QTest.keyClick(box, Qt.Key.Key_Down)
        assert box.currentText() == text
        self.board.setFocus()


@pytest.fixture
def hand(qtbot, tmp_path):
    made = []
    gc.disable()  # as the window does: Qt's objects must not be collected on the worker's thread
    yield lambda *source: made.append(Hand(qtbot, tmp_path, *source)) or made[-1]
    for own in made:
        own.close()
    made.clear()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
