"""The pane that shows the viewed node, and edits its geometry."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from bie.core.display import Plot
from bie.graph.document import Graph
from bie.gui import chrome, theme
from bie.gui.editor.profiling import profiles
from bie.gui.editor.workbench import Workbench
from bie.gui.session import Session
from bie.gui.views import export
from bie.gui.views.board import Board
from bie.gui.views.contrast import ContrastPopup
from bie.gui.views.numbers import Numbers
from bie.gui.views.picture import PictureView, frame_of
from bie.gui.views.toolbar import Toolbar


class _Host:
    """The session, as the editor needs it."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def graph(self) -> Graph:
        return self._session.graph

    def edit(self, label: str, edit: Callable[[Graph], Graph], merge: bool = False) -> bool:
        session, data = self._session, self._session.report.sight.data
        is_made = session.edit(label, edit, merge)
        if session.viewed not in session.graph.nodes:  # its last outline was deleted
            session.select(next((name for name in data if name in session.graph.nodes), None))
        return is_made

    def preview(self, graph: Graph | None) -> None:
        self._session.worker.preview(graph)

    def select(self, name: str) -> None:
        self._session.select(name)


def _line_of_text(alignment: Qt.AlignmentFlag) -> QLabel:
    """It takes the room that it is given, so new text never moves the pictures."""
    label = theme.plain_label(tone="dim")
    label.setWordWrap(False)
    label.setAlignment(alignment)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return label


class Viewer(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.board = session, Board()
        self.bench = Workbench(_Host(session), self._ask)
        self.table, self.toolbar = Numbers(self.bench.editor), Toolbar(self)
        self.notice = theme.plain_label(tone="dim")
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.notice.setMargin(24)
        self.status = _line_of_text(Qt.AlignmentFlag.AlignLeft)
        self.caption = _line_of_text(Qt.AlignmentFlag.AlignRight)
        self._plots: list[Plot] = []
        self._lay_out()
        self.board.worked.connect(self.follow_tool)
        self.board.pointed.connect(self._write_status)
        self.board.bar_clicked.connect(self.adjust_contrast)
        self.table.worked.connect(self.follow_tool)
        session.reported.connect(self._take_report)
        session.replaced.connect(self._start_afresh)
        session.changed.connect(self._freeze_in_a_run)
        self._take_report()

    def _lay_out(self) -> None:
        self._pages, beside = QStackedWidget(), QSplitter(childrenCollapsible=False)
        self._pages.addWidget(self.notice)
        self._pages.addWidget(self.board)
        beside.addWidget(self._pages)
        beside.addWidget(self.table)
        beside.setStretchFactor(0, 1)
        beside.setSizes([700, 280])
        foot, layout = QHBoxLayout(), QVBoxLayout(self)
        foot.setContentsMargins(6, 2, 6, 2)
        foot.addWidget(self.status, 1)
        foot.addWidget(self.caption, 100)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.toolbar)
        layout.addWidget(beside, 1)
        layout.addLayout(foot)

    def _start_afresh(self) -> None:
        self.bench.take_up("edit")
        self.board.forget()
        self._take_report()

    def _freeze_in_a_run(self) -> None:
        if self.session.running and self.bench.editor.figures:
            self._take_report()

    def _take_report(self) -> None:
        report = self.session.report
        is_live = self.session.running or any(
            state.mood == "running" for state in report.states.values()
        )
        is_past = report.is_preview and report.graph is self.session.graph
        self.bench.show(report.graph, report.viewed, report.sight, not (is_live or is_past))
        if not report.is_preview:
            self.bench.probing.cancel()
        if state := report.states.get(report.viewed or ""):
            self.notice.setText(f"{report.viewed}: {state.text}")
        elif report.graph.nodes and not report.states:
            self.notice.setText("Computing…")
        else:
            self.notice.setText("Click a node to see its output here.")
        self.redraw()

    def redraw(self) -> None:
        bench, sight = self.bench, self.bench.sight
        alone = self.toolbar.offer([panel.title for panel in sight.panels])
        panels = list(sight.panels if alone < 0 else sight.panels[alone : alone + 1])
        subject = frame_of(sight.pictures[0]) if sight.pictures else None
        arrows = sight.arrows if panels and frame_of(panels[0]) == subject else None
        if bench.tool is bench.profiling and panels:  # one picture leaves room for the profiles
            subject = frame_of(panels[0])
            alike = [picture for picture in sight.pictures if frame_of(picture) == subject]
            panels = [panels[0], *profiles(alike, bench.profiling.ends)]
        self.board.subject = subject
        self._pages.setCurrentWidget(self.board if panels else self.notice)
        self._plots = [panel for panel in panels if isinstance(panel, Plot)]
        self.board.draw(panels, arrows, self.session.report.is_preview)
        self.table.setVisible(self.toolbar.table.isChecked())
        self._follow()

    def follow_tool(self) -> None:
        """After the tool or the selection may have changed."""
        if self.bench.profiling in (self.bench.tool, self.board.tool):
            self.redraw()
        else:
            self._follow()
            self.board.redraw_marks()

    def _follow(self) -> None:
        self.board.tool = self.bench.tool
        self.toolbar.follow()
        if self.toolbar.table.isChecked():
            self.table.follow(self._plots, self.bench.tool is not self.bench.profiling)
        self._write_status()

    def _write_status(self) -> None:
        sight, reading = self.bench.sight, self.board.read_out()
        status = reading if reading and not self.bench.tool.draws else self.bench.tool.hint
        self.status.setText(status * bool((sight.pictures and not sight.is_wrong) or reading))
        text, is_wrong = self.bench.probing.verdict or (
            sight.caption * bool(sight.panels),
            sight.is_wrong,
        )
        metrics = self.caption.fontMetrics()
        self.caption.setText(
            metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.width() - 24)
        )
        self.caption.setToolTip(theme.as_markup(text))
        theme.set_tone(self.caption, "error" if is_wrong else "text")
        # In steps, so that a changing digit does not lay the pane out again.
        self.caption.setMaximumWidth(-(-metrics.horizontalAdvance(text) // 40) * 40)

    def take_up(self, tool: str) -> None:
        self.bench.take_up(tool)
        self.board.setFocus()

    def show_all(self) -> None:
        self.board.show_all()

    def show_gradient(self) -> None:
        self.session.worker.show_gradient(self.toolbar.gradient.isChecked())

    def adjust_contrast(self, view: PictureView | None = None) -> None:
        """Of the picture whose colour bar was clicked, or else the first."""
        if view := view or next((own for own in self.board.pictures if own.picture.image), None):
            popup = ContrastPopup(self, view.picture, self.board.contrasts, self.redraw)
            corner = self.board.mapFromScene(view.sceneBoundingRect().topRight())
            chrome.pop_up(popup, self.board.mapToGlobal(corner))

    def export(self) -> None:
        self.board.is_exporting = True
        try:
            export.of_view(self.session, self.board, self.session.viewed or "view")
        finally:
            self.board.is_exporting = False
            self.board.redraw_marks()

    def _ask(
        self, job: Callable[[Any], Any], done: Callable[[Any], None], failed: Callable[[str], None]
    ) -> None:
        def then_follow(take: Callable[[Any], None], answer: Any) -> None:
            take(answer)
            self.follow_tool()

        self.session.worker.ask(job, partial(then_follow, done), partial(then_follow, failed))
