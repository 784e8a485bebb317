"""The first screen."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from bie import templates
from bie.gui import examples, icons, theme
from bie.gui.cards import Card, Cards
from bie.gui.files import Files


def _heading(text: str, size: int = 16) -> QLabel:
    return theme.sized(theme.plain_label(text), size, bold=True)


class Welcome(QWidget):
    def __init__(self, files: Files) -> None:
        super().__init__()
        self._files, self.recent = files, QListWidget()
        self.recent.setFrameShape(QFrame.Shape.NoFrame)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.viewport().setAutoFillBackground(False)
        self.recent.itemClicked.connect(self._open_recent)
        self._none = theme.plain_label(
            "The files that you open and save will be listed here.", "dim"
        )
        side = QWidget()
        side.setFixedWidth(300)
        column = QVBoxLayout(side)
        column.setContentsMargins(0, 0, 0, 0)
        own = "Or drop it on this window: an image, a radiograph, a scan or a graph."
        for widget in (
            _heading("BIE", 30),
            theme.plain_label(
                "Outlines and densities from noisy images, with error bars.\n", "dim"
            ),
            first := Card("Open your file…", own, icons.OPEN, files.choose_and_open),
            Card("Empty canvas", "Wire a model of your own.", icons.ARRANGE, files.new),
            _heading("\nRecent"),
            self._none,
        ):
            column.addWidget(widget)
        column.addWidget(self.recent, 1)
        self.setFocusProxy(first)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(24, 14, 8, 8)
        layout.setSpacing(28)
        layout.addWidget(side)
        self._area = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        layout.addWidget(self._area, 1)

    def _gallery(self) -> QWidget:
        page, ready = QWidget(), list(templates.templates())
        column = QVBoxLayout(page)
        for title, about, names in (
            ("Templates", "Each fits simulated data until you give it your own file.", ready),
            (
                "\nExamples",
                "Finished graphs to run and take apart.",
                [n for n in examples.graphs() if n not in ready],
            ),
        ):
            column.addWidget(_heading(title))
            column.addWidget(theme.plain_label(about, "dim"))
            column.addWidget(Cards(Card.of(name, self._files.open_example) for name in names))
        column.addStretch()
        return page

    def showEvent(self, event: QShowEvent) -> None:
        if self._area.widget() is None:  # a window that opens on a graph need not wait for it
            self._area.setWidget(self._gallery())
        self.recent.clear()
        for path in self._files.preferences.recent:
            row = QListWidgetItem(f"{path.name}  ·  {path.parent.name}", self.recent)
            row.setToolTip(theme.as_markup(str(path)))
            row.setData(Qt.ItemDataRole.UserRole, str(path))
        self._none.setVisible(not self.recent.count())

    def _open_recent(self, row: QListWidgetItem) -> None:
        self._files.open(Path(row.data(Qt.ItemDataRole.UserRole)))
