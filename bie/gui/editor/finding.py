"""Which nodes can be edited over a picture."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from bie import nodes
from bie.core.curves import Curves
from bie.core.display import Picture
from bie.core.errors import BieError
from bie.core.image import Image
from bie.core.node import Node
from bie.graph.document import gradient_sources, own_sources
from bie.graph.scheduler import Scheduler
from bie.gui.editor.bezier import BezierFigure
from bie.gui.editor.figure import Figure
from bie.gui.editor.free_form import PolygonFigure, SplineFigure
from bie.gui.editor.primitives import SIZES, AxisFigure, PrimitiveFigure
from bie.results import findings, overlay

FIGURES: dict[str, type[Figure]] = {
    nodes.Polygon.id: PolygonFigure,
    nodes.Spline.id: SplineFigure,
    nodes.Bezier.id: BezierFigure,
    **dict.fromkeys(SIZES, PrimitiveFigure),
}


def sketch(kind: type[Node], **settings: object) -> Figure:
    """A figure that is not in a graph yet."""
    arguments = {key: setting.default for key, setting in kind.settings.items()}
    return FIGURES[kind.id]("", kind, arguments | {"start": None}).changed(**settings)


def figures(
    scheduler: Scheduler, viewed: str, picture: Picture, data: Sequence[str]
) -> dict[str, Figure]:
    """The outlines that a picture of a node shows, and its masks and axis."""
    graph, image, found = scheduler.graph, picture.image, {}
    model = graph.upstream([viewed], gradient_sources) if picture.loops else []
    masks = (graph[name] for name in data if graph[name].kind is nodes.Mask)
    regions = [region for mask in masks for region in mask.inputs.get("region", ())]
    for name in [*model, *graph.upstream(regions, gradient_sources)]:
        if (kind := graph[name].kind).id in FIGURES:
            with suppress(BieError):
                is_section = overlay.view_of(scheduler, name) is not None
                own = scheduler.arguments(name), _placement(scheduler, name), is_section
                found[name] = FIGURES[kind.id](name, kind, *own, is_guide=name not in model)
    users = graph.downstream(findings.giving(graph, Curves, model), gradient_sources)
    near = graph.upstream([viewed, *users], own_sources)
    for name in [name for name in near if graph[name].kind is nodes.Axis][-1:]:
        with suppress(BieError):
            if image is not None and scheduler.value(name).image.grid == image.grid:
                axis = AxisFigure(name, nodes.Axis, scheduler.arguments(name))
                found[name] = replace(axis, is_guide=True)
    return found


def _placement(scheduler: Scheduler, name: str) -> np.ndarray:
    graph, where = scheduler.graph, np.eye(3)
    for user in graph.downstream([name], gradient_sources):
        if graph[user].kind is nodes.Place:
            frame = sketch(nodes.Rectangle, x=0.5, y=0.5, angle=0, width=1, height=1).curves
            moved = graph[user].kind.evaluate(**scheduler.arguments(user) | {"curves": frame})
            origin, right, _, up = moved.value.data
            where = where @ np.column_stack([[right - origin, up - origin, origin], [0, 0, 1]])
    return where @ overlay.placement(scheduler, name)


def data_chain(scheduler: Scheduler, viewed: str, image: Image | None) -> list[str]:
    """If `image` is measured data: the nodes that it has come through, from its loader on."""
    graph, chain = scheduler.graph, list[str]()
    # What a solver varies is a model. A Mask would cut it off from the gradient.
    varied = graph.downstream(findings.giving(graph, Curves, graph.nodes), gradient_sources)
    varied += graph.downstream((ref.node for ref in graph.varied), gradient_sources)

    def value(name: str) -> Image | None:
        with suppress(BieError):
            own = None if name in varied else scheduler.value(name)
            return own if isinstance(own, Image) else None
        return None

    candidates = findings.giving(graph, Image, [viewed, *findings.in_use(graph)])
    name = next((name for name in candidates if image and value(name) is image), None)
    while image and name and (own := value(name)) and own.grid == image.grid:
        chain.insert(0, name)
        first_port, port = next(iter(graph[name].kind.ports.items()), ("", None))
        name = None if not port or port.unless else graph[name].inputs.get(first_port, [None])[0]
    return chain
