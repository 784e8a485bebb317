import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from bie.gui.window import Window

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
pg.setConfigOption("mouseRateLimit", 0)


class User:
    """Works a window by mouse and keyboard events."""

    def __init__(self, qtbot, source=None):
        self.qtbot, self.window = qtbot, Window()
        self.session, self.canvas = self.window.session, self.window.canvas
        self.session.open(source)
        self.window.resize(1500, 900)
        self.window.show()
        self.window.activateWindow()
        qtbot.waitUntil(self.window.isActiveWindow)
        self.settle()

    @property
    def graph(self):
        return self.session.graph

    @property
    def message(self):
        return self.window.message.text()

    def wait(self, condition):
        self.qtbot.waitUntil(condition, timeout=120_000)

    def settle(self):
        session = self.session
        viewed = session.viewed if session.viewed in self.graph.nodes else None
        self.wait(lambda: not session.running and session.report.graph is self.graph)
        self.wait(
            lambda: session.report.viewed == viewed or session.report.viewed == session.viewed
        )
        QApplication.processEvents()

    def add(self, type_id, x, y):
        tree, viewport = self.window.nodes.tree, self.canvas.viewport()
        # QDrag needs a window system, so the drop is made from what the palette would drag.
        dragged = tree.mimeData([self.window.nodes.items[type_id]])
        for kind, point in (QDragEnterEvent, QPointF(x, y).toPoint()), (QDropEvent, QPointF(x, y)):
            QApplication.sendEvent(
                viewport, kind(point, Qt.DropAction.CopyAction, dragged, LEFT, PLAIN)
            )
        self.settle()

    def place(self, name):
        """Where "node" (its title), "node.port" or "node.out" is."""
        node, _, port = name.partition(".")
        box = self.canvas.boxes[node]
        item = {"": box.text_item, "out": box.result, "vary": box.vary, **box.left}[port]
        return self.canvas.mapFromScene(item.sceneBoundingRect().center())

    def drag(self, widget, start, end, midway=lambda: None, keys=PLAIN):
        QTest.mouseMove(widget, start)
        QTest.mousePress(widget, LEFT, keys, start)
        for point in ((start + end) / 2, end):
            QTest.mouseMove(widget, point)
        midway()
        QTest.mouseRelease(widget, LEFT, keys, end)
        self.settle()

    def wire(self, start, end):
        self.drag(self.canvas.viewport(), self.place(start), self.place(end))

    def select(self, name):
        QTest.mouseClick(self.canvas.viewport(), LEFT, PLAIN, self.place(name))
        self.settle()

    def type(self, setting, text, enter=True):
        inspector = self.window.inspector
        edit = inspector.name if setting == "name" else inspector.rows[setting].editor
        edit.setFocus()
        edit.selectAll()
        QTest.keyClicks(edit, str(text))
        if enter:
            QTest.keyClick(edit, Qt.Key.Key_Return)
            self.settle()

    def handle(self, point):
        return self.window.viewer.board.place_of(point)

    def press(self, keys, answer=None, settle=True):
        """Press a shortcut. `answer` is a file name or a button for the dialog that it opens."""
        if answer is not None:
            QTimer.singleShot(0, lambda: _reply(answer))
        QTest.keySequence(QApplication.focusWidget() or self.window, keys)
        if self.window.isVisible():
            self.window.activateWindow()
            self.wait(self.window.isActiveWindow)
            if settle:
                self.settle()


def _reply(answer):
    dialog = QApplication.activeModalWidget()
    if isinstance(dialog, QMessageBox):
        dialog.button(answer).click()
    else:
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(answer))
        dialog.accept()


@pytest.fixture
def start(qtbot):
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    users = []

    def start(source=None):
        users.append(User(qtbot, source))
        return users[-1]

    yield start
    for user in users:
        user.session.close()
        user.window.hide()
        user.window.deleteLater()
