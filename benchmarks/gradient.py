"""Cost and gradient of spline, raster, blur and Φ through the graph engine."""

from functools import partial

import jax_peer
import numpy as np
from timing import Row, side_by_side

import bie
from bie import nodes as n
from bie.core.model import Ref
from bie.graph.program import Program
from bie.graph.scheduler import Scheduler


def gradient_by(ref, cost):
    """What a solver calls at each step."""
    scheduler = Scheduler(bie.build(cost))
    program = Program(scheduler, "likelihood", [ref])
    values = {ref: scheduler.given(ref.node)[ref.setting]}
    return lambda: program.run(values).gradient([ref])[0]


def compare(size, sigma):
    random, angles = np.random.default_rng(size), 2 * np.pi * np.arange(32) / 32
    radii = size * (0.33 + 0.06 * np.cos(3 * angles) + random.normal(0, 0.005, 32))
    points = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    data, samples = random.normal(0.3, 0.1, (size, size)), max(size // 32, 8)

    image = n.Rasterize(n.ToPolygon(n.Spline(points=points), samples), data)
    cost = n.GaussianLikelihood(n.Blur(image, sigma=sigma) if sigma else image, data, sigma=0.1)
    ours = gradient_by(Ref("spline", "points"), cost)
    peers = [
        partial(jax_peer.cost_and_gradient(data, 0.1, points, samples, sigma, blur), points)
        for blur in jax_peer.BLURS[: None if sigma else 1]
    ]
    for peer in peers:
        expected = np.ravel(peer()[1])
        assert np.abs(ours() - expected).max() < 2e-3 * np.abs(expected).max()
    own, *theirs = side_by_side(ours, *peers)
    return own, min(theirs)


def chain(length):
    """Nodes that do next to nothing, so that their time is the engine's and their own calls'."""
    image = n.Rescale(np.ones((2, 2)), gain=1.0, name="first")
    for index in range(length):
        image = n.Rescale(image, name=f"next{index}")
    cost = n.GaussianLikelihood(image, np.zeros((2, 2)), sigma=1)
    return gradient_by(Ref("first", "gain"), cost)


def rows():
    for sigma in (2, 0):
        for size in (128, 512, 2048):
            ours, theirs = compare(size, sigma)
            yield Row(f"{size}², blur {sigma} px", ours, "s", "JAX", theirs, lead=2)
    none, few, many = side_by_side(chain(0), chain(100), chain(1000))
    yield Row("Each of 1,000 trivial nodes", (many - none) / 1000, most=10e-6)
    yield Row("1,000 nodes over 100", many / few, "times", most=12)
