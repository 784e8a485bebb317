"""A panel with axes, and one that draws curves."""

import html
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from bie.core.display import Plot
from bie.gui import theme
from bie.gui.views.heading import Heading, Key, small_font

_ON_DARK = "#4d9de0", "#ff9f1c", "#7bd389", "#e879b9", "#e6c35c", "#5fd4d4", "#b49cf5", "#ff7b72"
_ON_LIGHT = "#1f6fc0", "#e07000", "#1a7f37", "#c2358a", "#8a6100", "#0b8a8a", "#6f48c9", "#c62828"
_LETTER_WIDTH = 7


def tick_label(value: float) -> str:
    return f"{value:.5g}".replace("e+0", "e").replace("e-0", "e-")


class _Axis(pg.AxisItem):
    """It has few enough labels not to overlap."""

    def tickValues(self, low: float, high: float, size: float) -> Any:
        levels = super().tickValues(low, high, size)
        if self.orientation != "bottom" or not levels or len(levels[0][1]) < 2:
            return levels
        (spacing, values), *finer = levels
        letters = max(map(len, self.tickStrings(values, 1, spacing))) + 1
        step = int(np.ceil(_LETTER_WIDTH * letters * abs(high - low) / (spacing * size)))
        return [(spacing, [own for own in values if round(own / spacing) % step == 0]), *finer]

    def logTickValues(self, low: float, high: float, size: float, _: Any) -> Any:
        if high - low > 2:
            step = int(np.ceil(16 * (high - low) / size))
            return [(None, list(range(int(np.ceil(low)), int(high) + 1, step)))]
        steps = np.linspace(low, high, 6 if size > 110 else 5)[1:-1]
        digits = 2 if high - low > 0.2 else 4
        return [(None, [np.log10(float(f"{10**step:.{digits}g}")) for step in steps])]

    def logTickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [tick_label(10**value) for value in values]


class PanelView(pg.PlotItem):
    def __init__(self) -> None:
        axes = {side: _Axis(side, maxTickLength=3) for side in ("left", "bottom")}
        super().__init__(enableMenu=False, axisItems=axes)
        self.hideButtons()
        self.heading = Heading(self)
        for axis in axes.values():
            axis.setStyle(tickFont=small_font(), maxTickLevel=1, maxTextLevel=0, tickTextOffset=2)
            axis.enableAutoSIPrefix(False)
        axes["bottom"].setHeight(16)
        self.restyle()

    def restyle(self) -> None:
        colours = theme.colours()
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(colours.line)
            self.getAxis(side).setTextPen(colours.dim)
        for item in self.childItems():
            item.update()

    @property
    def title(self) -> str:
        return self.heading.title

    def label_axis(self, side: str, text: str) -> None:
        axis = self.getAxis(side)
        if html.escape(text) != axis.labelText:
            axis.setLabel(html.escape(text), **{"font-size": "8pt"})
            axis.setTextPen(theme.colours().dim)
            if side == "bottom":
                axis.setHeight(30 if text else 16)


class PlotView(PanelView):
    def __init__(self) -> None:
        self.shown: Plot | None = None
        super().__init__()

    def restyle(self) -> None:
        super().restyle()
        if plot := self.shown:
            self.shown = None
            self.draw(plot)

    def draw(self, plot: Plot) -> None:
        old, self.shown = self.shown, plot
        heights = [
            np.where(y > 0, y, np.nan) if plot.logarithmic else y for _, _, y, _ in plot.lines
        ]
        if old is None or _outline_of(old) != _outline_of(plot):
            self._rebuild(plot)
        for curve, line, y in zip(self.listDataItems(), plot.lines, heights, strict=True):
            count = len(y) * bool(np.isfinite(y).any())  # pyqtgraph warns of dots that are all NaN
            curve.setData(line.x[:count], y[:count], connect="finite")
        if old is None or (old.title, old.frame) != (plot.title, plot.frame):
            self.show_all()

    def _rebuild(self, plot: Plot) -> None:
        self.clear()
        self.label_axis("bottom", plot.x_label)
        self.setLogMode(y=plot.logarithmic)
        self.setAspectLocked(plot.frame is not None)
        own = theme.colours()
        styles: dict[str, dict[str, Any]] = {
            "dashed": {"pen": {"color": own.text, "style": Qt.PenStyle.DashLine}},
            "faint": {"pen": own.line},
            "dots": {"pen": None, "symbol": "o", "symbolSize": 3, "symbolPen": own.dim},
        }
        colours = cycle(_ON_DARK if own.is_dark else _ON_LIGHT)
        keys = []
        for label, x, _, style in plot.lines:
            colour = (
                (own.text if style == "dashed" else own.dim) if style in styles else next(colours)
            )
            look = styles.get(style) or {"pen": pg.mkPen(colour, width=1.5 if len(x) < 400 else 1)}
            look = look | {"symbol": "o", "symbolSize": 5} if len(x) == 1 else look
            keys.append(Key(label, colour, style))
            self.plot(name=label, antialias=True, symbolBrush=colour, **{"symbol": None} | look)
        self.heading.write(plot.title, [key for key in keys if key.label])

    def show_all(self) -> None:
        if self.shown and (frame := self.shown.frame):
            self.setRange(xRange=frame[:2], yRange=frame[2:], padding=0)
        else:
            self.enableAutoRange()

    def read_out(self, x: float, y: float) -> str:
        is_logarithmic = self.shown is not None and self.shown.logarithmic
        return f"x {x:.5g}   y {10 ** min(y, 300) if is_logarithmic else y:.5g}"


def _outline_of(plot: Plot) -> Sequence[object]:
    """All of a plot but its numbers."""
    lines = [(line.label, line.style, len(line.x) == 1) for line in plot.lines]
    return plot.title, plot.x_label, plot.logarithmic, plot.frame is None, lines
