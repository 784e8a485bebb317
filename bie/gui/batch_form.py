"""What a batch is to go through, and how."""

import itertools
import os
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from bie.batch.plan import in_natural_order
from bie.batch.pools import MAX_JOBS, cores
from bie.core.errors import BieError
from bie.core.fields import Choice, File, Number, Text
from bie.graph.document import Graph, own_sources
from bie.results import exports

_EXPORTS = {"roi": "ROI", "roiset": "ROI set", "geojson": "GeoJSON", "labels": "Labels"}


class Request(NamedTuple):
    each: dict[str, list[str]]
    out: Path
    jobs: int
    dask: str | None
    chain: bool
    export: list[str]
    figures: bool


class _Values(QPlainTextEdit):
    def add(self, names: list[str]) -> None:
        self.appendPlainText("\n".join(in_natural_order(names)))

    def insertFromMimeData(self, source: QMimeData) -> None:
        if files := [url.toLocalFile() for url in source.urls() if url.isLocalFile()]:
            self.add(files)
        else:
            super().insertFromMimeData(source)


def _row(*widgets: QWidget) -> QHBoxLayout:
    layout = QHBoxLayout()
    for widget in widgets:
        layout.addWidget(widget, stretch=isinstance(widget, QLineEdit | QComboBox))
    return layout


def _button(text: str, action: Any) -> QPushButton:
    button = QPushButton(text, autoDefault=False)
    button.clicked.connect(action)
    return button


class BatchForm(QWidget):
    def __init__(self, graph: Graph, folder: Path) -> None:
        super().__init__()
        self._folder = folder.absolute()
        settings = {
            f"{name}.{key}": setting
            for name in graph.upstream(graph.ends(), own_sources)
            for key, setting in graph[name].kind.settings.items()
            if isinstance(setting, File | Number | Choice | Text) and key not in graph[name].inputs
        }
        self.setting, self.values = QComboBox(), _Values()
        self.setting.addItems(sorted(settings, key=lambda key: not isinstance(settings[key], File)))
        self.setting.setCurrentText("data.file")
        self.values.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.values.setTabChangesFocus(True)
        self.values.setFixedHeight(96)
        self._add = _button("Add Files…", self._choose_files)
        self.frames = QCheckBox("Every frame of each file")
        self.chain = QCheckBox("Start each fit from the last, one at a time")
        numbered = (self._folder / f"batch-{number}" for number in itertools.count(1))
        self.out = QLineEdit(str(next(path for path in numbered if not path.exists())))
        self.jobs = QSpinBox(minimum=1, maximum=MAX_JOBS, value=cores())
        self.dask = QLineEdit(placeholderText="Or a Dask scheduler, such as tcp://host:8786")
        self.exports = {key: QCheckBox(_EXPORTS.get(key, key.upper())) for key in exports.FORMATS}
        self.figures = QCheckBox("Report", checked=True)
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Go through", _row(self.setting, self._add))
        form.addRow("Values", self.values)
        form.addRow("", _row(self.frames, self.chain))
        form.addRow("Results in", _row(self.out, _button("Choose…", self._choose_out)))
        form.addRow("Also write", _row(self.figures, *self.exports.values()))
        form.addRow("Processes", _row(self.jobs, self.dask))
        self._settings = settings
        self.setting.currentTextChanged.connect(self._suit_setting)
        self._suit_setting()

    def _suit_setting(self) -> None:
        node, _, key = (dotted := self.setting.currentText()).partition(".")
        setting = self._settings.get(dotted)
        self._add.setEnabled(isinstance(setting, File))
        self.frames.setEnabled(key == "file" and f"{node}.frame" in self._settings)
        if isinstance(setting, File):
            hint = f"Drop files here, or type one a line. A pattern will do: {self._folder}/*.tif"
        elif isinstance(setting, Number):
            hint = "Such as 10,55,100 or start:stop:step" + ", or all" * (key == "frame")
        else:
            hint = "One a line: " + ", ".join(getattr(setting, "choices", ["any text"]))
        self.values.setPlaceholderText(hint)

    def _choose_files(self) -> None:
        patterns = getattr(self._settings[self.setting.currentText()], "patterns", "*")
        kinds = f"Data ({patterns});;All files (*)"
        if names := QFileDialog.getOpenFileNames(self, "Add Files", str(self._folder), kinds)[0]:
            self.values.add(names)

    def _choose_out(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Results Folder", str(self._folder)):
            self.out.setText(name)

    def _path(self, text: str) -> Path:
        """The window has no working directory that the user knows of."""
        return self._folder / os.path.expanduser(text.strip('"'))  # noqa: PTH111 (never raises)

    def request(self) -> Request:
        dotted = self.setting.currentText()
        values = [line.strip() for line in self.values.toPlainText().splitlines() if line.strip()]
        if not dotted or not values:
            raise BieError("Give some values to go through.")
        if not self.out.text().strip():
            raise BieError("Choose a folder for the results.")
        if isinstance(self._settings[dotted], File):
            values = [str(self._path(value)) for value in values]
        each = {dotted: values}
        if self.frames.isEnabled() and self.frames.isChecked():
            each[f"{dotted.partition('.')[0]}.frame"] = ["all"]
        export = [key for key, box in self.exports.items() if box.isChecked()]
        out, dask = self._path(self.out.text().strip()), self.dask.text().strip() or None
        chain, figures = self.chain.isChecked(), self.figures.isChecked()
        return Request(each, out, self.jobs.value(), dask, chain, export, figures)
