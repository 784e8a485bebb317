"""Draws the panels of the viewed node."""

import html
from itertools import count
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QStackedLayout, QWidget

from bie.core.display import Picture, Plot
from bie.gui import theme
from bie.gui.report import Report, Shades
from bie.gui.session import Session
from bie.gui.shape_editor import Handles

_MISSING = (90, 40, 90)
_STYLES: dict[str, dict[str, Any]] = {
    "dashed": {"pen": {"color": theme.TEXT, "style": Qt.PenStyle.DashLine}},
    "faint": {"pen": "#555c66"},
    "dots": {"pen": None, "symbol": "o", "symbolSize": 3, "symbolPen": theme.DIM},
}


def _colour_table(*stops: tuple[int, int, int]) -> Any:
    ramp = pg.ColorMap(None, stops).getLookupTable(nPts=255, alpha=False)
    return np.vstack([_MISSING, ramp]).astype(np.uint8)


class PictureView(pg.PlotItem):
    _GREY = _colour_table((0, 0, 0), (255, 255, 255))
    _SIGNED = _colour_table((33, 102, 172), (247, 247, 247), (178, 24, 43))

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.setAspectLocked(True)
        self.hideButtons()
        self.image = pg.ImageItem(axisOrder="row-major")
        self.outlines = pg.PlotCurveItem(pen=pg.mkPen(theme.OUTLINE, width=1), antialias=True)
        self.addItem(self.image)
        self.addItem(self.outlines)
        self._shades: Shades | None = None
        self.extent = QRectF()

    def draw(self, picture: Picture, shades: Shades | None) -> None:
        title, path = picture.title, picture.path
        self.outlines.setData(*path.T, connect="finite")
        self.image.setVisible(shades is not None)
        if picture.image is None:
            self.extent = self.outlines.boundingRect()
        else:
            title += " ({:.3g} to {:.3g})".format(*picture.levels)
            left, right, bottom, top = picture.image.grid.bounds
            self.extent = QRectF(left, bottom, right - left, top - bottom)
            if shades is not self._shades:
                table = self._SIGNED if picture.signed else self._GREY
                self.image.setImage(shades, autoLevels=False, lut=table)
            self.image.setRect(left, top, right - left, bottom - top)  # row 0 on top
        self._shades = shades
        if (markup := theme.as_markup(title)) != self.titleLabel.text:
            self.setTitle(markup, color=theme.TEXT, size="9pt")


class _HeightAxis(pg.AxisItem):
    """When logarithmic, it has few enough labels not to overlap."""

    def logTickValues(self, low: float, high: float, size: float, _: Any) -> Any:
        steps = np.linspace(low, high, 6)[1:-1]
        digits = 2 if high - low > 0.2 else 4
        return [(None, [np.log10(float(f"{10**step:.{digits}g}")) for step in steps])]

    def logTickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [f"{10**value:.5g}" for value in values]


class PlotView(pg.PlotItem):
    def __init__(self) -> None:
        super().__init__(enableMenu=False, axisItems={"left": _HeightAxis("left")})
        self.hideButtons()
        self.addLegend(offset=(-2, 2), verSpacing=-6, labelTextSize="8pt")

    def draw(self, plot: Plot) -> None:
        self.clear()
        self.setTitle(theme.as_markup(plot.title), color=theme.TEXT, size="9pt")
        self.setLabel("bottom", html.escape(plot.x_label))
        self.setLogMode(y=plot.logarithmic)
        self.setAspectLocked(plot.frame is not None)
        colours = (pg.intColor(index, 8, sat=150) for index in count())
        for label, x, y, style in plot.lines:
            look = _STYLES.get(style) or {"pen": pg.mkPen(next(colours), width=2)}
            look = look | {"symbol": "o", "symbolSize": 5} if len(x) == 1 else look
            heights = np.maximum(y, 1e-12) if plot.logarithmic else y
            self.plot(x, heights, name=html.escape(label) or None, connect="finite", **look)
        if plot.frame:
            self.setRange(xRange=plot.frame[:2], yRange=plot.frame[2:], padding=0)
        else:
            self.enableAutoRange()


class Viewer(QWidget):
    """Pictures zoom together. A double click shows all of them again."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.board = pg.GraphicsLayoutWidget()
        self.board.setBackground(theme.BACKGROUND)
        self.caption = theme.plain_label(colour=theme.DIM)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caption.setMargin(24)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.caption)
        self._pages.addWidget(self.board)
        self.pictures = [PictureView() for _ in range(3)]
        # pyqtgraph's own linking feeds back on itself when the aspect ratio is locked.
        self._region = QRectF(0, 0, 1, 1)
        for box in (view.getViewBox() for view in self.pictures):
            box.sigRangeChangedManually.connect(lambda _, box=box: self._look_at(box.viewRect()))
            box.sigResized.connect(lambda box: box.setRange(self._region, padding=0))
        self.plots: list[PlotView] = []
        self.handles = Handles(session)
        self.pictures[0].addItem(self.handles, ignoreBounds=True)
        self._arranged: list[Any] = []
        self._framed: object = None
        self.board.scene().sigMouseClicked.connect(self._clicked)
        session.reported.connect(self._refresh)
        session.replaced.connect(self._forget_zoom)
        self._refresh()

    def _refresh(self) -> None:
        report = self.session.report
        pictures = [panel for panel in report.panels if isinstance(panel, Picture)]
        plots = [panel for panel in report.panels if isinstance(panel, Plot)]
        self.caption.setText(_caption(report))
        self._pages.setCurrentWidget(self.board if report.panels else self.caption)
        self.handles.show_shapes(report)
        self.plots += [PlotView() for _ in plots[len(self.plots) :]]
        views: list[Any] = [*self.pictures[: len(pictures)], *self.plots[: len(plots)]]
        if views != self._arranged:
            self.board.clear()
            across = len(views) if len(views) <= 5 else -(-len(views) // 2)
            for index, view in enumerate(views):
                self.board.addItem(view, *divmod(index, across))
                self.board.ci.layout.setColumnStretchFactor(index % across, 1)
                view.setPreferredWidth(1)
            self._arranged = views
        for view, picture in zip(self.pictures, pictures, strict=False):
            view.draw(picture, report.shades.get(picture))
        for chart, plot in zip(self.plots, plots, strict=False):
            chart.draw(plot)
        if pictures:
            # Keep the user's zoom for as long as the same frame is on show.
            subject = pictures[0].image.grid if pictures[0].image else report.viewed
            if subject != self._framed:
                self._framed = subject
                self.show_all()

    def _forget_zoom(self) -> None:
        self._framed = None

    def show_all(self) -> None:
        first = self.pictures[0]
        margin = (0.02 if first.image.isVisible() else 0.2) * first.extent.width()
        self._look_at(first.extent.adjusted(-margin, -margin, margin, margin))

    def _look_at(self, region: QRectF) -> None:
        self._region = region
        for view in self.pictures:
            view.setRange(region, padding=0)

    def _clicked(self, event: Any) -> None:
        if event.double():
            self.show_all()


def _caption(report: Report) -> str:
    if report.viewed is None:
        return "Click a node to see its output here."
    return f"{report.viewed}: {report.states[report.viewed].text}"
