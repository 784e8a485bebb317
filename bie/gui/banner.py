"""Where the window speaks: a line in the toolbar, and strips that wait for a decision."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSizePolicy, QWidget

from bie.gui import theme
from bie.gui.session import Session


class Message(QLabel):
    """What does not fit in two lines is in its tooltip."""

    def __init__(self, session: Session) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText, indent=8)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        theme.sized(self, 12)
        session.said.connect(self._say)

    def _say(self, text: str, is_wrong: bool) -> None:
        room = int(1.85 * self.width())
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room))
        self.setToolTip(theme.as_markup(text))
        theme.set_tone(self, "error" if is_wrong else "text")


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
