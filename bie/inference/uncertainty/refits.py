"""Tests a fit and its error bars on data simulated from its own answer."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from bie.core.display import Exhibit, Panel, Plot, bell, histogram
from bie.core.errors import BieError
from bie.core.model import Fit, Step
from bie.core.stopping import Stopped
from bie.core.study import Study
from bie.core.uncertainty import Estimate
from bie.core.values import Quantity
from bie.inference.uncertainty.laplace import Laplace
from bie.numerics.arrays import Array

_MOST_PLOTS = 3


@dataclass(frozen=True, eq=False)
class Refits(Fit, Exhibit):
    trials: Mapping[str, Array] = field(default_factory=dict)
    """For each number, a row a refit: its error, its sd, and 1 if its interval held the truth."""

    def quantities(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for label, rows in self.trials.items():
            (errors, sds, held), root = rows.T, np.sqrt(len(rows))
            found[f"{label}.bias"] = Quantity(errors.mean(), "", float(errors.std(ddof=1) / root))
            found[f"{label}.error_over_sd"] = float(np.sqrt(np.mean((errors / sds) ** 2)))
            found[f"{label}.coverage"] = float(held.mean())
        return found

    def panels(self, name: str) -> list[Panel]:
        promised = bell("as promised")._replace(style="dashed")
        return [
            Plot(
                f"Refits of {label}",
                "error / sd",
                [histogram("found", rows[:, 0] / rows[:, 1]), promised],
            )
            for label, rows in list(self.trials.items())[:_MOST_PLOTS]
        ]


def refit(study: Study, count: int, seed: int) -> Generator[Step, None, Refits]:
    first, random = Laplace(study), np.random.default_rng(seed)
    yield from first.run()
    critic = first.critic
    truths = {label: first.estimates[label].value for label in first.responses}
    if not (truths and critic.comparisons):
        raise BieError("It needs a likelihood, and a measure or a fitted number to check.")
    found: list[Mapping[str, Estimate]] = []
    failures = evaluations = 0
    try:
        for number in range(count):
            step = replace(first.step(f"refit {number + 1} of {count}"), evaluations=evaluations)
            data = {
                n: own.simulated(random, critic.assumed[n]) for n, own in critic.comparisons.items()
            }
            try:
                again = yield from _shown_as(step, study.refitted(data))
                laplace = Laplace(again)
                yield from (step for _ in laplace.run())
            except BieError:
                failures += 1
                continue
            found.append(laplace.estimates)
            evaluations += again.fit.last.evaluations
    except Stopped:
        if len(found) < 2:
            raise
    tables = {
        label: _table(truths[label], [own[label] for own in found if label in own])
        for label in truths
    }
    trials = {label: rows for label, rows in tables.items() if len(rows) > 1}
    if not trials:
        raise BieError(f"Only {len(found)} of {count} refits gave an error bar.")
    label = study.asked if study.asked in trials else next(iter(trials))
    errors, sds, held = trials[str(label)].T
    reason = (
        f"In {len(held)} refits, the 95% interval of {label} held the truth {held.mean():.0%} of "
        f"the time, and its mean error was {np.mean(errors / sds):+.2f} sd."
    )
    more = f" {failures} more failed." * bool(failures)
    return Refits(replace(step, note=""), not failures, reason + more, trials=trials)


def _shown_as(step: Step, steps: Generator[Step, None, Study]) -> Generator[Step, None, Study]:
    try:
        while True:
            next(steps)
            yield step
    except StopIteration as finished:
        again: Study = finished.value
        return again


def _table(truth: float, estimates: list[Estimate]) -> Array:
    usable = (own for own in estimates if 0 < own.sd < np.inf)
    return np.array([(own.value - truth, own.sd, own.low <= truth <= own.high) for own in usable])
