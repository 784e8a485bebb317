import numpy as np
import pytest
from helpers import disc

import bie
from bie import nodes as n
from bie.core.fields import Input, Param
from bie.core.image import Image
from bie.core.linear import Linear, Linearized
from bie.core.model import Ref
from bie.core.node import Node
from bie.core.values import flatten, unflatten
from bie.graph import tape as tape_module
from bie.graph.program import Program
from bie.graph.scheduler import Scheduler
from bie.testing import check_derivative

REFS = [Ref("spline", "points"), Ref("parameter", "value"), Ref("levels", "inside")]


class Power(Node, id="test.power"):
    """Cannot keep a batch sparse, and gives no derivative by its exponent."""

    image = Input(Image, doc="")
    exponent = Param(2.0, doc="")
    output = Image

    @staticmethod
    def evaluate(image, exponent):
        slope = (exponent * (1 + image.data) ** (exponent - 1)).ravel()
        times = Linear(lambda batch: batch * slope, lambda batch: batch * slope)
        return Linearized(image.like((1 + image.data) ** exponent), image=times)


@pytest.fixture
def scheduler():
    """The spline, the parameter and the likelihood each reach the total by several routes."""
    data = n.LoadImage(array=disc(8, noise=0.1, shape=(24, 30)))
    width, spline = n.Parameter(1.3), n.Spline.circle(6.1, (1.2, 0.3), count=7)
    levels = n.Levels(n.Rasterize(n.ToPolygon(spline), data, smoothing=width), inside=0.9)
    seen = Power(n.Blur(levels, sigma=width), exponent=width)
    likelihood = n.GaussianLikelihood(seen, data, sigma=0.5)
    both = n.GaussianLikelihood(n.Add([seen, levels]), data, sigma=2, name="pair")
    terms = [likelihood + both, likelihood, n.CurvaturePrior(spline)]
    return Scheduler(bie.build(n.Sum(terms, name="total")))


def flat_function(scheduler, output):
    program = Program(scheduler, output, REFS)
    start = [scheduler.computed(ref.node).settings[ref.setting] for ref in REFS]
    cuts = np.cumsum([flatten(value).size for value in start])[:-1]
    at = np.concatenate([flatten(value) for value in start])

    def run(step):
        return program.run(
            dict(zip(REFS, map(unflatten, start, np.split(at + step, cuts)), strict=True))
        )

    linear = Linear(
        lambda batch: run(0).push(dict(zip(REFS, np.hsplit(batch, cuts), strict=True))),
        lambda batch: np.hstack(run(0).pull(batch, REFS)),
    )
    return run, linear, at


@pytest.mark.parametrize("output", ["total", "power"])
def test_forward_and_backward_through_fan_out_and_shared_parameters(scheduler, output):
    run, linear, at = flat_function(scheduler, output)
    check_derivative(output, lambda step: flatten(run(step).value(output)), linear, at)


@pytest.mark.parametrize("limit", [tape_module.DENSE_LIMIT, 3000])
def test_curvature_is_the_whitened_jacobian_squared(scheduler, monkeypatch, limit):
    monkeypatch.setattr(tape_module, "DENSE_LIMIT", limit)
    run, _, at = flat_function(scheduler, "total")
    seen, levels = (
        np.array(
            [flatten(run(s).value(name)) - flatten(run(-s).value(name)) for s in 1e-6 * np.eye(16)]
        )
        / 2e-6
        for name in ("power", "levels")
    )
    found = run(0 * at).curvatures(
        dict(zip(REFS, map(np.eye, (14, 1, 1)), strict=True)), ["likelihood", "pair"]
    )
    expected = {
        "likelihood": 2 * seen @ seen.T / 0.25,
        "pair": (seen + levels) @ (seen + levels).T / 4,
    }
    for name, matrix in expected.items():
        np.testing.assert_allclose(found[name], matrix, atol=1e-5 * matrix.max())


def test_a_variable_with_no_path_to_the_cost_is_refused_by_name():
    data = n.LoadImage(array=disc(8, noise=0.1))
    guide = n.Spline.circle(9, name="guide")
    cost = n.GaussianLikelihood(n.Rasterize(n.ToPolygon(n.Spline(guide)), data), data)
    with pytest.raises(bie.BieError, match=r"guide\.points has no differentiable path"):
        bie.run(n.Optimizer(cost, vary=[guide]))
