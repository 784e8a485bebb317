"""Sampling the area in Figure 5's posterior, beside emcee."""

import time

import emcee
import numpy as np
from arviz_stats.base import array_stats
from bie.examples import figure5
from timing import Row

import bie
from bie import nodes as n
from bie.core.model import FULL_SCALE
from bie.graph.scheduler import Scheduler
from bie.graph.solving import study_of
from bie.inference.uncertainty import spreads
from bie.inference.uncertainty.laplace import Laplace

EMCEE_SECONDS = 15


def with_emcee(study):
    """It takes no gradients, and is spared its burn-in by starting in the posterior."""
    laplace, random = Laplace(study), np.random.default_rng(0)
    around = laplace.around

    def log_density(step):
        point = around.point.posterior.at(around.values(step), FULL_SCALE)
        return -np.inf if point.is_tangled else -point.cost - around.vague @ step**2 / 2

    for name, own in ("its default", None), ("differential", emcee.moves.DEMove()):
        start = laplace.gaussian.coloured(
            random.standard_normal((2 * around.size + 2, around.size))
        )
        sampler, began = (
            emcee.EnsembleSampler(*start.shape, log_density, moves=own),
            time.perf_counter(),
        )
        for _ in sampler.sample(start, iterations=50_000):
            if (spent := time.perf_counter() - began) > EMCEE_SECONDS:
                break
        chain = sampler.get_chain(thin=10)
        areas = spreads.measured(around, "area", chain.reshape(-1, around.size)).reshape(
            len(chain), -1
        )
        yield f"emcee, {name} moves", areas.T, spent


def rows():
    """BIE's time includes Laplace, the warm-up and its diagnostics."""
    fit = figure5.outputs()[2]
    sampler = n.MCMC(fit, n.Area(fit.vary[0], name="area"))
    bie.run(n.MCMC(fit, draws=10, warm_up=10))  # compiles and imports
    result = bie.run(sampler)
    ours = result["mcmc"].estimates["area"].draws
    each = result["mcmc"].seconds / float(array_stats.ess(ours))
    for peer, areas, seconds in with_emcee(study_of(Scheduler(result.graph), "mcmc")):
        theirs = seconds / float(array_stats.ess(areas))
        yield Row("An effective sample", each, "s", peer, theirs, lead=1)
        yield Row("… the area's sd", float(ours.std()), "px²", peer, float(areas.std()))
