"""A fit's progress: each term of the cost, step by step, and a slider to go back through it."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QSlider, QVBoxLayout, QWidget

from bie.core.display import Line, Plot
from bie.core.model import Scale, Step
from bie.gui import chrome, theme
from bie.gui.session import Session
from bie.gui.views import export
from bie.gui.views.heading import small_font
from bie.gui.views.plot import PlotView

_NEGLIGIBLE = 0.01
"""A term that fades to nothing would flatten the others on a logarithmic axis."""


def plots(steps: Sequence[Step]) -> tuple[Plot, Plot]:
    """χ² per pixel, which can be compared between scales, and the terms, which cannot."""
    x = np.arange(1.0, len(steps) + 1)
    breaks = [first - 1 for first, _, _ in stages(steps)[1:]]

    is_positive = all(step.energy > 0 for step in steps)

    def line(name: str, heights: Sequence[float], style: Any = "solid") -> Line:
        return Line(
            name,
            np.insert(x, breaks, np.nan),
            np.insert(np.maximum(heights, _NEGLIGIBLE if is_positive else -np.inf), breaks, np.nan),
            style,
        )

    names = dict.fromkeys(name for step in steps for name in step.terms)
    terms = [line(name, [step.terms.get(name, np.nan) for step in steps]) for name in names]
    if len(terms) != 1:
        terms.append(line("total", [step.energy for step in steps], "dashed" if terms else "solid"))
    chi2 = Line("χ² per pixel", x, np.array([step.reduced_chi2 for step in steps], float))
    return Plot("", "", [chi2], logarithmic=True), Plot("", "", terms, logarithmic=is_positive)


def stages(steps: Sequence[Step]) -> list[tuple[int, int, Scale]]:
    """The first and last step at each scale, counting from 1."""
    runs = [list(run) for _, run in groupby(enumerate(steps, 1), lambda own: own[1].scale)]
    return [(run[0][0], run[-1][0], run[0][1].scale) for run in runs]


class _Stages(pg.GraphicsObject):
    """Shades every other scale of the fit, and names those that have room."""

    def __init__(self, is_named: bool) -> None:
        super().__init__()
        self._is_named = is_named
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
            painter.drawText(
                area,
                Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop,
                text * self._is_named,
            )


class Convergence(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.board = session, pg.GraphicsLayoutWidget()
        self.steps: Sequence[Step] = ()
        self._recalled = 1
        self.charts = PlotView(), PlotView()
        self.bands = _Stages(is_named=True), _Stages(is_named=False)
        self.markers = pg.InfiniteLine(movable=True), pg.InfiniteLine(movable=True)
        self.board.setMinimumHeight(50)
        self.board.ci.setContentsMargins(0, 0, 4, 0)
        self.board.ci.setSpacing(0)
        self.charts[0].vb.setDefaultPadding(0.2)  # room for the scales' names
        for row, (chart, bands, marker) in enumerate(
            zip(self.charts, self.bands, self.markers, strict=True)
        ):
            self.board.addItem(chart, row, 0)
            chart.setMouseEnabled(False, False)
            chart.getAxis("left").setWidth(42)
            chart.showAxis("bottom", row == 1)
            chart.vb.addItem(bands, ignoreBounds=True)
            chart.vb.addItem(marker, ignoreBounds=True)
            marker.sigDragged.connect(self._follow_marker)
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
        session.reported.connect(self._refresh)
        session.replaced.connect(self._refresh)
        theme.on_change(self._restyle)
        self._restyle()
        self._draw(())
        self._refresh()

    def sizeHint(self) -> QSize:
        return QSize(300, 220)

    def _restyle(self) -> None:
        self.board.setBackground(theme.colours().background)
        for chart, marker in zip(self.charts, self.markers, strict=True):
            marker.setPen(theme.colours().dim)
            chart.restyle()

    def _refresh(self) -> None:
        if (report := self.session.report).is_preview:
            if report.graph is self.session.graph and self.steps:  # a report may have crossed it
                self._describe(min(self._recalled, len(self.steps)))
            return
        if report.progress.steps is not self.steps:
            self._draw(report.progress.steps)
        can_go_back = len(self.steps) > 1 and not self.session.running
        for marker in self.markers:
            marker.setVisible(can_go_back)
        self.slider.setEnabled(can_go_back)
        self._describe(len(self.steps))

    def _draw(self, steps: Sequence[Step]) -> None:
        self.steps = steps
        self.board.ci.setOpacity(bool(steps))
        with QSignalBlocker(self.slider):
            self.slider.setRange(1, max(len(steps), 1))
        if not steps:
            return
        for chart, bands, marker, plot in zip(
            self.charts, self.bands, self.markers, plots(steps), strict=True
        ):
            chart.draw(plot)
            chart.setXRange(0.5, len(steps) + 0.51, padding=0.01)
            bands.stages = stages(steps)
            bands.update()
            marker.setBounds((1, len(steps)))

    def _describe(self, number: int) -> None:
        if not self.steps:
            self.note.setText("A fit's cost is plotted here as it runs.")
            return
        step = self.steps[number - 1]
        with QSignalBlocker(self.slider):
            self.slider.setValue(number)
        chi2 = "" if step.reduced_chi2 is None else f", χ²/n {step.reduced_chi2:.4g}"
        self.note.setText(f"Step {number} of {len(self.steps)}, {step.scale}{chi2}")
        theme.set_tone(self.note, "dim" if number == len(self.steps) else "waiting")
        for marker in self.markers:
            marker.setValue(number)

    def _follow_marker(self, marker: pg.InfiniteLine) -> None:
        self.slider.setValue(round(marker.value()))

    def _go_to(self, number: int) -> None:
        self._recalled = number
        self._describe(number)
        if number == len(self.steps):
            self.session.worker.preview(None)
        else:
            self.session.worker.recall(self.steps[number - 1].values)

    def export(self) -> None:
        export.of_view(self.session, self.board, "convergence")
