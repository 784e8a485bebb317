"""One setting: its editor, what can be done with it, its fitted value and its help."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bie.core.array_settings import Pixels, Points
from bie.core.fields import Choice, File, Number, Param, Setting
from bie.core.model import Ref
from bie.core.values import Value, summary
from bie.graph.placeholder import Kept
from bie.gui import chrome, icons, theme
from bie.gui.inspector import tying
from bie.gui.session import Session
from bie.gui.states import State
from bie.results.reference import traits


def show_text(edit: QLineEdit, text: str) -> None:
    if edit.text() != text:  # setting it again would drop the user's selection
        edit.setText(text)


def _typed_form(value: Any) -> str | None:
    """A value as the user would type it, in full. None if it is too much to type."""
    if isinstance(value, Value) and not hasattr(value, "text"):
        if value.data.ndim > 1 or value.data.size > 50:
            return None
        return ", ".join(repr(own).removesuffix(".0") for own in value.data.tolist())
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _help(setting: Setting, length: str) -> str:
    """What it means and, for a number, its unit and limits."""
    if not isinstance(setting, Number):
        return setting.doc
    words = [own for own in traits(setting).split(", ")[1:] if own != "can vary"]
    limits = ", ".join(length or own if own == "length" else own for own in words)
    return f"{setting.doc} ({limits.replace(' ', chr(0xA0))})" if limits else setting.doc


class _Choices(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the form must not change a setting


class Row(QWidget):
    bounded = Signal()

    def __init__(self, session: Session, ref: Ref, setting: Setting) -> None:
        super().__init__()
        self.session, self.ref, self.setting = session, ref, setting
        self._used: Any = setting.default
        self.editor, self._line = self._editor(), QHBoxLayout()
        self.editor.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        name = QLabel(ref.setting, textFormat=Qt.TextFormat.PlainText, minimumWidth=64)
        self._line.setSpacing(3)
        self._line.addWidget(name)
        self._line.addWidget(self.editor, 1)
        self.vary = QCheckBox("free", self, toolTip="Let the Optimizer vary it")
        self.vary.clicked.connect(lambda: tying.free(session, ref, self.vary.isChecked()))
        self.vary.setStyleSheet("::indicator:unchecked { border: 1px solid #808894; margin: 1px }")
        self.vary.setVisible(setting.can_vary)
        if isinstance(setting, File):
            self.browse = self._button(icons.OPEN, "Choose a file", self._browse)
        if isinstance(setting, Param):
            self.bound = self._button(icons.BOUND, "Free it between bounds", self._bound)
            self.share = self._button(icons.SHARE, "Share it with another setting", self._share)
        self.reset = self._button(icons.RESET, "Make it automatic again", self._reset)
        self.note = theme.plain_label(tone="good")
        self.note.setMinimumWidth(1)
        self.help = theme.sized(theme.plain_label(_help(setting, ""), "dim"), 11)
        below, rows = QHBoxLayout(), QVBoxLayout(self)
        below.addWidget(self.help, 1)
        below.addWidget(self.vary, 0, Qt.AlignmentFlag.AlignTop)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setSpacing(1)
        rows.addLayout(self._line)
        rows.addWidget(self.note)
        rows.addLayout(below)

    def _editor(self) -> QComboBox | QLineEdit | QLabel:
        if isinstance(self.setting, Choice):
            box = _Choices()
            box.addItems(self.setting.choices)
            box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            box.textActivated.connect(lambda word: self.session.set(self.ref, word))
            return box
        if isinstance(self.setting, Pixels | Points | Kept):
            return QLabel(textFormat=Qt.TextFormat.PlainText, indent=4)
        edit = QLineEdit(acceptDrops=False)  # a dropped file is for the window
        edit.editingFinished.connect(lambda: self._typed(edit))
        edit.returnPressed.connect(edit.clearFocus)  # so that Undo reaches the graph
        return edit

    def _button(self, drawing: str, tip: str, do: Callable[[], object]) -> QToolButton:
        button = QToolButton(autoRaise=True, iconSize=QSize(16, 16))
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setDefaultAction(chrome.action(self, "", tip, do, icon=drawing))
        self._line.addWidget(button)
        return button

    def _typed(self, edit: QLineEdit) -> None:
        if edit.isModified():
            edit.setModified(False)
            self.session.set(self.ref, edit.text().strip() or None)

    def _browse(self) -> None:
        assert isinstance(self.setting, File)
        now = self.session.graph[self.ref.node].settings.get(self.ref.setting) or self.session.path
        patterns = f"Readable files ({self.setting.patterns});;All files (*)"
        folder = Path(now).parent if now else Path()
        if path := chrome.open_name(self, f"Choose {self.ref}", patterns, folder):
            self.session.set(self.ref, path)

    def _reset(self) -> None:
        tying.reset(self.session, self.ref)

    def _value(self) -> float | None:
        """The fitted one if there is one; else what has just been typed, which no report has."""
        entry = self.session.graph[self.ref.node]
        if self.ref.setting in entry.fitted:
            return self._used  # type: ignore[no-any-return]
        return entry.settings.get(self.ref.setting, self._used)  # type: ignore[no-any-return]

    def _bound(self) -> None:
        tying.bound(self.session, self.ref, self._value())
        self.bounded.emit()

    def _share(self) -> None:
        menu = QMenu(self.window())
        for text, do in tying.ways_to_share(self.session, self.ref, self._value()).items():
            menu.addAction(text.replace("&", "&&"), do)
        menu.exec(self.share.mapToGlobal(self.share.rect().bottomLeft()))
        menu.deleteLater()

    def show_value(self, state: State) -> None:
        graph, key, setting = self.session.graph, self.ref.setting, self.setting
        entry = graph[self.ref.node]
        own: Any = entry.settings.get(key)
        self._used = used = state.settings.get(key, setting.default)
        shown = "" if used is None else summary(used)
        wired, fitted = entry.inputs.get(key), key in state.fitted
        if isinstance(self.editor, QComboBox):
            self.editor.setCurrentText(own or setting.default)
        elif isinstance(self.editor, QLabel):
            self.editor.setText(shown or ("none" if own is None else f"{own!s:.40}"))
        elif not self.editor.isModified():
            text = "" if own is None or wired else _typed_form(own)
            show_text(self.editor, text or "")
            if text is None or wired or (setting.default is not None and not fitted):
                hint = shown
            elif setting.auto and shown and not fitted:
                hint = f"auto: {shown}"
            else:
                hint = "auto" if setting.auto or fitted else "not set"
            self.editor.setPlaceholderText(hint)
        if wired:
            note = f"from {wired[0]}: {self.session.report.states.get(wired[0], state).text}"
        elif fitted:
            note = "fitted" if isinstance(self.editor, QLabel) else f"fitted: {shown}"
        else:
            note = ""
        self.help.setText(_help(setting, state.length))
        self.note.setText(note)
        self.note.setVisible(bool(note))
        self.editor.setEnabled(not wired)
        self.reset.setEnabled(bool(wired) or key in entry.settings or key in entry.fitted)
        self.vary.setChecked(tying.holder(graph, self.ref) in graph.varied)
