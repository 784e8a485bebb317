"""Unsaved work is written aside as it changes, and offered back if the window is killed."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

import bie
from bie.core.errors import BieError
from bie.core.files import file_errors, write_atomically
from bie.graph.document import Graph
from bie.gui.session import Session

DELAY_MS, DELAY_IN_A_RUN_MS = 1000, 15_000


class Draft:
    """A graph, the name of the file that it belongs in, and a lock that its window holds."""

    def __init__(self, path: Path) -> None:
        self.path, self._home = path, path.with_suffix(".path")
        self.lock = QLockFile(str(path.with_suffix(".lock")))
        self.lock.setStaleLockTime(0)  # stale only once its process is gone

    @property
    def home(self) -> Path | None:
        with suppress(OSError, ValueError):
            if name := self._home.read_text("utf-8", "surrogateescape"):
                return Path(name)
        return None

    def write(self, graph: Graph, home: Path | None) -> None:
        with file_errors("write", self.path):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.lock.isLocked():
            self.lock.tryLock(0)
        write_atomically(self._home, str(home or "").encode("utf-8", "surrogateescape"))
        bie.save(self.path, graph)

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink(missing_ok=True)
            self._home.unlink(missing_ok=True)
        self.lock.unlock()


class Autosave(QObject):
    def __init__(self, session: Session, folder: Path) -> None:
        super().__init__(session)
        self._session, self._folder = session, folder
        self._draft = Draft(folder / f"{secrets.token_hex(8)}.bie")
        self._written: Graph | None = None
        self._writer = ThreadPoolExecutor(1)  # a slow disk must not stall the window
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._write)
        self._run_timer = QTimer(self, interval=DELAY_IN_A_RUN_MS)
        self._run_timer.timeout.connect(self._write)
        session.changed.connect(self._schedule)

    def orphan(self) -> Draft | None:
        """The newest draft whose window is gone. It is locked, so no other window offers it."""
        with suppress(OSError):
            for path in sorted(self._folder.glob("*.bie"), key=lambda own: -own.stat().st_mtime):
                if (draft := Draft(path)).lock.tryLock(0):
                    return draft
        return None

    def recover(self, draft: Draft) -> None:
        """The draft becomes this window's own, so it lasts until the work is saved."""
        self._session.begin(bie.load(draft.path), draft.home, is_saved=False)
        self._writer.submit(self._draft.discard)
        self._draft = draft

    def _schedule(self) -> None:
        session = self._session
        if not self._timer.isActive():
            self._timer.start(DELAY_MS if session.unsaved or session.running else 0)
        if session.running != self._run_timer.isActive():
            self._run_timer.start() if session.running else self._run_timer.stop()

    def _write(self) -> None:
        session, draft = self._session, self._draft
        graph, home = session.at_stake(), session.path

        def write() -> None:
            try:
                draft.write(graph, home) if graph else draft.discard()
            except BieError as error:
                session.said.emit(f"Autosave failed. {error}", True)

        if graph is not self._written or graph is None:
            self._written = graph
            self._writer.submit(write)

    def close(self) -> None:
        """The user has saved the work, or chosen to discard it."""
        self._timer.blockSignals(True)
        self._run_timer.blockSignals(True)
        self._writer.shutdown()
        self._draft.discard()
