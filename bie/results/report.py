"""A run as one HTML page, which needs no other file, no script and no network."""

import base64
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from bie.core.display import Picture
from bie.core.files import write_atomically
from bie.core.model import Fit
from bie.core.values import Quantity, summary
from bie.graph import attachments
from bie.graph.layout import NODE_WIDTH, height, laid_out
from bie.graph.scheduler import Scheduler
from bie.results import exports, findings, overlay, panels
from bie.results.summary import described

_BOX_HEIGHT = 46


class _Setting(NamedTuple):
    node: str
    name: str
    value: str
    source: str


@cache
def _template() -> Any:
    import jinja2

    text = Path(__file__).with_suffix(".html").read_text("utf-8")
    options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": jinja2.StrictUndefined}
    return jinja2.Environment(autoescape=True, **options).from_string(text)  # type: ignore[arg-type]


def overview(scheduler: Scheduler, fits: Mapping[str, Fit]) -> bytes:
    """The figure of a run, as a PNG."""
    from bie.results.figure import png  # matplotlib is slow to import

    if shown := panels.overview(scheduler, fits):
        return png(shown)
    names = findings.outline_nodes(scheduler.graph)
    loops = [loop for name in names for loop in overlay.drawn(scheduler, name)]
    return png([Picture("Model", exports.shown_image(scheduler), loops)])


def page(scheduler: Scheduler, about: Mapping[str, Any], figure: bytes) -> bytes:
    """`about` is the run's summary."""
    quantities = [
        (name, summary(float(own["value"])), *_uncertainty(own), own["unit"])
        for name, own in about["quantities"].items()
    ]
    text: str = _template().render(
        about=about,
        title=next((own["file"] for own in about["inputs"].values()), "BIE report"),
        made=datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        notes=scheduler.graph.notes,
        quantities=quantities,
        overview=base64.b64encode(figure).decode(),
        diagram=_diagram(scheduler),
        settings=list(_settings(scheduler)),
    )
    return text.encode("utf-8", "backslashreplace")


def _uncertainty(quantity: Mapping[str, Any]) -> tuple[str, str]:
    if quantity.get("undetermined"):
        return "undetermined", ""
    sd, interval = quantity["sd"], quantity["interval"]
    ends = [summary(Quantity(end, sd=sd)).partition(" ±")[0] for end in interval or ()]
    return "" if sd is None else summary(float(f"{sd:.2g}")), " to ".join(ends)


def _settings(scheduler: Scheduler) -> Iterator[_Setting]:
    for name in findings.in_use(scheduler.graph):
        entry = scheduler.graph[name]
        for key, value in scheduler.computed(name).settings.items():
            if key in entry.inputs:
                source = f"from {entry.inputs[key][0]}"
            elif key in scheduler.fitted(name):
                source = "fitted"
            else:
                source = "given" if key in entry.settings else "automatic"
            if value is not None:
                # Only a file's name: a report is for sending to others.
                text = value.name if isinstance(value, Path) else summary(value)
                yield _Setting(name, key, text, source)


def _diagram(scheduler: Scheduler) -> dict[str, Any]:
    graph, names = laid_out(scheduler.graph), findings.in_use(scheduler.graph)
    places = {name: graph[name].position or (0, 0) for name in names}
    # Rows lie closer than on the canvas, since these boxes show no ports.
    squeeze = _BOX_HEIGHT / min((height(graph[name].kind) for name in names), default=1)
    places = {name: (x, squeeze * y) for name, (x, y) in places.items()}
    xs, ys = zip(*places.values() or [(0, 0)], strict=True)

    def wire(source: str, target: str) -> str:
        (x0, y0), (x1, y1), middle = places[source], places[target], _BOX_HEIGHT / 2
        x0, y0, x1, y1 = map(round, (x0 + NODE_WIDTH, y0 + middle, x1, y1 + middle))
        return f"M{x0},{y0} C{x0 + 40},{y0} {x1 - 40},{y1} {x1},{y1}"

    sources = [(s, n) for n in names for own in graph[n].live_inputs.values() for s in own]
    size = max(xs) - min(xs) + NODE_WIDTH + 8, max(ys) - min(ys) + _BOX_HEIGHT + 8
    varied = {ref.node for ref in graph.varied}
    return {
        "box": f"{min(xs) - 4:.0f} {min(ys) - 4:.0f} {size[0]:.0f} {size[1]:.0f}",
        "width": round(size[0]),
        "size": (NODE_WIDTH, _BOX_HEIGHT),
        "wires": [wire(*pair) for pair in sources],
        "nodes": [(n, graph[n].kind.title, *places[n], n in varied) for n in names],
    }


def write(scheduler: Scheduler, path: Path) -> None:
    """The report of a graph as it stands, with whichever of its solvers have run."""
    attachments.inputs(scheduler.graph).protect([path])
    scheduler = findings.finished(scheduler)
    fits = {name: scheduler.value(name) for name in scheduler.graph.solvers()}
    about = described(scheduler, fits)
    write_atomically(path, page(scheduler, about, overview(scheduler, fits)))
