"""A user who does anything, in any order, and never waits for the worker."""

import random
from collections import Counter

from helpers import text
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from bie import catalog

KEYS = "Ctrl+Z", "Ctrl+Shift+Z", "Del", "Ctrl+C", "Ctrl+X", "Ctrl+V", "Ctrl+D", "Ctrl+B", "Ctrl+L"


class Monkey:
    def __init__(self, user, seed):
        self.user, self.random, self.whole = user, random.Random(seed), user.graph

    def anywhere(self):
        size = self.user.viewport.size()
        return QPoint(self.random.randrange(size.width()), self.random.randrange(size.height()))

    def node(self):
        names = list(self.user.graph.nodes)
        return self.user.place(self.random.choice(names)) if names else self.anywhere()

    def port(self, side):
        ports = [port for box in self.user.canvas.boxes.values() for port in getattr(box, side)]
        if not ports:
            return self.anywhere()
        return self.user.canvas.mapFromScene(self.random.choice(ports).sceneBoundingRect().center())

    def add(self):
        self.user.add(self.random.choice(list(catalog.node_types())), self.anywhere())

    def select(self):
        keys = self.random.choice(
            [Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier]
        )
        self.user.click(self.user.viewport, self.node(), keys)

    def move(self):
        self.user.drag(self.node(), self.anywhere())

    def sweep(self):
        self.user.drag(self.anywhere(), self.anywhere())

    def wire(self):
        self.user.drag(self.port("outputs"), self.random.choice([self.port("inputs"), self.node()]))

    def loose_wire(self):
        self.user.drag(self.port(self.random.choice(["inputs", "outputs"])), self.anywhere())

    def undo_in_a_drag(self):
        start = self.random.choice([self.node(), self.port("inputs")])
        self.user.drag(start, self.anywhere(), self.user.session.undo)

    def key(self):
        self.user.press(self.random.choice(KEYS))

    def undo(self):
        self.user.press("Ctrl+Z")

    def label(self):
        self.user.press(self.random.choice(["Ctrl+J", "Ctrl+Shift+J"]))
        self.user.write("<i>a")

    def type(self):
        self.select()
        if self.user.session.selected:
            rows = self.user.inspector.rows.items()
            keys = [
                k for k, row in rows if isinstance(row.editor, QLineEdit) and row.editor.isEnabled()
            ]
            self.user.type(
                self.random.choice(["name", *keys]), self.random.choice(["2", "-1", "x", "0.5"])
            )

    def tie(self):
        self.select()
        if rows := [row for row in self.user.inspector.rows.values() if hasattr(row, "bound")]:
            row = self.random.choice(rows)
            self.random.choice([row.vary, row.bound, row.reset]).click()
            self.user.settle()

    def run(self):
        self.user.press(self.random.choice(["F10", "Ctrl+."]))

    def save_and_reopen(self):
        user = self.user
        user.press("Ctrl+.")
        user.wait(lambda: not user.session.running)
        user.press("Ctrl+S")
        saved = text(user.graph)
        user.window.files.open(user.session.path)
        user.settle()
        assert text(user.graph) == saved
        if self.random.random() < 0.6:  # else the graph would soon be past fitting, for good
            user.session.edit("Start again", lambda _: self.whole)
            user.press("Ctrl+0")
            user.press("F10")

    def finish(self):
        """Leave no list open and no wire in the hand."""
        if QApplication.activePopupWidget():
            self.user.press(self.random.choice(["Return", "Esc"]))
            if QApplication.activePopupWidget():
                self.user.press("Esc")
        self.user.activate()
        self.user.canvas.setFocus()
        self.user.press("Esc")


WEIGHTS = {
    "add": 4, "select": 8, "move": 6, "sweep": 2, "wire": 10, "loose_wire": 4, "undo_in_a_drag": 2,
    "key": 16, "undo": 8, "label": 1, "type": 4, "tie": 3, "run": 3, "save_and_reopen": 1,
}  # fmt: skip


def test_a_thousand_random_actions(user, capsys):
    user.is_patient = False
    monkey, edits = Monkey(user, 8), Counter()
    fits = []
    user.session.worker.solved.connect(lambda *_: fits.append(True))
    for action in monkey.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=1000):
        before = user.graph
        getattr(monkey, action)()
        monkey.finish()
        user.assert_mirrored()
        user.graph.checked()
        edits[action] += user.graph is not before
    assert all(edits[action] for action in WEIGHTS.keys() - {"select", "sweep", "run"}), edits
    assert fits
    assert "Traceback" not in capsys.readouterr().err  # the worker prints its faults
