"""A node's name, state, formula and settings; or with no node selected, the graph's notes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QScrollArea, QVBoxLayout, QWidget

from bie.core.model import Ref
from bie.core.node import Node
from bie.graph.document import Graph
from bie.gui import theme
from bie.gui.inspector.row import Row, show_text
from bie.gui.search import caption
from bie.gui.session import Session

_WELCOME = """Click a node to see its output and edit its settings. Run fits the graph.

Wires go from outputs (right) to inputs (left). Let one go on empty space to see the nodes that fit.
F1 lists the gestures and keys."""


def _paragraphs(text: str) -> list[str]:
    return [" ".join(part.split()) for part in text.replace("`", "").split("\n\n") if part.strip()]


class Inspector(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self.session = session
        self.setMinimumWidth(290)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows: dict[str, Row] = {}
        self._showing: object = None
        session.changed.connect(self._refresh)
        session.reported.connect(self._take_report)
        self._refresh()

    def _take_report(self) -> None:
        if not self.session.report.is_preview:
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
        if name and name == self.session.selected:
            state = self.session.state_of(name)
            self.state.setText(state.text)
            theme.set_tone(self.state, state.tone)
            if not self.name.isModified():
                show_text(self.name, name)
            for row in self.rows.values():
                row.show_value(state)

    def _notes(self, graph: Graph) -> QWidget:
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setSpacing(10)
        for text in _paragraphs(graph.notes):
            layout.addWidget(theme.plain_label(text))
        for text in _paragraphs(_WELCOME):
            layout.addWidget(theme.plain_label(text, "dim"))
        layout.addStretch()
        return page

    def _form(self, name: str, kind: type[Node]) -> QWidget:
        page, head = QWidget(), QHBoxLayout()
        self.state = theme.plain_label()
        self.name = edit = QLineEdit(toolTip="The node's name", acceptDrops=False)
        self.state.setMinimumWidth(1)  # a long path must not widen the form
        self.state.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        edit.setFixedWidth(115)
        edit.editingFinished.connect(lambda: self._rename(name, edit))
        edit.returnPressed.connect(edit.clearFocus)
        head.addWidget(theme.sized(theme.plain_label(caption(kind)), 14, bold=True), 1)
        head.addWidget(edit)
        form = QVBoxLayout(page)
        form.setContentsMargins(8, 4, 8, 8)
        form.setSpacing(7)
        form.addLayout(head)
        headline, *details = _paragraphs(kind.help()) or [""]
        form.addWidget(theme.sized(theme.plain_label(headline), 12))
        form.addWidget(self.state)
        for key, setting in kind.settings.items():
            self.rows[key] = row = Row(self.session, Ref(name, key), setting)
            row.bounded.connect(self._edit_bounds)
            form.addWidget(row)
        for text in details:
            form.addWidget(theme.sized(theme.plain_label(text, "dim"), 12))
        form.addStretch()
        return page

    def _edit_bounds(self) -> None:
        if row := self.rows.get("lower"):
            row.editor.setFocus()
            self.ensureWidgetVisible(row)

    def _rename(self, name: str, edit: QLineEdit) -> None:
        modified = edit.isModified()
        edit.setModified(False)
        if modified and edit.text().strip() != name:
            self.session.rename(name, edit.text().strip())
