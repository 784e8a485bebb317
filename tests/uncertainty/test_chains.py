"""Two pixels under total variation: their difference has a sharp peak and wide tails."""

import mici
import numpy as np
import pytest
from scipy import stats

import bie
from bie import nodes as n
from bie.graph.scheduler import Scheduler
from bie.graph.solving import study_of
from bie.inference.uncertainty import nuts
from bie.inference.uncertainty.dynamics import Dynamics, substeps_needed
from bie.inference.uncertainty.gaussian import Gaussian
from bie.inference.uncertainty.laplace import Laplace
from bie.inference.uncertainty.whitened import Whitened

DATA, WEIGHT = np.array([[0.1, -0.1]]), 2.0


@pytest.fixture
def target():
    image = n.PixelImage(DATA)
    cost = n.GaussianLikelihood(image, DATA, sigma=1) + n.TotalVariationPrior(image, WEIGHT)
    fit = n.Optimizer(cost, vary=[image])
    graph = bie.run(n.Laplace(fit)).graph
    return Whitened(Laplace(study_of(Scheduler(graph), "laplace")).gaussian)


@pytest.fixture
def eased(target):
    """In coordinates that suit the tails, as they are after a warm-up."""
    return Whitened(Gaussian(target.around, [np.array([0.5, -0.5])]))


def differences(target, whites):
    (ref,) = target.around.refs
    pixels = [target.around.values(step)[ref].data[0] for step in target.step(np.array(whites))]
    return np.array(pixels) @ [1, -1]


def exact_cdf(at):
    grid = np.linspace(-10, 10, 20_001)
    density = np.exp(-((grid - 0.2) ** 2) / 4 - np.hypot(WEIGHT * grid, 0.05))
    return np.interp(at, grid, np.cumsum(density) / density.sum())


def test_substeps_leave_the_posterior_as_it_is(target, random):
    sampler = nuts.Sampler(Dynamics(target, substeps=3), [np.zeros(2)] * 2, random, depth=8)
    for turn in range(60):
        sampler.draw(turn % 2)
    sampler.settle()
    draws = [sampler.draw(turn % 2) for turn in range(1000)]
    assert len({draw.statistics["step_size"] for draw in draws}) == 1
    found = differences(target, [draw.white for draw in draws])
    assert stats.kstest(found, exact_cdf).statistic < 0.07


def test_substeps_keep_the_energy_over_a_step_too_long_for_the_prior(eased):
    def error(substeps):
        dynamics = Dynamics(eased, substeps)
        state = mici.states.ChainState(pos=np.zeros(2), mom=np.array([1.0, -1.0]), dir=1)
        after = mici.integrators.LeapfrogIntegrator(dynamics, 0.3).step(state)
        return abs(dynamics.h(after) - dynamics.h(state))

    assert error(16) < 0.1 * error(1)


def test_substeps_are_taken_only_where_the_prior_is_sharp(eased, random):
    peak, tail = ([eased.gaussian.uncoloured(np.array([gap, -gap]))] * 9 for gap in (0.0, 2.0))
    assert substeps_needed(eased, peak, random) > 1
    assert substeps_needed(eased, tail, random) == 1
