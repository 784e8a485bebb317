"""The selected node's settings, in a form made from its declaration."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bie.core.array_settings import Coefficients
from bie.core.fields import Choice, File, Number, Setting, Text
from bie.core.model import Ref
from bie.core.node import Node
from bie.core.values import summary
from bie.graph.document import Graph
from bie.gui import theme
from bie.gui.session import Session
from bie.gui.states import State
from bie.results.reference import traits

TONES: dict[str, theme.Tone] = {
    "stale": "waiting",
    "running": "waiting",
    "done": "good",
    "idle": "dim",
    "waiting": "waiting",
    "error": "error",
}
_WELCOME = """Drag nodes from the list onto the canvas, and wire outputs (right) to inputs (left).

Click a node to see its output and edit its settings here."""


def _paragraphs(text: str) -> str:
    return "\n\n".join(" ".join(part.split()) for part in text.split("\n\n"))


def _show(edit: QLineEdit, text: str) -> None:
    if edit.text() != text:  # setting it again would drop the user's selection
        edit.setText(text)


class Row(QWidget):
    """One setting: its editor, and under it where its value comes from."""

    def __init__(self, session: Session, ref: Ref, setting: Setting) -> None:
        super().__init__()
        self.session, self.ref, self.setting = session, ref, setting
        self.setToolTip(theme.as_markup(f"{setting.doc}\n({traits(setting)})"))
        self.editor = self._editor()
        self.note = theme.plain_label(tone="good")
        self.reset = QToolButton(text="↺", toolTip="Make it automatic again")
        self.reset.clicked.connect(lambda: session.set(ref, None))
        self.vary = QCheckBox("vary", toolTip="Wire it to the right of the Optimizer")
        self.vary.clicked.connect(lambda: self._set_varied(self.vary.isChecked()))
        line = QHBoxLayout()
        line.addWidget(self.editor, 1)
        if isinstance(setting, File):
            self.browse = QToolButton(text="…", toolTip="Choose a file")
            self.browse.clicked.connect(self._browse)
            line.addWidget(self.browse)
        line.addWidget(self.reset)
        line.addWidget(self.vary)
        rows = QVBoxLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setSpacing(2)
        rows.addLayout(line)
        rows.addWidget(self.note)
        self.vary.setVisible(setting.can_vary)

    def _editor(self) -> QComboBox | QLineEdit | QLabel:
        if isinstance(self.setting, Choice):
            box = QComboBox()
            box.addItems(self.setting.choices)
            box.textActivated.connect(lambda word: self.session.set(self.ref, word))
            return box
        if isinstance(self.setting, Number | Text | File | Coefficients):
            edit = QLineEdit()
            edit.editingFinished.connect(lambda: self._typed(edit))
            edit.returnPressed.connect(edit.clearFocus)  # so that Undo reaches the graph
            return edit
        return theme.plain_label()

    def _typed(self, edit: QLineEdit) -> None:
        if edit.isModified():
            edit.setModified(False)
            self.session.set(self.ref, edit.text().strip() or None)

    def _browse(self) -> None:
        assert isinstance(self.setting, File)
        now = self.session.graph[self.ref.node].settings.get(self.ref.setting, "")
        patterns = f"Readable files ({self.setting.patterns});;All files (*)"
        if name := QFileDialog.getOpenFileName(self, f"Choose {self.ref}", str(now), patterns)[0]:
            self.session.set(self.ref, name)

    def _set_varied(self, varied: bool) -> None:
        def edit(graph: Graph) -> Graph:
            if varied:
                return graph.vary(graph.solvers()[-1], self.ref)
            for solver in graph.solvers():
                graph = graph.hold(solver, self.ref)
            return graph

        self.session.edit(f"{'Vary' if varied else 'Hold'} {self.ref}", edit)

    def show_value(self, state: Any) -> None:
        graph, key = self.session.graph, self.ref.setting
        entry = graph[self.ref.node]
        own: Any = entry.settings.get(key)
        used = state.settings.get(key, self.setting.default)
        shown = "" if used is None else summary(used)
        wired, fitted = entry.inputs.get(key), key in state.fitted
        if isinstance(self.editor, QComboBox):
            self.editor.setCurrentText(own or self.setting.default)
        elif isinstance(self.editor, QLabel):
            self.editor.setText(shown or ("none" if own is None else f"{own!s:.40}"))
        elif not self.editor.isModified():
            text = "" if own is None or wired else str(own)
            _show(self.editor, text.removesuffix(".0") if isinstance(own, float) else text)
            automatic = f"auto: {shown}" if self.setting.auto and shown and not fitted else "auto"
            fixed = wired or self.setting.default is not None
            empty = "none" if isinstance(self.setting, File) else automatic
            self.editor.setPlaceholderText(shown if fixed and not fitted else empty)
        if wired:
            note = f"from {wired[0]}"
        elif fitted:
            note = "fitted" if isinstance(self.editor, QLabel) else f"fitted: {shown}"
        else:
            note = own.name if isinstance(own, Path) else ""
        self.note.setText(note)
        self.note.setVisible(bool(note))
        self.editor.setEnabled(not wired)
        self.reset.setEnabled(key in entry.settings or key in entry.fitted)
        self.vary.setChecked(self.ref in graph.varied)
        self.vary.setEnabled(bool(graph.solvers()) and not wired)


class Inspector(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows: dict[str, Row] = {}
        self._showing: object = None
        session.changed.connect(self._refresh)
        session.reported.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        graph, name = self.session.graph, self.session.selected
        showing = (name, graph[name].kind) if name else graph.notes
        if showing != self._showing:
            self._showing, self.rows = showing, {}
            # Deleted later: this may be running inside one of the old form's own signals.
            if old := self.takeWidget():
                old.deleteLater()
            self.setWidget(self._form(name, graph[name].kind) if name else self._notes(graph))
        if name:
            state: Any = self.session.report.states.get(name, State("idle", "…"))
            self.state.setText(state.text)
            theme.set_tone(self.state, TONES[state.mood])
            if not self.name.isModified():
                _show(self.name, name)
            for row in self.rows.values():
                row.show_value(state)

    def _notes(self, graph: Graph) -> QWidget:
        page = QWidget()
        layout = QVBoxLayout(page)
        if graph.notes:
            layout.addWidget(theme.plain_label(_paragraphs(graph.notes)))
        layout.addWidget(theme.plain_label(_WELCOME, "dim"))
        layout.addStretch()
        return page

    def _form(self, name: str, kind: type[Node]) -> QWidget:
        page = QWidget()
        title = theme.plain_label(f"{kind.title}  {kind.symbol}")
        title.setStyleSheet("font-weight: bold; font-size: 15px")
        self.state, self.name = theme.plain_label(), QLineEdit()
        self.state.setMinimumWidth(1)  # a long path must not widen the form
        edit = self.name
        edit.editingFinished.connect(lambda: self._rename(name, edit))
        edit.returnPressed.connect(edit.clearFocus)
        form = QFormLayout(page)
        form.addRow(title)
        form.addRow(self.state)
        form.addRow("name", self.name)
        for key, setting in kind.settings.items():
            self.rows[key] = Row(self.session, Ref(name, key), setting)
            form.addRow(theme.plain_label(key), self.rows[key])
        form.addRow(theme.plain_label("\n" + _paragraphs(kind.help()), "dim"))
        return page

    def _rename(self, name: str, edit: QLineEdit) -> None:
        modified = edit.isModified()
        edit.setModified(False)
        if modified and edit.text().strip() != name:
            self.session.rename(name, edit.text().strip())
