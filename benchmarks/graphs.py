"""Graphs of 20, 200 and 2,000 nodes, and graphs that hold large arrays."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from growth import peak_bytes
from timing import Row, side_by_side

import bie
from bie import checks
from bie import nodes as n
from bie.graph.layout import laid_out
from bie.graph.scheduler import Scheduler
from bie.graph.solving import Solution
from bie.results import folder

COUNTS = 20, 200, 2000


def script(count):
    """A sum of discs, each through a chain of filters, compared with data: 10 nodes a disc."""
    data = n.LoadImage(array=np.random.default_rng(count).normal(size=(16, 16)))
    discs, ends = [], []
    for number in range(count // 10):
        discs.append(
            disc := n.Circle(x=number % 7 - 3, y=number % 5 - 2, radius=3 + number / count)
        )
        image = n.Rasterize(n.ToPolygon(disc), data)
        for kind in [n.Rescale, n.Blur] * 3 + [n.Rescale]:
            image = kind(image)
        ends.append(image)
    cost = n.GaussianLikelihood(n.Add(ends), data, sigma=1)
    return cost, n.Optimizer(cost, vary=discs)


def works(count, path):
    cost, fit = script(count)
    bie.save(path, graph := bie.build(fit))
    fitless = bie.build(cost)
    return {
        "Building": lambda: bie.build(script(count)[1]),
        "Laying out": lambda: laid_out(graph, everything=True),
        "Saving": lambda: bie.save(path, graph),
        "Loading": lambda: bie.load(path),
        "Evaluating": lambda: Scheduler(graph).value("likelihood"),
        "Checking": lambda: list(checks.check(graph)),
        "The results of": lambda: folder.contents(Solution(Scheduler(fitless), {}), path.parent),
    }


def scaling(root):
    by_count = [works(count, root / f"{count}.bie") for count in COUNTS]
    for work in by_count[0]:
        calls = [own[work] for own in by_count]
        times = side_by_side(*calls)
        yield Row(f"{work} {COUNTS[-1]:,} nodes", times[-1])
        for name, costs in ("time", times), ("memory", list(map(peak_bytes, calls))):
            worst = max(np.divide(costs[1:], costs[:-1]))
            yield Row(f"… its {name}, at worst over that for a tenth", worst, "×", most=12)


def stored(root):
    path, plain = root / "array.bie", root / "array.npz"
    pixels = np.random.default_rng(0).poisson(900, (2048, 2048)).astype(float)
    graph = bie.load("segment", {"data.array": pixels})
    saving = partial(bie.save, path, graph), partial(np.savez_compressed, plain, pixels)
    ours, theirs = side_by_side(*saving, rounds=3)
    yield Row("Saving a graph that holds 2048² pixels", ours, "s", "savez_compressed", theirs)
    ours, theirs = side_by_side(partial(bie.load, path), lambda: np.load(plain)["arr_0"], rounds=3)
    yield Row("Loading it", ours, "s", "numpy.load", theirs)

    bie.save(path, result := bie.run("abel"))
    solver = result.graph.solvers()[-1]
    saving, loading = side_by_side(
        partial(bie.save, path, result), lambda: Scheduler(bie.load(path)).value(solver), rounds=3
    )
    yield Row("Saving a fitted `abel`", saving)
    yield Row("Loading it, with its results", loading)


def rows():
    with tempfile.TemporaryDirectory() as name:
        yield from scaling(Path(name))
        yield from stored(Path(name))
