"""Where the runs of a batch are done: in local processes, or on a Dask cluster."""

import logging
import os
import signal
import threading
import time
from concurrent.futures import BrokenExecutor, Future
from functools import partial
from typing import Any, Protocol

from bie.batch.work import Job, Outcome, fit
from bie.core.errors import BieError, missing_extra

MAX_JOBS = 1024
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
_DIED = Outcome("failed", "Its process died, perhaps for lack of memory. Try fewer jobs.")
_CONNECT_SECONDS = 10


class Pool(Protocol):
    size: int
    """How many runs to hand it at a time."""
    cores: int
    """That the runs share."""

    def submit(self, job: Job) -> Future[Outcome]: ...

    def outcome(self, done: Future[Outcome]) -> Outcome: ...

    def close(self) -> None:
        """Abandon whatever is still running."""


def cores() -> int:
    import loky

    return int(loky.cpu_count())


class Processes:
    """Each process has an executor of its own, so one that dies takes no other run with it."""

    def __init__(self, jobs: int | None) -> None:
        if jobs is not None and not 1 <= jobs <= MAX_JOBS:
            raise BieError(f"jobs must be from 1 to {MAX_JOBS:,}, not {jobs}.")
        self.cores = cores()
        self.size = jobs or self.cores
        self._idle: list[Any] = []
        self._busy: dict[Future[Outcome], Any] = {}

    def submit(self, job: Job) -> Future[Outcome]:
        import loky

        options = {"initializer": _serve, "initargs": (os.getpid(),), "env": _ONE_THREAD}
        is_new = not self._idle
        executor = loky.ProcessPoolExecutor(1, **options) if is_new else self._idle.pop()
        try:
            future: Future[Outcome] = executor.submit(fit, job)
        except BrokenExecutor:  # it died between two runs
            if is_new:
                raise
            return self.submit(job)
        self._busy[future] = executor
        return future

    def outcome(self, done: Future[Outcome]) -> Outcome:
        executor = self._busy.pop(done)
        if isinstance(done.exception(), BrokenExecutor):
            executor.shutdown()
            return _DIED
        self._idle.append(executor)
        return done.result()

    def close(self) -> None:
        for executor in [*self._idle, *self._busy.values()]:
            executor.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    """Leave Ctrl+C to the batch, and never outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Windows goes on naming a parent that has died
        threading.Thread(target=watch, daemon=True).start()


class Cluster:
    """Dask itself gives the runs of a lost worker to another."""

    size = 1000
    cores = 1  # Dask counts a run as one thread

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise missing_extra("Dask", "dask") from error
        if not address.strip():
            raise BieError("Expected the address of a Dask scheduler, such as tcp://host:8786.")
        self._address, self._killed = address, distributed.KilledWorker
        try:
            self._client = distributed.Client(
                address.strip(), timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise BieError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
        logging.getLogger("distributed.client").addFilter(_has_no_traceback)
        self._executor = self._client.get_executor(pure=False)

    def submit(self, job: Job) -> Future[Outcome]:
        try:
            future: Future[Outcome] = self._executor.submit(partial(fit, job))
        except Exception as error:
            raise self._lost(error) from error
        return future

    def outcome(self, done: Future[Outcome]) -> Outcome:
        try:
            return done.result()
        except self._killed:
            return _DIED
        except Exception as error:  # a run's own faults come as outcomes
            raise self._lost(error) from error

    def _lost(self, error: Exception) -> BieError:
        reason = f"{type(error).__name__}: {error!s:.200}".rstrip(": ")
        return BieError(
            f"The Dask cluster at {self._address} stopped working ({reason}). Run the batch again "
            "to go on."
        )

    def close(self) -> None:
        self._client.close()
        logging.getLogger("distributed.client").removeFilter(_has_no_traceback)


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """Dask logs several as it loses its scheduler, which we tell in one line."""
    return not record.exc_info
