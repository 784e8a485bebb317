"""Asks what to do with a data file."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from bie import templates
from bie.core.errors import BieError
from bie.graph.document import Graph
from bie.graph.layout import extent
from bie.gui import examples, icons, opening, theme
from bie.gui.cards import Card, Cards
from bie.gui.session import Session


class Offer(QDialog):
    """Once accepted, it has a template's `graph`, or else an `edit` of the open one to make."""

    def __init__(self, parent: QWidget, session: Session, path: Path, names: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open Data")
        self._session, self._path, self.graph = session, path, Graph()
        self.edit: Callable[[], None] | None = None
        self.pixel_size = QLineEdit(placeholderText="from the file")
        self.unit = QLineEdit(placeholderText="such as mm")
        self.runs = QCheckBox("Run at once", checked=True)
        self.fault = theme.plain_label(tone="error")
        loaders = [examples.graphs()[name][templates.DATA.node].kind for name in names]
        self._loader = loaders[0]
        self.load = QPushButton("Only Load It", autoDefault=False)
        self.load.setToolTip(
            f"Add a {self._loader.title} node to the canvas, and wire the rest yourself"
        )
        self.load.clicked.connect(lambda: self._choose(self._add_loader))
        self.cards = [Card.of(name, self._take) for name in names]
        readers = [name for name, entry in session.graph.nodes.items() if entry.kind in loaders]
        readers = [templates.DATA.node] if templates.DATA.node in readers else readers
        if len(readers) == 1:
            about = "Keep the open graph, and read this file in place of its data."
            swap = partial(self._choose, partial(self._swap_data, readers[0]))
            self.cards.insert(0, Card("This graph", about, icons.REDO, swap))
        self._lay_out()

    def _lay_out(self) -> None:
        layout, options = QVBoxLayout(self), QHBoxLayout()
        layout.setSpacing(10)
        question = theme.plain_label(f"What shall BIE find in {self._path.name}?")
        layout.addWidget(theme.sized(question, 16, bold=True))
        for key, edit in ("pixel_size", self.pixel_size), ("unit", self.unit):
            if key in self._loader.settings:
                options.addWidget(QLabel(key.replace("_", " ").capitalize()))
                edit.setFixedWidth(110)
                edit.returnPressed.connect(self.cards[0].click)
                options.addWidget(edit)
        options.addWidget(self.fault, 1)
        layout.addLayout(options)
        area = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        area.setWidget(Cards(self.cards))
        layout.addWidget(area)
        cancel, foot = QPushButton("Cancel", autoDefault=False), QHBoxLayout()
        cancel.clicked.connect(self.reject)
        foot.addWidget(self.runs, 1)
        foot.addWidget(self.load)
        foot.addWidget(cancel)
        layout.addLayout(foot)
        self.resize(700, min(650, 130 + 96 * -(-len(self.cards) // 2)))
        self.cards[0].setFocus()

    @property
    def _calibration(self) -> dict[str, str]:
        return {"pixel_size": self.pixel_size.text().strip(), "unit": self.unit.text().strip()}

    def _choose(self, edit: Callable[[], None]) -> None:
        self.edit = edit
        self.accept()

    def _reading(self, graph: Graph, node: str) -> Graph:
        return opening.reading(graph, node, self._path, self._calibration)

    def _add_loader(self) -> None:
        graph = self._session.graph
        left, _, _, bottom = extent(graph)
        self._session.add(self._loader, (left, bottom + 40 if graph.nodes else 0.0), self._reading)
        self._session.replaced.emit()

    def _swap_data(self, node: str) -> None:
        if self._session.edit("Set data", partial(self._reading, node=node)):
            self._session.replaced.emit()
            if self.runs.isChecked():
                self._session.run()

    def _take(self, name: str) -> None:
        try:
            self.graph = opening.from_template(name, self._path, self._calibration)
        except BieError as error:
            self.fault.setText(str(error))
        else:
            self.accept()
