"""The commands that write something other than the graph. The worker does the writing."""

from collections.abc import Callable
from pathlib import Path

from bie.core.files import require_no_input
from bie.graph import attachments
from bie.graph.bypass import whole
from bie.graph.scheduler import Scheduler
from bie.gui import chrome
from bie.gui.files import Files
from bie.results import exports


def _write(
    files: Files,
    title: str,
    kinds: dict[str, str],
    ending: str,
    write: Callable[[Scheduler, Path], None],
) -> None:
    session, namesake = files.session, files.namesake
    patterns = ";;".join(f"{name} (*{suffix})" for name, suffix in kinds.items())
    suggested = str(namesake.with_name(namesake.stem + ending))
    if path := chrome.save_name(files.window, title, patterns, suggested):
        graph = session.graph
        session.said.emit(f"Writing {path}…", False)
        session.worker.call(
            lambda cache: write(Scheduler(graph, cache), path),
            lambda _: session.said.emit(f"Wrote {path}", False),
            files.complain,
        )


def outlines(files: Files) -> None:
    _write(files, "Export Outlines", exports.FILTERS, "-outlines", exports.export)


def pack(files: Files) -> None:
    def write(scheduler: Scheduler, path: Path) -> None:
        graph = whole(scheduler.graph)
        require_no_input([path], attachments.paths(graph).values())
        attachments.pack(graph, path)

    _write(files, "Pack with Data", {"Zip archive": ".zip"}, "", write)
