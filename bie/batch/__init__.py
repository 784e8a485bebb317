"""One graph run over many files, frames or values, into a folder for each and one table."""

import hashlib
import json
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, get_args

from bie import catalog
from bie.batch import plan, records, work
from bie.batch.pools import Cluster, Pool, Processes
from bie.batch.records import Row
from bie.batch.work import Job, Outcome, Status
from bie.core.errors import BieError
from bie.core.fields import File
from bie.core.files import content_hash, file_errors, write_atomically
from bie.graph import attachments, file
from bie.graph.document import Graph
from bie.graph.placeholder import Placeholder
from bie.graph.scheduler import Scheduler, blaming
from bie.results import exports, findings, folder

__all__ = ["Batch", "Row"]

_TABLE_SHARE = 0.02
"""Of the time, the most that rewriting the table may take."""


class Batch:
    """Making one checks all that the runs share, and writes nothing."""

    def __init__(
        self,
        graph: Graph,
        each: Mapping[str, Any],
        out: Path,
        *,
        chain: bool = False,
        export: Sequence[str] = (),
        figures: bool = True,
        inputs: Iterable[Path] = (),
    ) -> None:
        self.out, self.table = out, out / plan.TABLE
        self._graph, self._chain = graph, chain
        self._outputs = work.Outputs(exports.formats(export), figures)
        self._runs = plan.runs(graph, each, out)
        self.rows = [
            Row(out / run.name, {str(ref): value for ref, value in run.values.items()})
            for run in self._runs
        ]
        self.done: list[Row] = []
        """The rows that are no longer waiting, in the order in which they ended."""
        kinds = {entry.kind for entry in graph.nodes.values()} - {*catalog.node_types().values()}
        self._own_kinds = {kind.id: kind for kind in kinds if not issubclass(kind, Placeholder)}
        self._own_code = sorted(map(work.code_of, self._own_kinds.values()))
        files = [
            graph.setting(ref).parse(value)
            for run in self._runs
            for ref, value in run.values.items()
            if isinstance(graph.setting(ref), File) and value is not None
        ]
        self._inputs = attachments.inputs(graph, [*inputs, *files])
        self._inputs.protect(row.folder / name for row in self.rows for name in folder.FILES)
        self._inputs.protect([self.table])
        self._check(Scheduler(self._runs[0].applied(graph)))

    @property
    def converged(self) -> bool:
        return all(row.status == "converged" for row in self.rows)

    def __str__(self) -> str:
        counts = Counter(row.status for row in self.rows)
        parts = [f"{counts[status]} {status}" for status in get_args(Status) if counts[status]]
        resumed = sum(row.resumed for row in self.rows)
        return ", ".join(parts) + f" ({resumed} done earlier)" * bool(resumed)

    def _check(self, first: Scheduler) -> None:
        graph, changing = first.graph, self._runs[0].values
        for name in graph.upstream(graph.solvers()):
            first.require_wires(name)
            if issubclass(kind := graph[name].kind, Placeholder):
                with blaming(name):
                    kind.evaluate()
        used = findings.in_use(graph)
        for ref in changing:
            if ref.node not in used:
                raise BieError(f"{ref} would change nothing: '{ref.node}' is not in use.")
            if self._chain and ref in graph.varied:
                raise BieError(f"{ref} is fitted, so it cannot also start from the last fit.")
        for ref, path in attachments.paths(graph, used).items():
            if ref not in changing:
                content_hash(path)

    def run(
        self,
        jobs: int | None = None,
        dask: str | None = None,
        watch: Callable[["Batch"], bool | None] = lambda _: False,
    ) -> None:
        """Do the runs that `out` lacks. `watch` is called often, and returns True to stop."""
        with closing(Processes(jobs) if dask is None else Cluster(dask)) as pool:
            with file_errors("write", self.out):
                self.out.mkdir(parents=True, exist_ok=True)
            self.done = []
            self._write_table()
            try:
                self._run(pool, watch)
            except BaseException:
                with suppress(BieError):  # the first fault is the one to tell
                    self._write_table()
                raise
        self._write_table()

    def _run(self, pool: Pool, watch: Callable[["Batch"], bool | None]) -> None:
        running: dict[Future[Outcome], tuple[int, str]] = {}
        arrived: list[tuple[int, str, Outcome]] = []
        waiting, room = deque(range(len(self.rows))), self._room(pool)
        while running or arrived or waiting:
            # A worker gets its next run before its last is written, unless it starts from that.
            if waiting and len(running) < room and not (self._chain and arrived):
                index = waiting.popleft()
                if begun := self._begin(index, pool):
                    running[begun[0]] = index, begun[1]
            for index, key, outcome in arrived:
                self._note(index, records.store(self.rows[index], key, outcome, self._inputs))
            if time.monotonic() > self._table_due:
                self._write_table()
            if watch(self):
                return
            patience = 0 if waiting and len(running) < room else 0.1
            done = wait(running, patience, FIRST_COMPLETED).done
            arrived = [(*running.pop(future), pool.outcome(future)) for future in done]

    def _room(self, pool: Pool) -> int:
        """How many runs go on at a time."""
        return 1 if self._chain else min(pool.size, len(self.rows))

    def _begin(self, index: int, pool: Pool) -> tuple[Future[Outcome], str] | None:
        """Submit a run, unless its files cannot be read or its folder holds it already."""
        row, graph = self.rows[index], self._runs[index].applied(self._graph)
        try:
            fingerprint = work.fingerprint(graph, self._own_kinds)
        except BieError as error:
            self._note(index, records.store(row, "", Outcome("failed", str(error)), self._inputs))
            return None
        start = self._start(index) if self._chain else None
        content = json.dumps([fingerprint, self._own_code, self._outputs, start])
        key = hashlib.sha256(content.encode()).hexdigest()
        if done := records.finished(row, key):
            self._note(index, done)
            return None
        where, threads = row.folder.resolve(), max(pool.cores // self._room(pool), 1)
        text = file.dumps(graph, where)
        job = Job(text, where, fingerprint, self._own_kinds, self._outputs, start, threads)
        return pool.submit(job), key

    def _note(self, index: int, row: Row) -> None:
        self.rows[index] = row
        self.done.append(row)

    def _start(self, index: int) -> str | None:
        """The last graph before this one whose fit converged."""
        for row in (self.rows[k] for k in range(index - 1, -1, -1)):
            if row.status == "converged":
                with file_errors("read", path := row.folder / folder.FITTED):
                    return path.read_text("utf-8", "replace")
        return None

    def _write_table(self) -> None:
        began = time.monotonic()
        write_atomically(self.table, records.table(self.rows))
        self._table_due = began + max(2, (time.monotonic() - began) / _TABLE_SHARE)
