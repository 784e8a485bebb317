"""The commands that write something other than the graph. The worker does the writing."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from bie.core.files import Inputs
from bie.graph import attachments
from bie.graph.bypass import whole
from bie.graph.scheduler import Scheduler
from bie.graph.solving import Solution
from bie.gui import chrome
from bie.gui.files import Button, Files
from bie.results import exports, findings

Writer = Callable[[Scheduler, Path], None]


def _write(files: Files, path: Path | None, write: Writer) -> None:
    session, graph = files.session, files.session.graph
    if path:
        session.said.emit(f"Writing {path}…", False)
        session.worker.call(
            lambda cache: write(Scheduler(graph, cache), path),
            lambda _: session.said.emit(f"Wrote {path}", False),
            files.complain,
        )


def _target(files: Files, title: str, kinds: dict[str, str], ending: str = "") -> Path | None:
    patterns = ";;".join(f"{name} (*{suffix})" for name, suffix in kinds.items())
    suggested = files.namesake.with_name(files.namesake.stem + ending)
    return chrome.save_name(files.window, title, patterns, str(suggested))


def outlines(files: Files) -> None:
    _write(files, _target(files, "Export Outlines", exports.FILTERS, "-outlines"), exports.export)


def report(files: Files) -> None:
    def write(scheduler: Scheduler, path: Path) -> None:
        from bie.results import report  # slow to import

        report.write(scheduler, path)

    _write(files, _target(files, "Export a Report", {"Web page": ".html"}), write)


def results(files: Files) -> None:
    saved = [files.session.path] if files.session.path else []

    def write(scheduler: Scheduler, path: Path) -> None:
        from bie.results import folder  # slow to import

        fits = {
            name: scheduler.value(name) for name in findings.finished(scheduler).graph.solvers()
        }
        folder.write(Solution(scheduler, fits), path, saved)

    start = str(files.namesake.parent)
    if name := QFileDialog.getExistingDirectory(files.window, "Folder for the Results", start):
        question, buttons = f"Replace the results in {name}?", Button.Yes | Button.Cancel
        is_free = not Path(name, "summary.json").exists()
        if is_free or chrome.ask(files.window, question, buttons) == Button.Yes:
            _write(files, Path(name), write)


def pack(files: Files) -> None:
    def write(scheduler: Scheduler, path: Path) -> None:
        graph = whole(scheduler.graph)
        Inputs(attachments.paths(graph).values()).protect([path])
        attachments.pack(graph, path)

    _write(files, _target(files, "Pack with Data", {"Zip archive": ".zip"}, "-packed"), write)
