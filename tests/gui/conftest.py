import pyqtgraph as pg
import pytest
from helpers import figure_one
from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QListView, QMessageBox

import bie
from bie import nodes as n
from bie.gui import recovery, run
from bie.gui.faults import guard_overrides
from bie.gui.window import Window

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
pg.setConfigOption("mouseRateLimit", 0)
guard_overrides()


class User:
    """Works a window by mouse and keyboard events."""

    def __init__(self, qtbot, folder, source):
        self.qtbot, self.window = qtbot, Window(folder)
        self.session, self.workspace = self.window.session, self.window.workspace
        self.canvas, self.inspector = self.workspace.canvas, self.workspace.inspector
        self.viewport, self.is_patient = self.canvas.viewport(), True
        self._watchdog, self._open = QTimer(self.window, interval=5000), None
        self._watchdog.timeout.connect(self._refuse_to_hang)
        self._watchdog.start()
        self.window.showNormal()
        self.window.resize(1800, 1100)
        if source is not None:
            self.session.open(source or None)
        self.activate()
        self.settle()

    def _refuse_to_hang(self):
        was, self._open = (
            self._open,
            QApplication.activePopupWidget() or QApplication.activeModalWidget(),
        )
        if was is not None and was is self._open:
            was.close()
            raise AssertionError(f"Nothing answered {was}")

    def activate(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    @property
    def graph(self):
        return self.session.graph

    @property
    def message(self):
        return self.window.menus.message.text()

    def wait(self, condition):
        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def settle(self):
        """Until the worker has answered all that it was asked."""
        session = self.session
        QApplication.processEvents()
        if self.is_patient:
            self.wait(lambda: not session.running)
            answers = []
            session.worker.call(lambda _: None, answers.append, answers.append)
            self.wait(lambda: answers and session.report.graph is self.graph)
        QApplication.processEvents()

    def drop(self, widget, dragged, place):
        for kind, point in (QDragEnterEvent, place), (QDropEvent, place.toPointF()):
            QApplication.sendEvent(
                widget, kind(point, Qt.DropAction.CopyAction, dragged, LEFT, PLAIN)
            )
        self.settle()

    def add(self, type_id, place):
        # QDrag needs a window system, so the drop is made from what the palette would drag.
        palette = self.workspace.nodes
        self.drop(self.viewport, palette.tree.mimeData([palette.items[type_id]]), place)

    def drop_file(self, path, *answers, on=None):
        dragged = QMimeData()
        dragged.setUrls([QUrl.fromLocalFile(path)])
        waiting = self.answer(*answers)
        self.drop(self.viewport if on else self.window, dragged, on or QPoint(9, 9))
        self.wait(lambda: not waiting)
        self.activate()
        self.settle()

    def place(self, name):
        """Where "node" (its title), "node.port" or "node.out" is."""
        node, _, port = name.partition(".")
        box = self.canvas.boxes[node]
        if not port:
            return self.canvas.mapFromScene(box.mapToScene(64, 16))
        item = {"out": box.result, "vary": box.vary, **box.left}[port]
        return self.canvas.mapFromScene(item.sceneBoundingRect().center())

    def on_wire(self, target):
        node, _, port = target.partition(".")
        cable = self.canvas.boxes[node].left[port].connected_pipes[0]
        return self.canvas.mapFromScene(cable.path().pointAtPercent(0.5))

    def drag(self, start, end, midway=lambda: None, keys=PLAIN, widget=None, button=LEFT):
        widget = widget or self.viewport
        QTest.mouseMove(widget, start)
        QTest.mousePress(widget, button, keys, start)
        for point in ((start + end) / 2, end):
            QTest.mouseMove(widget, point)
        midway()
        QTest.mouseRelease(widget, button, keys, end)
        self.settle()

    def wire(self, start, end):
        self.drag(self.place(start), self.place(end))

    def click(self, widget, place=None, keys=PLAIN):
        QTest.mouseClick(widget, LEFT, keys, place or widget.rect().center())
        self.settle()

    def select(self, name, *others):
        self.click(self.viewport, self.place(name))
        for other in others:
            self.click(self.viewport, self.place(other), Qt.KeyboardModifier.ShiftModifier)

    def write(self, text, edit=None):
        """Type, and press Enter."""
        edit = edit or QApplication.focusWidget()
        QTest.keyClicks(edit, str(text))
        QTest.keyClick(edit, Qt.Key.Key_Return)
        self.settle()

    def type(self, setting, text, enter=True):
        edit = self.inspector.name if setting == "name" else self.inspector.rows[setting].editor
        edit.setFocus()
        edit.selectAll()
        (self.write if enter else lambda own, _: QTest.keyClicks(edit, own))(str(text), edit)

    def answer(self, *answers):
        """Answer the next dialogs or menus: with a button, a file name, or a function of one."""
        waiting, timer = list(answers), QTimer(self.window, interval=0)

        def reply():
            dialog = QApplication.activePopupWidget() or QApplication.activeModalWidget()
            if not waiting:
                timer.stop()
            elif dialog and callable(answer := waiting.pop(0)):
                answer(dialog)
            elif isinstance(dialog, QMessageBox):
                dialog.button(answer).click()
            elif isinstance(dialog, QFileDialog):
                dialog.findChild(QListView, "listView").clearSelection()
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(answer))
                dialog.accept()

        timer.timeout.connect(reply)
        timer.start()
        return waiting

    def press(self, keys, *answers, settle=True):
        """Press a shortcut, and answer the dialogs that it opens."""
        self._do(
            lambda: QTest.keySequence(QApplication.focusWidget() or self.window, keys),
            answers,
            settle,
        )

    def choose(self, place, text, *answers):
        """Take an entry of a menu."""
        (action,) = (own for own in self.window.menus[place].actions() if text in own.iconText())
        self._do(action.trigger, answers, True)

    def _do(self, deed, answers, settle):
        waiting = self.answer(*answers) if answers else []
        deed()
        assert not waiting
        if self.window.isVisible():
            if answers:
                self.activate()
            if settle:
                self.settle()

    def assert_mirrored(self):
        """The canvas shows the document, and nothing else."""
        graph, canvas = self.graph, self.canvas
        boxes = {
            name: (box.kind, tuple(box.xy_pos), box.is_bypassed)
            for name, box in canvas.boxes.items()
        }
        assert boxes == {k: (e.kind, e.position, e.bypassed) for k, e in graph.nodes.items()}
        ends = [(own.output_port, own.input_port) for own in canvas.all_pipes()]
        drawn = [(a.node.id, a.name, b.node.id, b.name) for a, b in ends]
        wires = [(source, "", target, port) for source, target, port in graph.wires()]
        wires += [
            (k, "vary" * bool(canvas.boxes[k].vary), *r)
            for k, e in graph.nodes.items()
            for r in e.vary
        ]
        assert sorted(drawn) == sorted(wires)
        assert tuple(box.label for box in canvas.labels) == graph.labels
        assert len(canvas.all_nodes()) == len(graph.nodes) + len(graph.labels)


@pytest.fixture(autouse=True)
def draw_even_quick_runs(monkeypatch):
    monkeypatch.setattr(run, "FRAME_SECONDS", 0)


@pytest.fixture
def start(qtbot, tmp_path_factory, monkeypatch):
    """Opens a window on a file or an example, on "" for an empty canvas, or on the first screen."""
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    monkeypatch.setattr(recovery, "DELAY_IN_A_RUN_MS", 300)
    monkeypatch.setattr(recovery, "DELAY_MS", 300)
    users, folder = [], tmp_path_factory.mktemp("preferences")

    def start(source=None):
        users.append(User(qtbot, folder, source))
        return users[-1]

    start.folder = folder
    yield start
    for user in users:
        user.window.autosave.close()
        user.session.close()
        user.window.hide()
        user.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(start, disc_file):
    bie.save(path := disc_file.with_name("graph.bie"), figure_one(n.LoadImage(disc_file)))
    return start(path)
