"""The viewer's commands, and the bar that holds them."""

from collections.abc import Callable
from functools import partial
from math import pi
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QComboBox, QSizePolicy, QToolBar, QWidget

from bie.gui import chrome, icons
from bie.gui.editor.free_form import PolygonFigure
from bie.gui.editor.workbench import PURPOSES, SHAPES

if TYPE_CHECKING:
    from bie.gui.views.viewer import Viewer

ALL = "All panels"
_TOOLS = {
    "edit": ("Edit Points", "S", icons.EDIT),
    "pan": ("Pan", "H", icons.PAN),
    "polygon": ("Draw a Polygon", "P", icons.POLYGON),
    "spline": ("Draw a Spline", "N", icons.SPLINE),
    "bezier": ("Draw a Bezier", "B", icons.BEZIER),
    "circle": ("Draw a Circle", "O", icons.CIRCLE),
    "ellipse": ("Draw an Ellipse", "E", icons.ELLIPSE),
    "rectangle": ("Draw a Rectangle", "R", icons.RECTANGLE),
    "profile": ("Line Profile", "I", icons.PROFILE),
    "probe": ("Probe the Fit", "F", icons.PROBE),
}
_STYLE = """
QToolButton { border: none; border-radius: 3px; padding: 4px }
QToolButton:hover { background: #30808890 }
QToolButton:checked { background: #664d9de0 }
"""
_ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, 1), "Down": (0, -1)}


class Toolbar(QToolBar):
    """Keys that are plain letters or arrows work while the pictures have the focus."""

    def __init__(self, viewer: "Viewer") -> None:
        super().__init__()
        self._viewer, bench, board = viewer, viewer.bench, viewer.board
        self.setIconSize(QSize(18, 18))
        self.setStyleSheet(_STYLE)
        editor, group, self.tools = bench.editor, QActionGroup(self), dict[str, QAction]()
        for name, (text, key, icon) in _TOOLS.items():
            take_up = partial(viewer.take_up, name)
            self.tools[name] = self._local(
                "Shape/Tool", text, take_up, key, icon=icon, checkable=True
            )
            group.addAction(self.tools[name])
        self.purpose = _menu_of(list(PURPOSES), "What a drawn shape becomes", bench.set_purpose)
        self.on_points = [
            self._local(
                "Shape", "Insert a Point", editor.insert_after_chosen, "Ins", icon=icons.INSERT
            ),
            self._local(
                "Shape",
                "Delete Points",
                lambda: bench.tool.take_back(),
                "Del",
                "Backspace",
                icon=icons.DELETE,
            ),
            self._local("Shape", "Corner or Smooth", editor.switch_corners, "C", icon=icons.CORNER),
            self._local("Shape", "Lock or Unlock", editor.switch_locks, "L", icon=icons.LOCK),
        ]
        self._add_keys()
        action = partial(chrome.action, viewer, "View")
        self.table = action(
            "&Table of Numbers", viewer.redraw, "Ctrl+T", icon=icons.TABLE, checkable=True
        )
        self.gradient = action(
            "&Gradient of the Cost",
            viewer.show_gradient,
            "Ctrl+G",
            icon=icons.GRADIENT,
            checkable=True,
        )
        contrast = action("&Contrast…", viewer.adjust_contrast, icon=icons.CONTRAST)
        whole = action("Whole &Image", viewer.show_all, "Ctrl+1", icon=icons.WHOLE)
        export = chrome.action(viewer, "File/Export", "&View…", viewer.export, icon=icons.EXPORT)
        export.setToolTip("Export the view to PNG or SVG")
        self.panel = _menu_of([ALL], "Show every panel, or one alone", lambda _: viewer.redraw())

        tools, gap = self.tools, QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addActions([tools["edit"], tools["pan"]])
        self.addSeparator()
        self.addActions([tools[name] for name in SHAPES])
        self.addWidget(self.purpose)
        self.addSeparator()
        self.addActions(self.on_points)
        self.addSeparator()
        self.addActions([tools["profile"], tools["probe"], self.gradient, self.table])
        self.addWidget(gap)
        self.addWidget(self.panel)
        self.addActions([contrast, whole, export])
        board.menu.addActions([*self.on_points, board.menu.addSeparator(), contrast, whole])
        board.menu.addAction("Export…", viewer.export)

    def _local(
        self,
        place: str,
        text: str,
        do: Callable[[], object],
        *keys: str,
        icon: str = "",
        checkable: bool = False,
    ) -> QAction:
        def triggered() -> None:
            do()
            self._viewer.follow_tool()

        return chrome.action(
            self._viewer.board,
            place,
            text,
            triggered,
            *keys,
            icon=icon,
            local=True,
            checkable=checkable,
        )

    def _add_keys(self) -> None:
        bench, board = self._viewer.bench, self._viewer.board
        editor = bench.editor
        self._local("Shape", "Select All Points", editor.choose_all, "Ctrl+A")
        self._local("", "Finish", lambda: bench.tool.finish(), "Return", "Enter")
        self._local("", "Cancel", bench.cancel, "Esc")
        for text, factor, key in (
            ("Turn Left", np.exp(1j * pi / 36), "["),
            ("Turn Right", np.exp(-1j * pi / 36), "]"),
            ("Enlarge", 1.02, ">"),
            ("Shrink", 1 / 1.02, "<"),
        ):
            self._local("Shape/Transform", text, partial(editor.turn, complex(factor)), key)
        for key, way in _ARROWS.items():
            for held, pixels in ("", 1), ("Shift+", 10), ("Ctrl+", 0.1):
                self._local("", "Nudge", partial(bench.nudge, np.multiply(way, pixels)), held + key)
        self._local("View", "Zoom In on the Image", partial(board.zoom, 1.5), "+", "=")
        self._local("View", "Zoom Out of the Image", partial(board.zoom, 1 / 1.5), "-")

    def follow(self) -> None:
        bench = self._viewer.bench
        editor, has_picture = bench.editor, bool(bench.sight.pictures)
        has_points = isinstance(editor.active, PolygonFigure) and bool(editor.chosen.any())
        for action in self.on_points:
            action.setEnabled(has_points)
        self.on_points[1].setEnabled(editor.can_delete or bench.tool.draws)
        for action in self.tools.values():
            action.setEnabled(has_picture)
        self.tools[bench.tool_name].setChecked(True)

    def offer(self, titles: list[str]) -> int:
        """List the panels, and say which is to be shown alone: -1 for none."""
        panel, wanted = self.panel, self.panel.currentText()
        if titles != [panel.itemText(row) for row in range(1, panel.count())]:
            panel.clear()
            panel.addItems([ALL, *titles])
            panel.setCurrentText(wanted)
        return panel.currentIndex() - 1


def _menu_of(items: list[str], tip: str, chosen: Callable[[str], object]) -> QComboBox:
    box = QComboBox(toolTip=tip, focusPolicy=Qt.FocusPolicy.TabFocus)
    box.addItems(items)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(11)
    box.view().setMinimumWidth(190)
    box.textActivated.connect(chosen)
    return box
