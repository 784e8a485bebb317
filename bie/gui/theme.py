"""The light and dark colours, and how users' text is kept from being read as markup."""

import html
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPalette
from PySide6.QtWidgets import QApplication, QLabel, QWidget

Role = QPalette.ColorRole
Tone = Literal["text", "dim", "good", "waiting", "error"]


@dataclass(frozen=True)
class Colours:
    is_dark: bool
    background: str
    panel: str
    line: str
    text: str
    dim: str
    accent: str
    outline: str
    good: str
    waiting: str
    error: str


THEMES = {
    "Dark": Colours(
        is_dark=True,
        background="#1e2126",
        panel="#2a2e35",
        line="#505864",
        text="#dde1e6",
        dim="#97a0ab",
        accent="#4d9de0",
        outline="#ff9f1c",
        good="#7bd389",
        waiting="#e6c35c",
        error="#ff7b72",
    ),
    "Light": Colours(
        is_dark=False,
        background="#ffffff",
        panel="#eef0f3",
        line="#b4bbc5",
        text="#1f2328",
        dim="#5d6672",
        accent="#1f6fc0",
        outline="#f07c00",
        good="#1a7f37",
        waiting="#8a6100",
        error="#c62828",
    ),
}
# Tones live in roles of the palette that nothing else here uses, so labels follow a change.
_TONES: dict[Tone, Role] = {
    "text": Role.WindowText,
    "dim": Role.PlaceholderText,
    "good": Role.LinkVisited,
    "waiting": Role.Link,
    "error": Role.BrightText,
}


class _Current(QObject):
    changed = Signal()
    colours = THEMES["Dark"]


_current = _Current()


def colours() -> Colours:
    return _current.colours


def on_change(restyle: Callable[[], object]) -> None:
    """`restyle` must be a method of a QObject, so that it is forgotten with that object."""
    _current.changed.connect(restyle)


def apply(name: str) -> None:
    """With no such theme, the one that matches the desktop."""
    is_light = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
    _current.colours = own = THEMES.get(name, THEMES["Light" if is_light else "Dark"])
    palette = QPalette(QColor(own.panel), QColor(own.panel))
    for part in (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText):
        palette.setColor(part, QColor(own.text))
        palette.setColor(QPalette.ColorGroup.Disabled, part, mixed(own.dim, own.panel, 0.4))
    for part, colour in (
        (Role.Base, own.background),
        (Role.AlternateBase, own.panel),
        (Role.ToolTipBase, own.background),
        (Role.Highlight, "#2f6ea5"),
        (Role.HighlightedText, "#ffffff"),
        (Role.Accent, own.accent),
        *((role, getattr(own, tone)) for tone, role in _TONES.items()),
    ):
        palette.setColor(part, QColor(colour))
    QApplication.setPalette(palette)
    for widget in QApplication.allWidgets():
        if sheet := widget.styleSheet():  # which froze its palette
            widget.setStyleSheet(sheet)
    _current.changed.emit()


def mixed(colour: str | QColor, other: str | QColor, share: float) -> QColor:
    """`colour` with a share of `other`."""
    a, b = QColor(colour), QColor(other)
    parts = (a.red(), b.red()), (a.green(), b.green()), (a.blue(), b.blue())
    red, green, blue = (round(own + share * (added - own)) for own, added in parts)
    return QColor(red, green, blue)


def as_markup(text: str) -> str:
    """Text for a tooltip or a title, which Qt would otherwise read as HTML."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def set_type(painter: QPainter, pixels: int, colour: str | QColor, bold: bool = False) -> None:
    font = painter.font()
    font.setPixelSize(pixels)
    font.setBold(bold)
    painter.setFont(font)
    painter.setPen(QColor(colour))


def set_tone(label: QWidget, tone: Tone) -> None:
    label.setForegroundRole(_TONES[tone])


def plain_label(text: str = "", tone: Tone = "text") -> QLabel:
    label = QLabel(text, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    set_tone(label, tone)
    return label


def sized(label: QLabel, pixels: int, bold: bool = False) -> QLabel:
    font = label.font()
    font.setPixelSize(pixels)
    font.setBold(bold)
    label.setFont(font)
    return label
