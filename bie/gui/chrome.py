"""How a widget gets menu entries and dialogs, without knowing the window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from bie.gui import icons, theme


class Command(QAction):
    """An action that the window lists under `place`: "View", "File/Export", or "" for nowhere."""

    def __init__(self, owner: QWidget, place: str, text: str, drawing: str) -> None:
        super().__init__(text, owner)
        self.place, self._drawing = place, drawing
        if drawing:
            theme.on_change(self._redraw)
            self._redraw()

    def _redraw(self) -> None:
        self.setIcon(icons.icon(self._drawing))


def action(
    owner: QWidget,
    place: str,
    text: str,
    do: Callable[[], object],
    *keys: QKeySequence.StandardKey | str,
    icon: str = "",
    local: bool = False,
    checkable: bool = False,
) -> Command:
    """The keys of a `local` action work only while its owner has the focus."""

    def triggered() -> None:
        finish_typing()
        do()

    command = Command(owner, place, text, icon)
    command.setCheckable(checkable)
    command.setShortcuts([QKeySequence(key) for key in keys])
    if keys:
        shortcut = command.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        command.setToolTip(f"{command.iconText()} ({shortcut})")
    if local:
        command.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    command.triggered.connect(triggered)
    owner.addAction(command)
    return command


def finish_typing() -> None:
    """A value that is half typed counts, as it would had the user pressed Enter."""
    if isinstance(focused := QApplication.focusWidget(), QLineEdit | QPlainTextEdit):
        focused.clearFocus()


def pop_up(popup: QWidget, corner: QPoint) -> None:
    """Show it there, or as near as the screen allows."""
    room = (QApplication.screenAt(corner) or popup.screen()).availableGeometry()
    x, y = room.right() - popup.width(), room.bottom() - popup.height()
    popup.move(min(corner.x(), x), min(corner.y(), y))
    popup.show()
    popup.setFocus()  # or the shortcuts of what lies under it would take its keys


def ask(parent: QWidget, text: str, buttons: QMessageBox.StandardButton) -> int:
    is_news = buttons == QMessageBox.StandardButton.Ok
    icon = QMessageBox.Icon.Warning if is_news else QMessageBox.Icon.Question
    box = QMessageBox(icon, "BIE", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = box.exec()
    box.deleteLater()
    return answer


def open_name(parent: QWidget, title: str, patterns: str, folder: Path) -> Path | None:
    # The lists of suffixes are too long to show.
    short = QFileDialog.Option.HideNameFilterDetails
    name = QFileDialog.getOpenFileName(parent, title, str(folder), patterns, options=short)[0]
    return Path(name).resolve() if name else None


def save_name(parent: QWidget, title: str, patterns: str, suggested: str = "") -> Path | None:
    """Ask where to write. A name with no suffix gets that of the chosen kind of file."""
    dialog = QFileDialog(parent, title, suggested, patterns)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def follow(kind: str) -> None:
        dialog.setDefaultSuffix(kind.partition("*.")[2].split()[0].rstrip(")"))

    follow(patterns.partition(";;")[0])
    dialog.filterSelected.connect(follow)
    accepted = dialog.exec()
    dialog.deleteLater()
    return Path(dialog.selectedFiles()[0]) if accepted else None
