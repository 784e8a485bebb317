"""What the examples share, mostly the experiments of Prince and Willsky's section 5."""

from collections.abc import Callable, Sequence
from typing import Any

import bie_support as s
from bie import nodes as n
from bie.core.node import Node

ALL_60 = "0:354:6"


def true_ellipse() -> Node:
    """Size 1, eccentricity 0.9 and orientation 45°."""
    return n.Ellipse(x=0, y=0, angle=45, a=1.3406, b=0.5844, name="truth")


def bean_polygon() -> Node:
    points = [(50, 0), (36, 38), (4, 8), (-30, 42), (-52, 4), (-28, -38), (26, -40)]
    return n.ToPolygon(n.Spline(points=points, name="truth"), name="truth_polygon")


def bean(blur: float, noise: float) -> Node:
    """A simulated image of an object that is not convex."""
    truth = bean_polygon()
    image = n.Rasterize(truth, n.PixelGrid(name="truth_grid"), smoothing=blur, name="truth_image")
    return n.Simulate(image, sigma=noise)


def esic(lines: Node, **others: Any) -> Node:
    """Told the true shape, as in the paper."""
    return s.ESIC(lines, eccentricity=0.9, orientation=45, **others)


def compared(
    lines: Node, label: str, kinds: Sequence[Callable[..., Node]], **settings: Any
) -> Node:
    """Estimates from the same lines, named after `label`. Each takes the settings it knows."""
    hulls = []
    for make in kinds:
        kind = type(make(lines))
        own = {key: value for key, value in settings.items() if key in kind.settings}
        hulls.append(make(lines, name=f"{label}_{kind.id.partition('.')[2]}", **own))
    return s.CompareHulls(hulls, label=label, name=label)


def incomplete(*kinds: Callable[..., Node]) -> list[Node]:
    """The sparse and the limited-angle experiment, each estimated at 60 angles."""
    truth = true_ellipse()
    sparse = s.SimulateLines(truth, name="sparse_lines")
    limited = s.SimulateLines(truth, ALL_60, missing="135,180,315,360", name="limited_lines")
    return [compared(sparse, "sparse", kinds, at=ALL_60), compared(limited, "limited", kinds)]
