"""A whole SIC estimate against the 1991 paper's method and piqp, and its growth with the lines."""

import re
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from support_peers import dense_golden, piqp_bounded
from threadpoolctl import threadpool_limits

import bie_support as s

SIGMA = TAU = 0.1
ROUNDS = 5


def lines(count, seed=0):
    angles = np.arange(count) * 360 / count
    return angles, np.random.default_rng(seed).normal(s.ellipse_support(angles, 0.9, 45), SIGMA)


def ours(*problem):
    return s.sic(*problem).h


def timed(method, *problem):
    began = time.process_time()
    found = method(*problem, SIGMA, TAU)
    return 1e3 * (time.process_time() - began), found


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def against_peers():
    peers = {
        "Dense cvxopt, golden section": (dense_golden, [60, 360]),
        "The same, as accurate as BIE": (partial(dense_golden, tolerance=1e-12), [60, 360]),
        "piqp, bounded search": (piqp_bounded, [60, 360, 3600, 10_000]),
    }
    row("Peer", "Lines", "Its ms", "BIE ms", "Ratio", "Largest difference in h")
    row(*["---"] * 6)
    for name, (peer, counts) in peers.items():
        for count in counts:
            runs = []
            for problem in (lines(count, seed) for seed in range(ROUNDS)):
                own, h = min((timed(ours, *problem) for _ in range(3)), key=lambda run: run[0])
                other, theirs = min((timed(peer, *problem) for _ in range(3)), key=lambda r: r[0])
                runs.append((other, own, np.abs(theirs - h).max()))
            other, own, _ = np.median(runs, axis=0)
            worst = max(run[2] for run in runs)
            row(
                name,
                f"{count:,}",
                f"{other:.0f}",
                f"{own:.1f}",
                f"{other / own:.1f}",
                f"{worst:.0e}",
            )


def kibibytes(field):
    """Linux only."""
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def cost_of(count):
    """Run in a fresh process, whose peak memory then shows what the estimate added."""
    with threadpool_limits(1):
        ours(*lines(30), SIGMA, TAU)
        problem = lines(count)
        before = kibibytes("VmRSS")
        milliseconds = min(timed(ours, *problem)[0] for _ in range(3))
        return milliseconds, (kibibytes("VmHWM") - before) / 1024


def growth():
    row("Lines", "ms", "µs a line", "Peak memory added, MiB", "KiB a line")
    row(*["---"] * 5)
    for count in 12_500, 25_000, 50_000, 100_000, 200_000:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            ms, mib = pool.submit(cost_of, count).result()
        row(
            f"{count:,}",
            f"{ms:.0f}",
            f"{1e3 * ms / count:.1f}",
            f"{mib:.1f}",
            f"{1024 * mib / count:.2f}",
        )


if __name__ == "__main__":
    growth()
    print()
    with threadpool_limits(1):
        against_peers()
