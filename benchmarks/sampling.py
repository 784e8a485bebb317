"""NUTS beside emcee on Figure 5's posterior: `python benchmarks/sampling.py [EMCEE_SECONDS]`."""

import sys
import time

import emcee
import numpy as np
from arviz_stats.base import array_stats
from bie.examples import figure5

import bie
from bie import nodes as n
from bie.core.model import FULL_SCALE
from bie.graph.scheduler import Scheduler
from bie.graph.solving import study_of
from bie.inference.uncertainty import spreads
from bie.inference.uncertainty.laplace import Laplace


def with_emcee(study, seconds):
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
            if (spent := time.perf_counter() - began) > seconds:
                break
        chain = sampler.get_chain(thin=10)
        areas = spreads.measured(around, "area", chain.reshape(-1, around.size)).reshape(
            len(chain), -1
        )
        yield f"emcee, {name} moves", areas.T, spent


def row(label, areas, seconds):
    ess = float(array_stats.ess(areas))
    area = f"{areas.mean():.2f} ± {areas.std():.2f}"
    print(f"| {label} | {area} | {ess:.0f} | {seconds:.1f} | {ess / seconds:.1f} |")


if __name__ == "__main__":
    fit = figure5.outputs()[2]
    sampler = n.MCMC(fit, n.Area(fit.vary[0], name="area"))
    bie.run(n.MCMC(fit, draws=10, warm_up=10))  # compiles and imports
    result = bie.run(sampler)
    print(result["mcmc"].stop_reason)
    print("| Sampler | Area | Effective samples | Seconds | A second |")
    row("BIE", result["mcmc"].estimates["area"].draws, result["mcmc"].seconds)
    for found in with_emcee(study_of(Scheduler(result.graph), "mcmc"), float([*sys.argv, 60][1])):
        row(*found)
