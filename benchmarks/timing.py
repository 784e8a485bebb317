"""How speed is measured, and the row in which every figure of the suite is reported."""

import subprocess
import sys
import time
import timeit
from dataclasses import dataclass

import numpy as np

HEADING = "| Work | BIE | Against | Ratio | Target | |\n|---|---|---|---|---|---|"


def shown(value, unit):
    if unit != "s":
        return f"{value:,.0f} {unit}".strip() if value >= 1000 else f"{value:.3g} {unit}".strip()
    factor, prefix = (1, "") if value >= 0.1 else (1e3, "m") if value >= 1e-4 else (1e6, "µ")
    return f"{factor * value:.3g} {prefix}s"


@dataclass
class Row:
    """A figure, which may have to `lead` its peer's by a factor, or keep within a limit."""

    work: str
    ours: float
    unit: str = "s"
    peer: str = ""
    theirs: float | None = None
    lead: float | None = None
    most: float | None = None
    least: float | None = None

    @property
    def verdict(self):
        """The target in words, and whether it is met."""
        if self.lead is not None:
            return f"{self.lead:g}×", self.theirs >= self.lead * self.ours
        if self.most is not None:
            return f"≤ {shown(self.most, self.unit)}", self.ours <= self.most
        if self.least is not None:
            return f"≥ {shown(self.least, self.unit)}", self.ours >= self.least
        return "", True

    def __str__(self):
        against = ratio = ""
        if self.theirs is not None:
            against = f"{self.peer}: {shown(self.theirs, self.unit)}"
            ratio = f"{self.theirs / self.ours:.1f}"
        target, is_met = self.verdict
        outcome = target and ("met" if is_met else "**missed**")
        cells = self.work, shown(self.ours, self.unit), against, ratio, target, outcome
        return f"| {' | '.join(cells)} |"


def side_by_side(*calls, rounds=7, each=0.1):
    """Median seconds a call, after a first. They take turns, so a busy moment slows all alike."""
    numbers = []
    for call in calls:
        call()
        numbers.append(max(int(each / timeit.timeit(call, number=1)), 1))
    times = [
        [timeit.timeit(call, number=n) / n for call, n in zip(calls, numbers, strict=True)]
        for _ in range(rounds)
    ]
    return np.median(times, axis=0).tolist()


def command_seconds(*arguments, repeats=5, status=0):
    """Median seconds for a `bie` command, from start to exit."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        command = [sys.executable, "-m", "bie", *map(str, arguments)]
        done = subprocess.run(command, check=False, capture_output=True)
        if done.returncode != status:
            raise RuntimeError(f"{command} ended with {done.returncode}: {done.stderr.decode()}")
        times.append(time.perf_counter() - began)
    return float(np.median(times))
