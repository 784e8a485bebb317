"""Each picture's colour scale, and the pop-up that sets it over a histogram."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QLineEdit, QPushButton, QWidget

from bie.core.display import Line, Picture, Plot
from bie.gui import theme
from bie.gui.shading import COLOUR_MAPS, Contrast
from bie.gui.views.plot import PlotView
from bie.numerics.arrays import Array


class Contrasts:
    """By title. A prediction goes by its data, so that the two can be compared."""

    def __init__(self) -> None:
        self._automatic: dict[str, Contrast] = {}
        self._chosen: dict[str, Contrast] = {}

    def of(self, picture: Picture, is_held: bool = True) -> Contrast:
        """While held, as in a drag, the automatic scale does not follow the picture."""
        title = (picture.scaled_like or picture).title
        old = self._automatic.get(title)
        if old is None or not is_held:
            self._automatic[title] = new = Contrast.of(picture)
            is_other_data = (
                old
                and not picture.signed
                and not np.allclose(old[:2], new[:2], 0, (old.high - old.low) / 2)
            )
            if is_other_data and title in self._chosen:
                self._chosen[title] = new._replace(colours=self._chosen[title].colours)
        return self._chosen.get(title, self._automatic[title])

    def choose(self, picture: Picture, contrast: Contrast | None) -> None:
        title = (picture.scaled_like or picture).title
        self._chosen.pop(title, None)
        if contrast:
            self._chosen[title] = contrast


class ContrastPopup(QFrame):
    def __init__(
        self, parent: QWidget, picture: Picture, contrasts: Contrasts, redraw: Callable[[], None]
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFrameShape(QFrame.Shape.Box)
        self._picture, self._contrasts, self._redraw = picture, contrasts, redraw
        data = np.zeros(1) if picture.image is None else picture.image.data.ravel()
        self._data, chart = data, PlotView()
        self.histogram = pg.PlotWidget(plotItem=chart, background=theme.colours().background)
        self.histogram.setFixedSize(330, 150)
        chart.draw(_histogram(picture, data, contrasts.of(picture)))
        chart.hideAxis("left")
        chart.setMouseEnabled(y=False)
        edge = pg.mkPen(theme.colours().outline, width=2)
        self.region = pg.LinearRegionItem(brush="#80808030", hoverBrush="#80808050", pen=edge)
        chart.addItem(self.region)
        self.low, self.high, self.colours = QLineEdit(), QLineEdit(), QComboBox()
        self.automatic, self.whole = QPushButton("Automatic"), QPushButton("Full range")
        self.colours.addItems(list(COLOUR_MAPS))
        layout = QGridLayout(self)
        layout.addWidget(self.histogram, 0, 0, 1, 4)
        for column, widget in enumerate(
            [theme.plain_label("From"), self.low, theme.plain_label("to"), self.high]
        ):
            layout.addWidget(widget, 1, column)
        layout.addWidget(self.colours, 2, 0, 1, 4)
        layout.addWidget(self.automatic, 3, 0, 1, 2)
        layout.addWidget(self.whole, 3, 2, 1, 2)
        self._show()
        self.region.sigRegionChanged.connect(lambda: self._choose(*self.region.getRegion()))
        self.low.editingFinished.connect(self._take_typed)
        self.high.editingFinished.connect(self._take_typed)
        self.colours.activated.connect(lambda: self._choose(*self.region.getRegion()))
        self.automatic.clicked.connect(self._reset)
        self.whole.clicked.connect(self._take_all)
        self.adjustSize()

    def _show(self) -> None:
        low, high, colours = self._contrasts.of(self._picture)
        if (low, high) != tuple(self.region.getRegion()):
            self.region.blockSignals(True)
            self.region.setRegion((low, high))
            self.region.blockSignals(False)
        self.low.setText(f"{low:.6g}")
        self.high.setText(f"{high:.6g}")
        self.colours.setCurrentText(colours)
        self._redraw()

    def _choose(self, low: float, high: float) -> None:
        if np.isfinite(high - low) and low < high:
            self._contrasts.choose(self._picture, Contrast(low, high, self.colours.currentText()))
        self._show()

    def _take_typed(self) -> None:
        try:
            self._choose(float(self.low.text()), float(self.high.text()))
        except ValueError:
            self._show()

    def _take_all(self) -> None:
        known = np.isfinite(self._data)
        low, high = (
            self._data.min(initial=np.inf, where=known),
            self._data.max(initial=-np.inf, where=known),
        )
        reach = max(-low, high)
        self._choose(*((-reach, reach) if self._picture.signed else (low, high)))

    def _reset(self) -> None:
        self._contrasts.choose(self._picture, None)
        self._show()


def _histogram(picture: Picture, data: Array, contrast: Contrast) -> Plot:
    low, high = min(picture.levels[0], contrast.low), max(picture.levels[1], contrast.high)
    sample, margin = data[:: 1 + 2 * (data.size // 400_000)], 0.1 * (high - low)
    counts, edges = np.histogram(sample[np.isfinite(sample)], 80, (low - margin, high + margin))
    # Roots, so that a small object shows beside its background.
    return Plot(picture.title, "", [Line("", edges.repeat(2)[1:-1], np.sqrt(counts).repeat(2))])
