"""Colours, and how users' text is kept from being read as markup."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QLabel

BACKGROUND = "#1e2126"
PANEL = "#2a2e35"
TEXT = "#dde1e6"
DIM = "#97a0ab"
ACCENT = "#4d9de0"
OUTLINE = "#ff9f1c"
GOOD = "#7bd389"
WAITING = "#e6c35c"
ERROR = "#ff7b72"
MOODS = {"done": GOOD, "idle": DIM, "waiting": WAITING, "error": ERROR}


def apply(app: QApplication) -> None:
    app.setStyle("Fusion")
    palette = QPalette(QColor(PANEL), QColor(PANEL))
    role = QPalette.ColorRole
    for part in (role.WindowText, role.Text, role.ButtonText, role.ToolTipText):
        palette.setColor(part, QColor(TEXT))
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor("#69717b"))
    for part, colour in (
        (role.Base, BACKGROUND),
        (role.ToolTipBase, BACKGROUND),
        (role.Highlight, "#2f6ea5"),
        (role.Accent, ACCENT),
        (role.PlaceholderText, DIM),
    ):
        palette.setColor(part, QColor(colour))
    app.setPalette(palette)


def as_markup(text: str) -> str:
    """Text for a tooltip or a title, which Qt would otherwise read as HTML."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def plain_label(text: str = "", colour: str = TEXT) -> QLabel:
    label = QLabel(text, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    label.setStyleSheet(f"color: {colour}")
    return label
