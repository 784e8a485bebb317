"""Examples as cards with a picture, on the first screen and in the offer of templates."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from bie.gui import examples, icons, theme

_WIDTH, _HEIGHT = 300, 88


class Card(QAbstractButton):
    def __init__(
        self, title: str, about: str, picture: QIcon | str, do: Callable[[], object]
    ) -> None:
        """`picture` may be an icon's drawing."""
        super().__init__()
        self.title, self._about, self._picture = title, about, picture
        self.setAccessibleName(title)
        self.setToolTip(theme.as_markup(about))
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: do())

    @staticmethod
    def of(example: str, chosen: Callable[[str], object]) -> "Card":
        path = examples.picture(example)
        picture = QIcon(str(path)) if path else icons.EMBLEM
        return Card(
            examples.title(example), examples.headline(example), picture, partial(chosen, example)
        )

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH, _HEIGHT)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, is_lit = theme.colours(), self.underMouse() or self.hasFocus()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.accent if is_lit else colours.line), 1 + is_lit))
            painter.setBrush(QColor(colours.background))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)
            spot = QRect(8, 8, _HEIGHT - 16, _HEIGHT - 16)
            if isinstance(self._picture, str):
                icons.icon(self._picture, colours.dim).paint(
                    painter, spot.adjusted(14, 14, -14, -14)
                )
            else:
                self._picture.paint(painter, spot)
            text = self.rect().adjusted(_HEIGHT + 2, 7, -8, -4)
            theme.set_type(painter, 14, colours.text, bold=True)
            painter.drawText(text, Qt.TextFlag.TextSingleLine, self.title)
            theme.set_type(painter, 12, colours.dim)
            painter.drawText(text.adjusted(0, 20, 0, 0), Qt.TextFlag.TextWordWrap, self._about)


class Cards(QWidget):
    """As many across as there is room for."""

    def __init__(self, cards: Iterable[Card]) -> None:
        super().__init__()
        self.cards, self._grid, self._across = list(cards), QGridLayout(self), 0
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(8)
        self._arrange(2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange(max(1, self.width() // _WIDTH))

    def _arrange(self, across: int) -> None:
        if across != self._across:
            for index, card in enumerate(self.cards):
                self._grid.removeWidget(card)
                self._grid.addWidget(card, *divmod(index, across))
            for column in range(max(across, self._across)):
                self._grid.setColumnStretch(column, column < across)
            self._across = across
