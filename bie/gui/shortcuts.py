"""A sheet of the canvas's gestures, and of every command that has a key."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from bie.gui.chrome import Command

_GESTURES = {
    "Wire": "Drag from a port to a port, or to a node",
    "Add a node that fits": "Let a wire go on empty space",
    "Put a node on a wire": "Drop it there",
    "Unwire": "Drag the wire off; or cut with Alt+Shift+drag",
    "Select several": "Drag a box around them, or Shift+click",
    "Zoom": "Wheel",
    "Pan": "Middle-drag, or Alt+drag",
    "Edit a frame or a note": "Double-click",
}


class Shortcuts(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Mouse and Keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        groups = {"Canvas": dict(_GESTURES)}
        for command in window.findChildren(Command):
            if command.place and not command.shortcut().isEmpty():
                keys = command.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                groups.setdefault(command.place.replace("/", ", "), {})[command.iconText()] = keys
        self.tree = QTreeWidget(headerHidden=True, columnCount=2)
        for title, rows in sorted(groups.items()):
            group = QTreeWidgetItem(self.tree, [title])
            for row in rows.items():
                QTreeWidgetItem(group, row)
        self.tree.expandAll()
        self.tree.resizeColumnToContents(0)
        QVBoxLayout(self).addWidget(self.tree)
        self.resize(640, 560)
