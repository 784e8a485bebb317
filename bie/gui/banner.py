"""A strip across the window for something that needs a decision, but not at once."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QWidget

from bie.gui import theme


class Banner(QWidget):
    def __init__(self, answers: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self.label, layout = theme.plain_label(), QHBoxLayout(self)
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout.setContentsMargins(12, 4, 8, 4)
        layout.addWidget(self.label, 1)
        self.buttons = {text: QPushButton(text) for text in answers}
        for text, button in self.buttons.items():
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(lambda _=False, do=answers[text]: do())
            layout.addWidget(button)
        self.hide()

    def tell(self, text: str) -> None:
        """No text hides it."""
        self.label.setText(text)
        self.setVisible(bool(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.mixed(theme.colours().panel, "#e6c35c", 0.3))
