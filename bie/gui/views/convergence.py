"""A fit's progress: each term of the cost, step by step, and a slider to go back through it."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QSlider, QVBoxLayout, QWidget

from bie.core.display import Line, Plot
from bie.core.model import Scale, Step
from bie.gui import chrome, theme
from bie.gui.session import Session
from bie.gui.views import export
from bie.gui.views.plot import PlotView, small_font


def terms(steps: Sequence[Step]) -> Plot:
    x = np.arange(1.0, len(steps) + 1)
    names = dict.fromkeys(name for step in steps for name in step.terms)
    lines = [Line(k, x, np.array([step.terms.get(k, np.nan) for step in steps])) for k in names]
    if len(lines) != 1:
        total = np.array([step.energy for step in steps])
        lines.append(Line("total", x, total, "dashed" if lines else "solid"))
    return Plot("", "", lines * bool(steps), logarithmic=all(step.energy > 0 for step in steps))


def stages(steps: Sequence[Step]) -> list[tuple[int, int, Scale]]:
    """The first and last step at each scale, counting from 1."""
    runs = [list(run) for _, run in groupby(enumerate(steps, 1), lambda own: own[1].scale)]
    return [(run[0][0], run[-1][0], run[0][1].scale) for run in runs]


class _Stages(pg.GraphicsObject):
    """Shades every other scale of the fit, and names those that have room."""

    def __init__(self) -> None:
        super().__init__()
        self.stages: list[tuple[int, int, Scale]] = []
        self.setZValue(-1)

    def boundingRect(self) -> pg.QtCore.QRectF:
        return self.viewRect() or pg.QtCore.QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: pg.QtGui.QPainter, *_: object) -> None:
        to_screen, colours = painter.transform(), theme.colours()
        painter.resetTransform()
        painter.setFont(small_font())
        painter.setPen(colours.dim)
        for index, (first, last, scale) in enumerate(self.stages[::-1]):
            area = self.boundingRect()
            area.setLeft(first - 0.5)
            area.setRight(last + 0.5)
            area = to_screen.mapRect(area)
            if index % 2:
                painter.fillRect(area, theme.mixed(colours.background, colours.line, 0.3))
            short = f"σ {scale.smoothing:.2g}" if scale.smoothing else f"{scale.binning}×"
            width = painter.fontMetrics().horizontalAdvance
            text = next((own for own in (str(scale), short) if width(own) < area.width()), "")
            painter.drawText(area, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop, text)


class Convergence(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.chart, self.bands = session, PlotView(), _Stages()
        self.steps: Sequence[Step] = ()
        self.board = pg.PlotWidget(plotItem=self.chart)
        self.board.setMinimumHeight(50)
        self.chart.setMouseEnabled(False, False)
        self.chart.legend.setOffset((-2, 16))
        self.marker = pg.InfiniteLine(movable=True)
        for item in self.bands, self.marker:
            self.chart.vb.addItem(item, ignoreBounds=True)
        self.slider, self.note = QSlider(Qt.Orientation.Horizontal), theme.plain_label(tone="dim")
        self.slider.setToolTip("Go back through the fit. This changes only what is on show.")
        self.note.setWordWrap(False)
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 2, 4, 4)
        layout.setSpacing(2)
        for widget in self.board, self.slider, self.note:
            layout.addWidget(widget)
        chrome.action(self, "File/Export", "Con&vergence Plot…", self.export)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.slider.valueChanged.connect(self._go_to)
        self.marker.sigDragged.connect(lambda: self.slider.setValue(round(self.marker.value())))
        session.reported.connect(self._refresh)
        session.replaced.connect(self._refresh)
        theme.on_change(self._restyle)
        self._restyle()
        self._refresh()

    def sizeHint(self) -> QSize:
        return QSize(300, 220)

    def _restyle(self) -> None:
        self.board.setBackground(theme.colours().background)
        self.marker.setPen(theme.colours().text)
        self.chart.restyle()

    def _refresh(self) -> None:
        if (report := self.session.report).is_preview:
            return
        self.steps = steps = report.progress.steps
        self.chart.draw(terms(steps))
        self.bands.stages = stages(steps)
        self.bands.update()
        for side in ("left", "bottom"):
            self.chart.showAxis(side, bool(steps))
        can_go_back = len(steps) > 1 and not self.session.running
        with QSignalBlocker(self.slider):
            self.slider.setRange(1, max(len(steps), 1))
            self.slider.setValue(len(steps))
        self.slider.setEnabled(can_go_back)
        self.marker.setVisible(can_go_back)
        self.marker.setBounds((1, max(len(steps), 1)))
        self._describe(len(steps))

    def _describe(self, number: int) -> None:
        if not self.steps:
            self.note.setText("Run a fit to see its cost fall.")
            return
        step = self.steps[number - 1]
        chi2 = "" if step.reduced_chi2 is None else f", χ²/n {step.reduced_chi2:.4g}"
        self.note.setText(f"Step {number} of {len(self.steps)}, {step.scale}{chi2}")
        theme.set_tone(self.note, "dim" if number == len(self.steps) else "waiting")
        self.marker.setValue(number)

    def _go_to(self, number: int) -> None:
        self._describe(number)
        if number == len(self.steps):
            self.session.worker.preview(None)
        else:
            self.session.worker.recall(self.steps[number - 1].values)

    def export(self) -> None:
        export.ask_for(self.session, self.board, "convergence")
