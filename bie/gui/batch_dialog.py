"""The open graph run over many files, frames or values."""

import threading
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QCoreApplication, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QColor, QDesktopServices
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from bie.batch import Batch, Row
from bie.core.errors import BieError
from bie.core.values import summary
from bie.graph.document import Graph
from bie.gui import theme
from bie.gui.batch_form import BatchForm, Request


class _Rows(QAbstractTableModel):
    rows: list[Row] = []
    _quantities: list[str] = []

    def show(self, rows: list[Row]) -> None:
        names = list(dict.fromkeys(name for row in rows for name in row.quantities))
        if rows and len(rows) == len(self.rows) and names == self._quantities:
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(names) + 1), [])
        else:
            self.beginResetModel()
            self.rows, self._quantities = rows, names
            self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return 2 + len(self._quantities)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_name = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return ["Run", "Status", *self._quantities][section] if is_name else None

    def data(self, index: Any, role: int = 0) -> Any:
        row, column = self.rows[index.row()], index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            if column < 2:
                return (row.folder.name, row.status)[column]
            value = row.quantities.get(self._quantities[column - 2])
            return "" if value is None else summary(value)
        if role == Qt.ItemDataRole.ToolTipRole and row.message:
            return theme.as_markup(row.message)
        if role == Qt.ItemDataRole.ForegroundRole and row.status != "converged":
            return QColor(theme.colours().dim if row.status == "waiting" else theme.colours().error)
        return None


class _Running(threading.Thread):
    """Touches no widget. The dialog looks at it from time to time."""

    def __init__(self, graph: Graph, request: Request) -> None:
        super().__init__(name="bie-batch")
        self._graph, self.request = graph, request
        self.batch: Batch | None = None
        self.fault, self.stopping = "", threading.Event()

    def run(self) -> None:
        each, out, jobs, dask, chain, export, figures = self.request
        try:
            self.batch = Batch(self._graph, each, out, chain=chain, export=export, figures=figures)
            self.batch.run(jobs, dask, lambda _: self.stopping.is_set())
        except Exception as error:
            is_ours = isinstance(error, BieError)
            self.fault = str(error) if is_ours else f"{type(error).__name__}: {error}"


class BatchDialog(QDialog):
    opened = Signal(Path)
    """The user asks to see one run's fitted graph."""

    def __init__(self, graph: Graph, folder: Path | str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Batch")
        self._graph = graph
        self._running: _Running | None = None
        self.form, self.rows = BatchForm(graph, Path(folder)), _Rows(self)
        self.table, self.progress = QTableView(), QProgressBar()
        self.table.setModel(self.rows)
        self.table.verticalHeader().hide()
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.horizontalHeader().setDefaultSectionSize(150)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.table.doubleClicked.connect(self._open_run)
        self.table.selectionModel().currentChanged.connect(self._refresh)
        self.progress.setFormat("%v of %m")
        self.progress.hide()
        self.status = theme.plain_label("Each run gets a folder, and all share table.csv.", "dim")
        self.start, self._reveal = QPushButton("Start"), QPushButton("Open Folder")
        close = QPushButton("Close")
        self.start.setDefault(True)
        self._reveal.setEnabled(False)
        self.start.clicked.connect(self._start_or_stop)
        self._reveal.clicked.connect(self._open_folder)
        close.clicked.connect(self.reject)
        buttons = QHBoxLayout()
        buttons.addWidget(self._reveal)
        buttons.addStretch()
        buttons.addWidget(close)
        buttons.addWidget(self.start)
        layout = QVBoxLayout(self)
        for widget in self.form, self.table, self.progress, self.status:
            layout.addWidget(widget, stretch=widget is self.table)
        layout.addLayout(buttons)
        self.resize(760, 640)
        self.form.values.setFocus()
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._refresh)
        self.finished.connect(self.stop)

    @property
    def is_running(self) -> bool:
        return self._running is not None and self._running.is_alive()

    def stop(self) -> None:
        if self._running is not None:
            self._running.stopping.set()

    def _start_or_stop(self) -> None:
        if self.is_running:
            return self.stop()
        try:
            self._running = running = _Running(self._graph, self.form.request())
        except BieError as error:
            return self._say(str(error), "error")
        self.destroyed.connect(lambda: running.stopping.set())
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self.stop)
        running.start()
        self._timer.start()
        return self._refresh()

    def _refresh(self) -> None:
        if (running := self._running) is None:
            return
        is_running = running.is_alive()
        self.rows.show(rows := list(running.batch.rows) if running.batch else [])
        waiting = len(rows) - len(running.batch.done) if running.batch else 0
        self.progress.setRange(0, len(rows))
        self.progress.setValue(len(rows) - waiting)
        self.progress.setVisible(is_running)
        self.form.setEnabled(not is_running)
        self.start.setText("Stop" if is_running else "Start")
        self._reveal.setEnabled(running.request.out.is_dir())
        if not is_running:
            self._timer.stop()
        if running.fault:
            self._say(running.fault, "error")
        elif (row := self._current()) and row.message:
            self._say(f"{row.folder.name}: {row.message}", "error")
        elif running.batch is None:
            self._say("Checking the graph and files.", "dim")
        else:
            hint = "Start goes on from here." if waiting else "Double-click a run to open it."
            self._say(f"{running.batch}. {'' if is_running else hint}", "text")

    def _current(self) -> Row | None:
        index = self.table.currentIndex()
        return self.rows.rows[index.row()] if index.isValid() else None

    def _say(self, text: str, tone: theme.Tone) -> None:
        self.status.setText(text)
        theme.set_tone(self.status, tone)

    def _open_run(self) -> None:
        if (row := self._current()) and row.status in ("converged", "not converged"):
            self.opened.emit(row.folder / "fitted.bie")

    def _open_folder(self) -> None:
        if self._running is not None:
            QDesktopServices.openUrl(QUrl.fromLocalFile(self._running.request.out))
