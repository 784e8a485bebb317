"""Cost and gradient of spline, raster, blur and Φ through the graph engine, beside JAX."""

import timeit

import jax_peer
import numpy as np

import bie
from bie import nodes as n
from bie.core.model import Ref
from bie.graph.program import Program
from bie.graph.scheduler import Scheduler


def milliseconds(call):
    call()
    timer = timeit.Timer(call)
    number = timer.autorange()[0]
    return 1e3 * np.median(timer.repeat(5, number)) / number


def compare(size, sigma):
    random, angles = np.random.default_rng(size), 2 * np.pi * np.arange(32) / 32
    radii = size * (0.33 + 0.06 * np.cos(3 * angles) + random.normal(0, 0.005, 32))
    points = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    data, samples = random.normal(0.3, 0.1, (size, size)), max(size // 32, 8)

    image = n.Rasterize(n.ToPolygon(n.Spline(points=points), samples), data)
    cost = n.GaussianLikelihood(n.Blur(image, sigma=sigma) if sigma else image, data, sigma=0.1)
    scheduler, ref = Scheduler(bie.build(cost)), Ref("spline", "points")
    program, values = (
        Program(scheduler, "likelihood", [ref]),
        {ref: scheduler.given("spline")["points"]},
    )

    def ours():
        tape = program.run(values)
        return tape.cost.energy, tape.gradient([ref])[0]

    times = []
    for blur in jax_peer.BLURS[: None if sigma else 1]:
        theirs = jax_peer.cost_and_gradient(data, 0.1, points, samples, sigma, blur)
        expected = np.ravel(theirs(points)[1])
        assert np.abs(ours()[1] - expected).max() < 2e-3 * np.abs(expected).max()
        times.append(milliseconds(lambda theirs=theirs: theirs(points)))
    return milliseconds(ours), min(times)


def main():
    print("| Image | Blur | BIE (ms) | JAX (ms) | Ratio |\n|---|---|---|---|---|")
    for sigma in (0, 2):
        for size in (128, 512, 2048):
            ours, theirs = compare(size, sigma)
            print(
                f"| {size}² | {sigma} px | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
