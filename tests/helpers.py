"""Scenes and references that owe nothing to BIE's own rasterizer."""

from pathlib import Path

import numpy as np
import shapely

import bie
from bie import nodes as n
from bie.graph import file
from bie.graph.scheduler import Scheduler
from bie.testing import check_node


def clipped_coverage(region, shape, spacing=(1.0, 1.0)):
    """The fraction of each pixel inside a shapely region, by clipping."""
    (rows, columns), (dx, dy) = shape, spacing
    x, y = np.meshgrid((np.arange(columns) - columns / 2) * dx, (rows / 2 - np.arange(rows)) * dy)
    return shapely.area(shapely.intersection(shapely.box(x, y - dy, x + dx, y), region)) / (dx * dy)


def circle(radius, centre=(0, 0)):
    return shapely.Point(centre).buffer(radius, quad_segs=64)


def picture(region, noise=0.0, shape=(64, 80), seed=0):
    return np.random.default_rng(seed).normal(clipped_coverage(region, shape), noise)


def disc(radius, centre=(0, 0), **others):
    return picture(circle(radius, centre), **others)


def boundary_error(loops, truth):
    found = shapely.Polygon()
    for loop in loops:
        assert shapely.LinearRing(loop).is_simple
        found = found.symmetric_difference(shapely.Polygon(loop))
    return found.symmetric_difference(truth).area / truth.length


def figure_one(data, outline=None, **optimizer):
    """The 1996 paper's first graph, with every node under its default name."""
    data = data if isinstance(data, n.LoadImage) else n.LoadImage(array=data)
    outline = outline or n.Spline(n.StartOutline(data))
    levels = n.Levels(n.Rasterize(n.ToPolygon(outline), data), data)
    cost = n.GaussianLikelihood(n.Blur(levels), data) + n.CurvaturePrior(outline)
    return n.Optimizer(cost, vary=[outline], **optimizer)


def text(graph):
    return file.dumps(graph, Path.cwd())


def rests(result):
    """Whether running it again leaves every fitted value as it is."""
    again = bie.run(result.graph).graph
    return all(again[name].fitted is entry.fitted for name, entry in result.graph.nodes.items())


def assert_sound(kind, graph):
    """A node type is documented, and its uses in `graph` give every derivative rightly."""
    names = [name for name, entry in graph.nodes.items() if entry.kind is kind]
    assert names, f"{kind.id} needs a sample"
    assert kind.headline() and all(field.doc for field in kind.fields.values())
    if set(names) <= set(graph.downstream(graph.solvers())):
        return
    scheduler = Scheduler(graph)
    checked = {port for name in names for port in check_node(kind, scheduler.arguments(name))}
    owed = {key for key, port in kind.ports.items() if port.gradient}
    assert checked == owed | {key for key, setting in kind.settings.items() if setting.can_vary}


def assert_survives_saving(graph, folder):
    bie.save(folder / "all.bie", graph)
    loaded = bie.load(folder / "all.bie")
    assert text(loaded) == text(graph)
    before, after = Scheduler(graph), Scheduler(loaded)
    assert all(before.key(name) == after.key(name) for name in loaded.nodes)
