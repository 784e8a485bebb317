"""A graph's outlines as files for other programs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bie.core.curves import Curves
from bie.core.errors import BieError, unknown
from bie.core.files import write_atomically
from bie.core.image import Grid, Image
from bie.core.scan import ViewGrid
from bie.graph import attachments
from bie.graph.document import gradient_sources
from bie.graph.scheduler import Scheduler
from bie.io.outlines import WRITERS, Drawing
from bie.results import findings, overlay

FORMATS = {
    "roi": "outlines.roi",
    "roiset": "RoiSet.zip",
    "svg": "outlines.svg",
    "dxf": "outlines.dxf",
    "geojson": "outlines.geojson",
    "labels": "labels.tif",
}
"""What a results folder may hold on request, by the name that `--export` takes."""
FILTERS = {
    "Table of points": ".csv",
    "ImageJ selection": ".roi",
    "ImageJ ROI Manager set": ".zip",
    "SVG": ".svg",
    "DXF": ".dxf",
    "GeoJSON": ".geojson",
    "Label image, TIFF": ".tif",
    "Label image, PNG": ".png",
}


def formats(names: Iterable[str]) -> tuple[str, ...]:
    """Some of `FORMATS`, from words or lists of them with commas between."""
    names = [names] if isinstance(names, str) else names
    words = {word.strip().lower() for name in names for word in name.split(",")}
    for word in words - set(FORMATS):
        raise unknown("export format", word, FORMATS)
    return tuple(sorted(words))


def shown_image(scheduler: Scheduler) -> Image | None:
    """The data that the graph is about."""
    if comparisons := findings.comparisons(scheduler):
        return comparisons[0].data
    images = findings.giving(scheduler.graph, Image, findings.in_use(scheduler.graph))
    return scheduler.value(images[-1]) if images else None


def drawing(scheduler: Scheduler, suffix: str, names: Sequence[str] | None = None) -> Drawing:
    """The outlines of the nodes in `names`, or else the graph's findings."""
    names = findings.outline_nodes(scheduler.graph) if names is None else names
    image = shown_image(scheduler)
    grid: Grid | None = image.grid if image else None
    if isinstance(grid, ViewGrid):
        # A table's columns and rows are those of the data. Pictures lie on the reconstruction.
        scan = overlay.scan_of(scheduler, names[0]) if names and suffix != ".csv" else None
        grid = scan.plane() if scan else None
    placements = [overlay.placement(scheduler, name) for name in names]
    return Drawing.of([_curves(scheduler, name) for name in names], grid, placements)


def _curves(scheduler: Scheduler, name: str) -> Curves:
    """A node's outlines, as the curves that they stand for if they are only samples of some."""
    own: Curves = scheduler.value(name)
    graph = scheduler.graph
    for source in findings.giving(graph, Curves, graph.upstream([name], gradient_sources)):
        curves: Curves = scheduler.value(source)
        if curves.layout.degree > 1 and np.array_equal(curves.polygons.data, own.data):
            return replace(curves, unit=own.unit)
    return own


def content(scheduler: Scheduler, name: str, nodes: Sequence[str] | None = None) -> bytes:
    """The file called `name`, in the format that its suffix says."""
    if (suffix := Path(name).suffix.lower()) not in WRITERS:
        raise BieError(f"Cannot write {name}: expected one of {', '.join(WRITERS)}.")
    found = drawing(scheduler, suffix, nodes)
    try:
        if not found.outlines and suffix != ".csv":
            raise BieError("The graph has no outlines.")
        return WRITERS[suffix](found)
    except BieError as error:
        raise BieError(f"Cannot write {name}: {error}") from error


def export(scheduler: Scheduler, path: Path, nodes: Sequence[str] | None = None) -> None:
    attachments.inputs(scheduler.graph).protect([path])
    write_atomically(path, content(findings.finished(scheduler), path.name, nodes))
