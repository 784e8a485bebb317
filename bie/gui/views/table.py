"""A table of text and numbers that copies into a spreadsheet."""

import csv
import io
import math
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
)
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from bie.gui import chrome, icons, theme
from bie.io.tables import as_text

Cell = str | float | None
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()


def to_clipboard(rows: Sequence[Sequence[Cell]]) -> None:
    """Numbers keep their digits, and get the decimal mark that the user's spreadsheet expects."""

    def written(cell: Cell) -> str:
        if isinstance(cell, str):
            return as_text(cell)
        if cell is None or math.isnan(cell):
            return ""
        return f"{cell:.15g}".replace(".", QLocale().decimalPoint())

    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(map(written, row) for row in rows)
    QApplication.clipboard().setText(text.getvalue())


class Sheet(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.headings: Sequence[str] = ()
        self.rows: Sequence[Sequence[Cell]] = ()

    def fill(self, headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        """The selection and the scrolling stay while the shape does."""
        if rows and headings == self.headings and len(rows) == len(self.rows):
            self.rows = rows
            self.dataChanged.emit(
                self.index(0, 0), self.index(len(rows) - 1, len(headings) - 1), []
            )
        else:
            self.beginResetModel()
            self.headings, self.rows = headings, rows
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if role != Role.DisplayRole:
            return None
        return self.headings[section] if orientation == Qt.Orientation.Horizontal else str(section)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole, Role.TextAlignmentRole):
            return None
        cell = self.rows[index.row()][index.column()]
        if role == Role.TextAlignmentRole:
            side = (
                Qt.AlignmentFlag.AlignLeft if isinstance(cell, str) else Qt.AlignmentFlag.AlignRight
            )
            return side | Qt.AlignmentFlag.AlignVCenter
        if isinstance(cell, str):
            return theme.as_markup(cell) if role == Role.ToolTipRole else cell
        if cell is None or math.isnan(cell):
            return None
        return f"{cell:.6g}" if role == Role.DisplayRole else f"{cell:.15g}"


class Table(QTableView):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__()
        self.sheet = sheet
        self.setModel(sheet)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = QKeySequence.StandardKey.Copy
        chrome.action(self, "", "Copy", self.copy, copy, icon=icons.COPY, local=True)

    def sizeHint(self) -> QSize:
        return QSize(280, 150)

    def chosen_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def in_full(self) -> Sequence[Sequence[Cell]]:
        """What is copied: the headings, and then a row for each on show."""
        return [self.sheet.headings, *self.sheet.rows]

    def copy(self) -> None:
        """The selected rows, or else all."""
        headings, *rows = self.in_full()
        to_clipboard([headings, *([rows[row] for row in self.chosen_rows()] or rows)])
