"""Asks what to do with a data file."""

from collections.abc import Callable, Sequence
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
from bie.gui import examples, opening, theme
from bie.gui.cards import Card, Cards


class Offer(QDialog):
    """Once accepted, it has a template's `graph`, or else the choice `other` to carry out."""

    def __init__(self, parent: QWidget, path: Path, names: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open Data")
        self._path, self._names = path, names
        self.graph = Graph()
        self.other: Callable[[], None] | None = None
        self.pixel_size = QLineEdit(placeholderText="from the file")
        self.unit = QLineEdit(placeholderText="such as mm")
        self.runs = QCheckBox("Run at once", checked=True)
        self.fault = theme.plain_label(tone="error")
        self.load = QPushButton("Only Load It", autoDefault=False)
        self.cards = [Card.of(name, self._take) for name in names]

    def choose(self, other: Callable[[], None]) -> None:
        self.other = other
        self.accept()

    @property
    def calibration(self) -> dict[str, str]:
        return {"pixel_size": self.pixel_size.text().strip(), "unit": self.unit.text().strip()}

    def exec(self) -> int:
        layout, options = QVBoxLayout(self), QHBoxLayout()
        layout.setSpacing(10)
        layout.addWidget(
            theme.sized(
                theme.plain_label(f"What shall BIE find in {self._path.name}?"), 16, bold=True
            )
        )
        loader = examples.graphs()[self._names[0]][templates.DATA.node].kind
        for key, edit in ("pixel_size", self.pixel_size), ("unit", self.unit):
            if key in loader.settings:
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
        return super().exec()

    def _take(self, name: str) -> None:
        try:
            self.graph = opening.from_template(name, self._path, self.calibration)
        except BieError as error:
            self.fault.setText(str(error))
        else:
            self.accept()
