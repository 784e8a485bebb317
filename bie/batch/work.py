"""One run of a batch, as a worker does it. Workers read the inputs but write nothing."""

import hashlib
import inspect
import json
import secrets
import sys
import warnings
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from bie import catalog
from bie.core.errors import BieError
from bie.core.files import content_hash
from bie.core.node import Node
from bie.graph import attachments, file
from bie.graph.document import Graph
from bie.graph.scheduler import Scheduler
from bie.graph.solving import solve, with_fitted
from bie.numerics.threads import in_halves
from bie.results import findings, folder
from bie.version import __version__

Status = Literal["converged", "not converged", "failed", "waiting"]


class Outputs(NamedTuple):
    export: tuple[str, ...]
    figures: bool


class Job(NamedTuple):
    graph: str
    """As a file in `folder` would hold it."""
    folder: Path
    key: str
    own_kinds: Mapping[str, type[Node]]
    """Node types that a script defined, which the worker has not installed."""
    outputs: Outputs
    start: str | None
    """A fitted graph to start from."""
    threads: int


class Outcome(NamedTuple):
    status: Status
    message: str
    files: Mapping[str, bytes] = {}


def fingerprint(graph: Graph, own_kinds: Mapping[str, type[Node]]) -> str:
    """Differs whenever a run's results may: with its wiring, settings, files or code."""
    scheduler = Scheduler(graph)
    names = findings.in_use(scheduler.graph)
    kinds = {graph[name].kind for name in names if graph[name].kind.id not in own_kinds}
    packages = {kind.__module__.partition(".")[0] for kind in kinds}
    content = [
        __version__,
        {name: scheduler.key(name) for name in names},
        {str(ref): path.name for ref, path in attachments.paths(graph, names).items()},
        [_installed_code(package) for package in sorted(packages - {"bie"})],
    ]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


@cache
def _installed_code(package: str) -> list[str]:
    """The hashes of a plug-in's files. Taken once, as a process loads its code once."""
    module = sys.modules[package]
    paths = [path for root in getattr(module, "__path__", ()) for path in Path(root).rglob("*.py")]
    return sorted(map(content_hash, filter(Path.is_file, paths or [Path(str(module.__file__))])))


def code_of(kind: type[Node]) -> str:
    """The hash of the script that defines a node type. With no file, nothing can be assumed."""
    try:
        return content_hash(Path(inspect.getfile(kind)))
    except (BieError, OSError, TypeError):
        return secrets.token_hex()


def fit(job: Job) -> Outcome:
    try:
        return _fit(job)
    except BieError as error:
        return Outcome("failed", str(error))
    except (Exception, SystemExit) as error:
        return Outcome("failed", f"It failed with {type(error).__name__}: {error}")


def _fit(job: Job) -> Outcome:
    with warnings.catch_warnings(action="ignore", category=catalog.PluginWarning):
        kinds = {**catalog.node_types(), **job.own_kinds}
    graph = file.loads(job.graph, job.folder, kinds)
    if fingerprint(graph, job.own_kinds) != job.key:
        raise BieError(
            "Its worker sees other files, plug-ins or another version of BIE than the batch does. "
            "Update and restart whichever is out of date."
        )
    scheduler = Scheduler(graph)
    if job.start is not None:
        before = Scheduler(file.loads(job.start, job.folder, kinds)).graph
        found = {r: before[r.node].fitted.get(r.setting) for r in scheduler.graph.varied}
        scheduler = with_fitted(scheduler, {ref: own.value for ref, own in found.items() if own})
    with in_halves(job.threads):  # so that the numbers do not depend on the worker's cores
        solution = solve(scheduler)
        files = folder.contents(solution, job.folder, *job.outputs)
    reasons = [f"{k}: {own.stop_reason}" for k, own in solution.fits.items() if not own.converged]
    return Outcome("not converged" if reasons else "converged", " ".join(reasons), files)
