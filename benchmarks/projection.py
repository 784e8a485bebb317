"""Cost and gradient of a solid of revolution, beside two of PyAbel's fastest forward transform.

PyAbel's rays are parallel and its axis is upright, between two pixels. It is given half the image.
"""

import abel
import numpy as np
from timing import Row, side_by_side

import bie
from bie import nodes as n
from bie.graph.model import model_of
from bie.graph.scheduler import Scheduler


def ours(size, tilt=0, is_cone=False, is_graded=False):
    data = n.LoadImage(array=np.random.default_rng(0).normal(size=(size, size)))
    outline = n.Spline.circle(0.35 * size, count=32)
    axis = n.Axis(data, tilt=tilt, x=0.04 * size + 0.3, y=0)
    beam = n.Beam(4 * size, 4 * size) if is_cone else None
    field = n.DensityField(n.Circle(radius=0.35 * size)) if is_graded else None
    seen = n.SolidAbel(axis, beam, n.ToPolygon(outline), field)
    graph = bie.build(n.Optimizer(n.GaussianLikelihood(seen, data, sigma=1), vary=[outline]))
    model = model_of(Scheduler(graph), "optimizer")
    values = {variable.ref: variable.start for variable in model.variables}
    return lambda: model.at(values).gradient(list(values))


def theirs(size):
    """Seconds for two, with the basis cached."""
    half = np.random.default_rng(0).random((size + 1, size // 2 + 1))
    options = {"direction": "forward", "verbose": False, "basis_dir": None}
    methods = abel.daun.daun_transform, abel.basex.basex_transform
    return 2 * min(side_by_side(*(lambda own=own: own(half, **options) for own in methods)))


def rows():
    cases = {
        "parallel": {},
        "tilted 2°": {"tilt": 2},
        "cone": {"is_cone": True},
        "cone, tilted 2°": {"tilt": 2, "is_cone": True},
        "cone, tilted 2°, 4,000 densities": {"tilt": 2, "is_cone": True, "is_graded": True},
    }
    for size in (256, 1024, 2048):
        # Not by turns: the threads of PyAbel's matrix product go on spinning after it.
        times = side_by_side(*(ours(size, **case) for case in cases.values()), rounds=5)
        peer = theirs(size)
        for (name, case), seconds in zip(cases.items(), times, strict=True):
            lead = 2 if size == 1024 and not case else None
            yield Row(f"{size}², {name}", seconds, peer="PyAbel twice", theirs=peer, lead=lead)
