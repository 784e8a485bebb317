"""The results folder."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from bie.core.display import Exhibit
from bie.core.errors import BieError
from bie.core.files import file_errors, require_writable, write_together
from bie.graph import attachments, file
from bie.graph.document import Graph
from bie.graph.layout import laid_out
from bie.graph.scheduler import Scheduler
from bie.graph.solving import Solution
from bie.io.images import tiff_bytes
from bie.results import errorbars, exports, findings, report
from bie.results.summary import described

FITTED, SUMMARY = "fitted.bie", "summary.json"
FILES = (SUMMARY, "outlines.csv", "overview.png", "report.html", FITTED)


def check(out: Path, graph: Graph, inputs: Sequence[Path], export: Sequence[str] = ()) -> None:
    """Refuse a folder that cannot be written, or in which results would overwrite an input."""
    names = [*FILES, *(exports.FORMATS[key] for key in export)]
    attachments.inputs(graph, inputs).protect(out / name for name in names)
    require_writable(out)


def write(
    solution: Solution, out: Path, inputs: Sequence[Path] = (), export: Sequence[str] = ()
) -> None:
    """If that fails, earlier results stay whole, and the fit is saved elsewhere."""
    graph = solution.scheduler.graph
    try:
        files = {out / name: own for name, own in contents(solution, out, export).items()}
        attachments.inputs(graph, inputs).protect(files)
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
    for wanted, content in _files_of_values(scheduler):
        numbered = (f"{wanted.stem}-{number}{wanted.suffix}" for number in count(2))
        files[next(n for n in chain([wanted.name], numbered) if n not in files)] = content
    return files


def _files_of_values(scheduler: Scheduler) -> Iterator[tuple[Path, bytes]]:
    """Those that exhibits give, and beside an image its standard deviation."""
    for node in findings.in_use(scheduler.graph):
        is_exhibit = issubclass(scheduler.graph[node].kind.output, Exhibit)
        own = scheduler.value(node).files() if is_exhibit else {}
        yield from ((Path(name), content) for name, content in own.items())
        if sd := errorbars.sd_image(scheduler, node):
            yield Path(f"{Path(next(iter(own), 'image')).stem}_sd.tif"), tiff_bytes(sd)
