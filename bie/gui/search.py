"""Finding a kind of node by a few typed letters."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from bie import catalog
from bie.core.node import Node
from bie.gui import chrome, theme


def caption(kind: type[Node]) -> str:
    return f"{kind.title}  {kind.symbol}".strip()


def matching(text: str, kinds: Iterable[type[Node]]) -> list[type[Node]]:
    """Those that have every word: first by their titles, then by their ids and descriptions."""
    words = text.casefold().split()
    whole = " ".join(words)

    def ranks(kind: type[Node]) -> list[bool]:
        title = caption(kind).casefold()
        places = title, f"{title} {kind.id}", f"{title} {kind.id} {kind.headline().casefold()}"
        found = [all(word in place for word in words) for place in places]
        return [kind.title.casefold() == whole, title.startswith(whole), *found]

    return sorted((kind for kind in kinds if ranks(kind)[-1]), key=ranks, reverse=True)


class Search(QFrame):
    """A list that pops up at the mouse. Typing narrows it, and Enter takes the marked row."""

    def __init__(
        self,
        parent: QWidget,
        kinds: Sequence[type[Node]] | None,
        chosen: Callable[[type[Node]], None],
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFrameShape(QFrame.Shape.Box)

        everything = sorted(catalog.node_types().values(), key=caption)
        self._kinds, self._chosen = everything if kinds is None else kinds, chosen
        self.shown: list[type[Node]] = []
        self.entry = QLineEdit(placeholderText="Add a node" if kinds is None else "Nodes that fit")
        self.rows = QTreeWidget(rootIsDecorated=False, headerHidden=True, columnCount=2)
        self.rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.rows.setColumnWidth(0, 195)
        self.about = theme.plain_label(tone="dim")
        self.about.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 6)
        for widget in self.entry, self.rows, self.about:
            layout.addWidget(widget)
        self.resize(340, 330)
        self.entry.textChanged.connect(self._narrow)
        self.rows.currentItemChanged.connect(self._describe)
        self.rows.itemClicked.connect(self._choose)
        self._narrow("")

    def pop_up(self, place: QPoint) -> None:
        chrome.pop_up(self, place)
        self.entry.setFocus()

    def _narrow(self, text: str) -> None:
        self.rows.clear()
        self.shown = matching(text, self._kinds)
        self.about.setText("No node matches.")
        for kind in self.shown:
            row = QTreeWidgetItem(self.rows, [caption(kind), kind.group()])
            row.setForeground(1, self.palette().placeholderText())
        self.rows.setCurrentIndex(self.rows.model().index(0, 0))

    def _marked(self) -> type[Node] | None:
        row = self.rows.currentIndex().row()
        return self.shown[row] if 0 <= row < len(self.shown) else None

    def _describe(self) -> None:
        if kind := self._marked():
            self.about.setText(kind.headline())

    def _choose(self) -> None:
        if kind := self._marked():
            self.close()
            self._chosen(kind)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key
        if event.key() in (keys.Key_Return, keys.Key_Enter):
            self._choose()
        elif event.key() in (keys.Key_Up, keys.Key_Down, keys.Key_PageUp, keys.Key_PageDown):
            self.rows.keyPressEvent(event)
        else:
            super().keyPressEvent(event)
