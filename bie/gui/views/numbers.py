"""The table beside the pictures: coordinates that are linked to the editor, or a plot's numbers."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import QHeaderView

from bie.core.display import Plot
from bie.core.fields import Number
from bie.gui.editor.editor import Editor
from bie.gui.editor.figure import Figure
from bie.gui.editor.free_form import PolygonFigure
from bie.gui.views.table import Cell, Index, Role, Sheet, Table

_HEADINGS = "x", "y", "corner", "lock"
_COORDINATE = Number(doc="")


class _Coordinates(Sheet):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.figure: Figure | None = None
        self.decimals = 0

    def _is_switch(self, index: Index) -> bool:
        if self.figure is None or index.column() < 2:
            return False
        return index.column() == 3 or not self.figure.handles[index.row()]

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if self._is_switch(index):
            return flags | Qt.ItemFlag.ItemIsUserCheckable
        return flags | Qt.ItemFlag.ItemIsEditable if self.figure and index.column() < 2 else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.figure and index.column() < 2 and role == Role.DisplayRole:
            return f"{self.rows[index.row()][index.column()]:z.{self.decimals}f}"
        if self.figure is None or index.column() < 2:
            return super().data(index, role)
        if not self._is_switch(index):
            return "handle" if role == Role.DisplayRole else None
        is_on = self.rows[index.row()][index.column()]
        state = Qt.CheckState.Checked if is_on else Qt.CheckState.Unchecked
        return state if role == Role.CheckStateRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row, column, editor = index.row(), index.column(), self._editor
        if self.figure is None or value == self.data(index, Role.EditRole):
            return False
        alone = np.arange(len(self.rows)) == row

        def changed(figure: Figure) -> Figure:
            if column < 2:
                point = figure.points[row].copy()
                point[column] = _COORDINATE.parse(value)
                return editor.unlocked(figure, alone).moved(
                    alone, lambda points: point + (points - points[row])
                )
            assert isinstance(figure, PolygonFigure)
            switch = figure.with_corners if column == 2 else figure.with_locks
            return switch(alone, not self.rows[row][column])

        editor.commit("Edit a point of", changed)
        return True


class Numbers(Table):
    worked = Signal()

    def __init__(self, editor: Editor) -> None:
        self._coordinates = _Coordinates(editor)
        super().__init__(self._coordinates)
        self._editor, self._is_following = editor, False
        self.horizontalHeader().setMinimumSectionSize(36)
        self.setStyleSheet("QTableView::indicator:unchecked { border: 1px solid #808890 }")
        self.selectionModel().selectionChanged.connect(self._choose)

    def follow(self, plots: Sequence[Plot], may_edit: bool) -> None:
        """Show the active figure, or else the plots."""
        self._coordinates.figure = figure = self._editor.active if may_edit else None
        self._is_following, header = True, self.horizontalHeader()
        if figure is None:
            self.sheet.fill(*_columns(plots))
            header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        else:
            size = np.ptp(figure.points, axis=0).max() or 1.0
            self._coordinates.decimals = max(4 - int(np.floor(np.log10(size))), 0)
            marks = [figure.corners, figure.locked] * figure.is_free_form
            rows = np.column_stack([figure.points, *marks]).tolist()
            self.sheet.fill(_HEADINGS[: 2 + len(marks)], rows)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            for column, width in zip(range(2, 2 + len(marks)), (54, 38), strict=False):
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
                header.resizeSection(column, width)
            self._select(np.flatnonzero(self._editor.chosen).tolist())
        self._is_following = False

    def _select(self, rows: list[int]) -> None:
        if rows != self.chosen_rows():
            selection, flag = QItemSelection(), QItemSelectionModel.SelectionFlag
            for index in (self.sheet.index(row, 0) for row in rows):
                selection.select(index, index)
            self.selectionModel().select(selection, flag.ClearAndSelect | flag.Rows)
            if rows:
                self.scrollTo(self.sheet.index(rows[0], 0))

    def _choose(self) -> None:
        if (figure := self._coordinates.figure) and not self._is_following:
            self._editor.choose(figure, np.isin(np.arange(len(figure.points)), self.chosen_rows()))
            self.worked.emit()


def _columns(plots: Sequence[Plot]) -> tuple[list[str], list[tuple[Cell, ...]]]:
    """A column for each line, after one for its x unless that is the last line's."""
    headings, columns, x = [], [], None
    for plot in plots:
        for line in plot.lines:
            if x is None or not np.array_equal(x, line.x):
                x = line.x
                headings.append(plot.x_label)
                columns.append(x.tolist())
            headings.append(line.label or plot.title)
            columns.append(line.y.tolist())
    return headings, list(zip_longest(*columns))
