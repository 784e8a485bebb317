"""Cost and gradient of a solid of revolution, beside two of PyAbel's fastest forward transform."""

import timeit

import abel
import numpy as np

import bie
from bie import nodes as n
from bie.graph.model import model_of
from bie.graph.scheduler import Scheduler


def best_ms(function):
    function()
    return 1e3 * min(timeit.repeat(function, number=1, repeat=15))


def ours(size, beam):
    data = n.LoadImage(array=np.random.default_rng(0).normal(size=(size, size)))
    outline = n.Spline.circle(0.35 * size, count=32)
    seen = n.SolidAbel(n.Axis(data, tilt=0, x=0.3, y=0), beam, n.ToPolygon(outline))
    graph = bie.build(n.Optimizer(n.GaussianLikelihood(seen, data, sigma=1), vary=[outline]))
    model = model_of(Scheduler(graph), "optimizer")
    values = {variable.ref: variable.start for variable in model.variables}
    return best_ms(lambda: model.at(values).gradient(list(values)))


def theirs(size):
    """On the half image, with its basis cached."""
    half = np.random.default_rng(0).random((size + 1, size // 2 + 1))
    methods = abel.daun.daun_transform, abel.basex.basex_transform
    options = {"direction": "forward", "verbose": False, "basis_dir": None}
    return 2 * min(best_ms(lambda own=own: own(half, **options)) for own in methods)


def main():
    print("| Image | Parallel (ms) | Cone (ms) | PyAbel twice (ms) |\n|---|---|---|---|")
    for size in (256, 1024, 2048):
        times = ours(size, None), ours(size, n.Beam(4 * size, 4 * size)), theirs(size)
        print(f"| {size}² |", " | ".join(f"{own:.1f}" for own in times), "|")


if __name__ == "__main__":
    main()
