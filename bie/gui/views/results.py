"""The graph's measures and fitted numbers, with their error bars."""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QPushButton, QVBoxLayout, QWidget

from bie.core.values import Quantity, summary
from bie.gui import theme
from bie.gui.report import Report
from bie.gui.session import Session
from bie.gui.verdict import FOR_ERROR_BARS
from bie.gui.views.table import Cell, Sheet, Table


class _Quantities(Table):
    def __init__(self) -> None:
        super().__init__(Sheet())
        self._shown: Mapping[str, Quantity] = {}
        self.verticalHeader().hide()
        self.horizontalHeader().hide()

    def fill(self, found: Mapping[str, float]) -> None:
        self._shown = {k: v if isinstance(v, Quantity) else Quantity(v) for k, v in found.items()}
        self.sheet.fill(("quantity", "value"), [(k, summary(v)) for k, v in self._shown.items()])
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)

    def in_full(self) -> Sequence[Sequence[Cell]]:
        return [
            ("quantity", "value", "sd", "unit", "95% from", "95% to"),
            *(
                (
                    name,
                    own,
                    "undetermined" if own.sd == math.inf else own.sd,
                    own.unit,
                    *(own.interval or (None, None)),
                )
                for name, own in self._shown.items()
            ),
        ]


class Results(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.table, self.note = session, _Quantities(), theme.plain_label()
        self.button = QPushButton("Copy")
        self.button.setToolTip(
            "Copy for a spreadsheet, with 95% intervals: the selected rows, or else all"
        )
        self.button.clicked.connect(self._copy)
        foot, layout = QHBoxLayout(), QVBoxLayout(self)
        foot.addWidget(self.note, 1)
        foot.addWidget(self.button)
        layout.setContentsMargins(4, 2, 4, 4)
        layout.setSpacing(4)
        layout.addWidget(self.table)
        layout.addLayout(foot)
        session.reported.connect(self._refresh)
        session.replaced.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if (report := self.session.report).is_preview:
            return
        self.table.fill(report.quantities)
        self.button.setEnabled(bool(report.quantities))
        text, tone = _verdict(report, self.session.running)
        self.note.setText(text)
        reasons = (f"{name}: {fit.stop_reason}" for name, fit in report.fits.items() if fit)
        self.note.setToolTip(
            theme.as_markup("\n".join(reasons)) if any(report.fits.values()) else ""
        )
        theme.set_tone(self.note, tone)

    def _copy(self) -> None:
        self.table.copy()
        self.session.said.emit("Copied the results.", False)


def _verdict(report: Report, is_running: bool) -> tuple[str, theme.Tone]:
    """How far the numbers can be trusted."""
    if is_running:
        return "Running…", "dim"
    if any(state.mood == "error" for state in report.states.values()) and not report.quantities:
        return "A node has an error, so there are no results.", "error"
    missing = [name for name, fit in report.fits.items() if fit is None]
    if set(missing) & set(report.graph.optimizers()):
        return "Not fitted as it stands. Press Run.", "waiting"
    if missing:
        return f"{missing[0]} has no result.", "waiting"
    if unfinished := [name for name, fit in report.fits.items() if fit and not fit.converged]:
        return f"{unfinished[0]} did not converge.", "waiting"
    if any(getattr(own, "sd", None) for own in report.quantities.values()):
        return "± one standard deviation", "dim"
    if not report.quantities:
        return "Measures and fitted numbers appear here.", "dim"
    return FOR_ERROR_BARS * bool(report.fits), "dim"
