"""Support lines: a whole SIC estimate beside the 1991 paper's method and piqp, and the template.

The lines go round an ellipse, with σ = τ = 0.1. The peers are given centred, rescaled programs.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from growth import tenfold
from support_peers import dense_golden, piqp_bounded
from threadpoolctl import threadpool_limits
from timing import Row, command_seconds, side_by_side

import bie
import bie_support as s

SIGMA = TAU = 0.1
PAPER, PIQP = "dense cvxopt, golden section", "piqp, bounded search"
# The peer, how near its h must come to ours, and the lead aimed at for each number of lines.
PEERS = {
    PAPER: (dense_golden, 5e-3, {60: 2, 360: 100}),
    PIQP: (piqp_bounded, 2e-4, {60: None, 360: None, 3600: 2, 10_000: 2}),
}


def lines(count, seed=0):
    angles = np.arange(count) * 360 / count
    return angles, np.random.default_rng(seed).normal(s.ellipse_support(angles, 0.9, 45), SIGMA)


def against_peers():
    for name, (peer, tolerance, leads) in PEERS.items():
        for count, lead in leads.items():
            times = []
            for seed in range(3):
                problem = *lines(count, seed), SIGMA, TAU
                assert np.abs(peer(*problem) - s.sic(*problem).h).max() < tolerance
                calls = partial(s.sic, *problem), partial(peer, *problem)
                times.append(side_by_side(*calls, rounds=3, each=0.03))
            ours, theirs = np.median(times, axis=0)
            yield Row(f"SIC, {count:,} lines", ours, "s", name, theirs, lead)


def template(folder, count):
    path = Path(folder, f"{count}.csv")
    np.savetxt(path, np.column_stack(lines(count)), delimiter=",")
    return lambda: bie.run("support", {"data.file": path}).quantities


def rows():
    with threadpool_limits(1):
        yield from against_peers()
        calls = (partial(s.sic, *lines(count), SIGMA, TAU) for count in (10_000, 100_000))
        yield from tenfold("SIC, 100,000 lines", *calls)
    with tempfile.TemporaryDirectory() as folder:
        calls = (template(folder, count) for count in (1000, 10_000))
        yield from tenfold("`support` with error bars, 10,000 lines", *calls)
        for example in "support", "hull_tomography":
            seconds = command_seconds("run", example, "--out", Path(folder, example), repeats=3)
            yield Row(f"`bie run {example}`", seconds)
