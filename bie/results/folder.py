"""The results folder."""

import json
import platform
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count
from math import inf
from pathlib import Path
from typing import Any

import numba
import numpy as np
import scipy

from bie.core.display import Exhibit, Picture
from bie.core.errors import BieError
from bie.core.files import content_hash, file_errors, write_atomically
from bie.core.image import Image
from bie.core.model import Fit
from bie.core.scan import ViewGrid
from bie.core.values import Quantity
from bie.graph import file
from bie.graph.document import Graph
from bie.graph.layout import laid_out
from bie.graph.scheduler import Scheduler
from bie.graph.solving import Solution
from bie.io.outlines import outlines_csv
from bie.results import errorbars, findings, overlay, panels
from bie.version import __version__

FILES = ("summary.json", "outlines.csv", "overview.png", "fitted.bie")


def files_read(graph: Graph, among: Iterable[str]) -> dict[str, Path]:
    return {
        f"{name}.{key}": value
        for name in among
        for key, value in graph[name].settings.items()
        if isinstance(value, Path)
    }


def check(out: Path, graph: Graph, inputs: Sequence[Path], names: Iterable[str] = FILES) -> None:
    """Refuse a folder in which the results would overwrite an input."""
    protected = [
        path for path in (*inputs, *files_read(graph, graph.nodes).values()) if path.exists()
    ]
    with file_errors("write", out):
        for target in (out / name for name in names):
            if target.exists() and any(map(target.samefile, protected)):
                raise BieError(
                    f"The results would overwrite the input {target}. Use another folder."
                )


def write(solution: Solution, out: Path, inputs: Sequence[Path] = ()) -> None:
    graph = solution.scheduler.graph
    check(out, graph, inputs)
    with file_errors("write", out):
        out.mkdir(parents=True, exist_ok=True)
    file.save(laid_out(graph), out / "fitted.bie")  # first: the rest can be made again from it
    last = findings.last_fit(graph, solution.fits)
    contents = _contents(findings.finished(solution.scheduler), solution.fits, last)
    check(out, graph, inputs, contents)
    for name, content in contents.items():
        write_atomically(out / name, content)


def _contents(scheduler: Scheduler, fits: Mapping[str, Fit], last: Fit | None) -> dict[str, bytes]:
    from bie.results.figure import png  # matplotlib is slow to import

    graph = scheduler.graph
    nodes = findings.in_use(graph)
    loops, comparisons = findings.outlines(scheduler), findings.comparisons(scheduler)
    images = findings.giving(graph, Image, nodes)
    image = comparisons[0].data if comparisons else scheduler.value(images[-1]) if images else None
    seen = [
        overlay.placed(loop, overlay.placement(scheduler, name))
        for name in findings.outline_nodes(graph)
        for loop in scheduler.value(name).polygons.loops()
    ]
    is_drawn_on = image and not isinstance(image.grid, ViewGrid)
    places = [image.grid.to_pixels(loop) - 0.5 for loop in seen] if image and is_drawn_on else None
    contents = {
        "summary.json": json.dumps(summary(scheduler, fits, last), indent=1).encode() + b"\n",
        "outlines.csv": outlines_csv(loops, places).encode(),
        "overview.png": png(panels.overview(scheduler, fits) or [Picture("Model", image, seen)]),
        **errorbars.files(scheduler),
    }
    for name in findings.giving(graph, Exhibit, nodes):
        for wanted, content in scheduler.value(name).files().items():
            path = Path(wanted)
            numbered = (f"{path.stem}-{number}{path.suffix}" for number in count(2))
            contents[next(n for n in chain([wanted], numbered) if n not in contents)] = content
    return contents


def _described(value: float) -> dict[str, Any]:
    own = value if isinstance(value, Quantity) else Quantity(value)
    described = {"value": value, "sd": own.sd, "interval": own.interval, "unit": own.unit}
    return described | {"sd": None, "undetermined": True} if own.sd == inf else described


def summary(scheduler: Scheduler, fits: Mapping[str, Fit], last: Fit | None) -> dict[str, Any]:
    nodes = findings.in_use(scheduler.graph)
    settings = [scheduler.computed(name).settings for name in nodes]
    seeds = {name: own["seed"] for name, own in zip(nodes, settings, strict=True) if "seed" in own}
    return {
        "fit": {
            "converged": last.converged if last else True,
            "stop_reason": last.stop_reason if last else "The graph has no solver to run.",
            "reduced_chi2": last.last.reduced_chi2 if last else None,
            "evaluations": sum(fit.last.evaluations for fit in fits.values()),
            "seconds": sum(fit.seconds for fit in fits.values()),
        },
        "quantities": {
            name: _described(value) for name, value in findings.quantities(scheduler).items()
        },
        "solvers": {
            name: {
                "converged": fit.converged,
                "stop_reason": fit.stop_reason,
                "seconds": fit.seconds,
            }
            for name, fit in fits.items()
        },
        "uncertainty": errorbars.described(scheduler),
        "versions": {
            "bie": __version__,
            "python": platform.python_version(),
            **{module.__name__: module.__version__ for module in (np, scipy, numba)},
        },
        "seed": next(iter(seeds.values()), None),
        "inputs": {
            setting: {"file": path.name, "sha256": content_hash(path)}
            for setting, path in files_read(scheduler.graph, nodes).items()
        },
    }
