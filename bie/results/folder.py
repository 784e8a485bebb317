"""The results folder."""

import json
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from bie.core.display import Exhibit
from bie.core.errors import BieError
from bie.core.files import Inputs, file_errors, require_writable, write_together
from bie.graph import file
from bie.graph.document import Graph
from bie.graph.layout import laid_out
from bie.graph.solving import Solution
from bie.results import errorbars, exports, findings, report
from bie.results.summary import described

FITTED, SUMMARY = "fitted.bie", "summary.json"
FILES = (SUMMARY, "outlines.csv", "overview.png", "report.html", FITTED)


def _inputs(graph: Graph, others: Sequence[Path]) -> Inputs:
    return Inputs([*others, *exports.files_read(graph).values()])


def check(out: Path, graph: Graph, inputs: Sequence[Path], export: Sequence[str] = ()) -> None:
    """Refuse a folder that cannot be written, or in which results would overwrite an input."""
    names = [*FILES, *(exports.FORMATS[key] for key in export)]
    _inputs(graph, inputs).protect(out / name for name in names)
    require_writable(out)


def write(
    solution: Solution, out: Path, inputs: Sequence[Path] = (), export: Sequence[str] = ()
) -> None:
    """If that fails, earlier results stay whole, and the fit is saved elsewhere."""
    graph = solution.scheduler.graph
    try:
        files = {out / name: own for name, own in contents(solution, out, export).items()}
        _inputs(graph, inputs).protect(files)
        with file_errors("write", out):
            out.mkdir(parents=True, exist_ok=True)
        write_together(files)
    except Exception as error:
        reason = error if isinstance(error, BieError) else f"{type(error).__name__}: {error}."
        raise BieError(f"{reason}{_rescued(graph) if solution.fits else ''}") from error


def _rescued(graph: Graph) -> str:
    with suppress(BieError, OSError):
        file.save(laid_out(graph), path := Path(tempfile.mkdtemp(prefix="bie-"), FITTED))
        return f" The fit is saved as {path}."
    return ""


def contents(
    solution: Solution, out: Path, export: Sequence[str] = (), figures: bool = True
) -> dict[str, bytes]:
    """Every file of a folder that is to be at `out`, by name."""
    scheduler, fits = findings.finished(solution.scheduler), solution.fits
    about = described(scheduler, fits)
    outlines = ["outlines.csv", *(exports.FORMATS[key] for key in export)]
    files = {
        FITTED: file.dumps(laid_out(solution.scheduler.graph), out.resolve()).encode(),
        SUMMARY: json.dumps(about, indent=1).encode() + b"\n",
        **{name: exports.content(scheduler, name) for name in outlines},
        **errorbars.files(scheduler),
    }
    if figures:
        files["overview.png"] = figure = report.overview(scheduler, fits)
        files["report.html"] = report.page(scheduler, about, figure)
    for name in findings.giving(scheduler.graph, Exhibit, findings.in_use(scheduler.graph)):
        for wanted, content in scheduler.value(name).files().items():
            path = Path(wanted)
            numbered = (f"{path.stem}-{number}{path.suffix}" for number in count(2))
            files[next(n for n in chain([path.name], numbered) if n not in files)] = content
    return files
