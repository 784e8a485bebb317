"""What the viewer shows of one node, prepared off the GUI thread."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from bie import nodes
from bie.core.cost import Cost
from bie.core.curves import Curves
from bie.core.display import Line, Panel, Picture, Plot
from bie.core.errors import BieError, NodeError
from bie.core.image import Image
from bie.core.model import Fit
from bie.core.values import summary
from bie.graph.document import gradient_sources, own_sources
from bie.graph.scheduler import Scheduler, blaming
from bie.gui.editor import finding
from bie.gui.editor.figure import Figure
from bie.gui.gradient import gradient
from bie.numerics.arrays import Array
from bie.results import findings, overlay, panels

_LARGE = 1_000_000


@dataclass(frozen=True)
class Sight:
    panels: Sequence[Panel] = ()
    caption: str = ""
    """What the panels do not say: an error, a number, the costs."""
    is_wrong: bool = False
    failed_start: str | None = None
    """A Start Outline that has found nothing, and that a drawn outline may replace."""
    figures: Mapping[str, Figure] = field(default_factory=dict)
    """What may be edited over the first picture."""
    data: Sequence[str] = ()
    """If that picture shows measured data, the nodes that they come through."""
    arrows: Array | None = None
    """Over that picture, for each arrow: its foot and its vector, at any scale."""

    @property
    def pictures(self) -> list[Picture]:
        return [panel for panel in self.panels if isinstance(panel, Picture)]


def sight(scheduler: Scheduler, viewed: str, backdrop: str | None, with_gradient: bool) -> Sight:
    """Outlines that reach no image yet are shown over `backdrop`, else over the first data."""
    try:
        with blaming(viewed):  # a plug-in's value may fail to draw itself
            seen = Sight(panels.of_node(scheduler, viewed), _caption(scheduler, viewed))
    except BieError as error:
        culprit = error.node if isinstance(error, NodeError) else viewed
        before = scheduler.graph.upstream([culprit], own_sources)[::-1]
        # A start that finds nothing is easier to understand beside its data.
        shown = _first_image(scheduler, before)
        seen = Sight([shown] if shown else [], str(error), is_wrong=True)
        if shown and scheduler.graph[culprit].kind is nodes.StartOutline:
            seen = replace(
                seen,
                caption=f"Draw a rough outline here to start from. {error}",
                failed_start=culprit,
            )
    if viewed in scheduler.graph.optimizers():  # its convergence has a pane of its own
        seen = replace(seen, panels=seen.pictures)
    if seen.pictures and (first := seen.pictures[0]).image is None:
        names = (
            [backdrop] if backdrop and backdrop in scheduler.graph.nodes else _data_first(scheduler)
        )
        if behind := _first_image(scheduler, names):
            backed = replace(first, image=behind.image)
            seen = replace(seen, panels=[backed if own is first else own for own in seen.panels])
    return _with_gradient(scheduler, viewed, seen) if with_gradient else seen


def editable(scheduler: Scheduler, viewed: str, seen: Sight) -> Sight:
    """With what may be edited over its first picture."""
    if not seen.pictures:
        return seen
    data = finding.data_chain(scheduler, viewed, seen.pictures[0].image)
    return replace(
        seen, data=data, figures=finding.figures(scheduler, viewed, seen.pictures[0], data)
    )


def large_data(scheduler: Scheduler) -> Sight | None:
    """The graph's first data alone, if they are large."""
    shown = _first_image(scheduler, _data_first(scheduler))
    if shown and shown.image and shown.image.data.size >= _LARGE:
        return Sight([shown], "Computing…")
    return None


def _data_first(scheduler: Scheduler) -> list[str]:
    return scheduler.graph.upstream(scheduler.graph.ends(), own_sources)


def _first_image(scheduler: Scheduler, names: Sequence[str]) -> Picture | None:
    for name in findings.giving(scheduler.graph, Image, names):
        with suppress(BieError):
            return Picture(name, scheduler.value(name))
    return None


def _caption(scheduler: Scheduler, viewed: str) -> str:
    """A number's value, and the likelihoods and priors that the node's outlines answer to."""
    graph, parts = scheduler.graph, []
    if issubclass(graph[viewed].kind.output, float):
        parts.append(f"{viewed} {summary(scheduler.value(viewed))}")
    before = graph.upstream([viewed], gradient_sources)
    after = graph.downstream(findings.giving(graph, Curves, before), gradient_sources)
    for name in findings.giving(graph, Cost, dict.fromkeys([*before, *after])):
        if (symbol := graph[name].kind.symbol) in ("Φ", "Π"):
            with suppress(BieError):
                parts.append(f"{symbol} {scheduler.value(name)}")
    return "   ".join(sorted(parts[:4], key=lambda part: part[0] == "Π"))


def _with_gradient(scheduler: Scheduler, viewed: str, seen: Sight) -> Sight:
    graph, name = scheduler.graph, viewed
    if issubclass(graph[viewed].kind.output, Cost | Fit):  # go by what it varies
        before = graph.upstream([viewed], gradient_sources)
        sources = findings.giving(graph, Curves, before) or findings.giving(graph, Image, before)
        name = next(iter(sources), viewed)
    try:
        value, (cost, slopes) = scheduler.value(name), gradient(scheduler, name)
    except BieError as error:
        return replace(seen, caption=str(error), is_wrong=True)
    title = f"∂ {cost} / ∂ {name}"
    if isinstance(value, Image):
        least = float(np.abs(slopes).mean()) / 3 or 1.0
        return replace(
            seen, panels=[*seen.panels, Picture(title, value.like(slopes), signed=least)]
        )
    if isinstance(value, Curves):
        where, vectors = overlay.placement(scheduler, name), -slopes.reshape(-1, 2)
        counts = (value.data[:, 0] >= 0) | (overlay.view_of(scheduler, name) is None)
        arrows = np.stack([overlay.placed(value.data, where), vectors @ where[:2]], axis=1)
        caption = f"Arrows: −{title}, up to {np.hypot(*vectors.T).max():.3g}"
        return replace(seen, arrows=arrows[counts], caption=caption)
    if len(slopes) <= 4:
        return replace(seen, caption=f"{title} = {', '.join(f'{own:.6g}' for own in slopes)}")
    line = Line("", np.arange(len(slopes), dtype=np.float64), slopes)
    return replace(seen, panels=[*seen.panels, Plot(title, "component", [line])])
