"""Solvers that study a finished fit: its error bars, its evidence, and whether they hold."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from math import log

import scipy

from bie.core.display import Exhibit
from bie.core.errors import BieError
from bie.core.fields import Count, Input, Number, Text
from bie.core.model import Step
from bie.core.node import Analysis, Node
from bie.core.study import Study
from bie.core.uncertainty import Samples, Uncertainty
from bie.inference.uncertainty import laplace, mcmc, probe, refits, report, weights
from bie.inference.uncertainty.processes import found_only_noise
from bie.inference.uncertainty.rivals import with_rivals


def _seed() -> Count:
    return Count(0, min=0, max=2**53, doc="The same seed gives the same answer.")


class Asking(Analysis):
    quantity = Input(float, optional=True, doc="The measure or Parameter that matters most.")


class Ranging(Asking):
    lower = Number(doc="For the probability that the quantity is at least this…")
    upper = Number(doc="…and at most this.")


def _limits(
    study: Study, lower: float | None, upper: float | None
) -> tuple[float | None, float | None]:
    if (lower, upper) != (None, None) and study.asked not in study.following(float):
        raise BieError("For a probability, wire 'quantity' to a measure that the fit changes.")
    if lower is not None and upper is not None and lower > upper:
        raise BieError(f"lower ({lower:g}) is above upper ({upper:g}).")
    return lower, upper


class Laplace(Ranging, id="uncertainty.laplace", symbol="±"):
    """Error bars on every measure, fitted number, outline and density, from the cost's curvature.

    They are widened where the residual is more than white noise. It also gives correlations and
    the evidence, and names what the data do not determine. A Parameter with a prior counts as
    uncertain even if the fit held it.
    """

    output = Uncertainty

    @staticmethod
    def solve(
        model: Study, lower: float | None, upper: float | None
    ) -> Generator[Step, None, Uncertainty]:
        between = _limits(model, lower, upper)
        if found_only_noise(model):
            reason = "Nothing stands out from the noise, so there is nothing to put error bars on."
            return Uncertainty(replace(model.fit.last, evaluations=0), True, reason)
        found = yield from report.uncertainty(laplace.Laplace(model))
        return replace(with_rivals(found, model), between=between)


class MCMC(Ranging, id="uncertainty.mcmc", title="MCMC"):
    """The same error bars from samples, which also show what is not Gaussian.

    It is the No-U-Turn Sampler, preconditioned by the curvature. A run that is stopped keeps its
    draws. The results folder gets samples.nc, which ArviZ opens.
    """

    chains = Count(4, min=2, max=64, doc="Each starts from its own draw of Laplace's Gaussian.")
    draws = Count(500, min=10, max=1_000_000, doc="From each chain.")
    warm_up = Count(100, min=10, max=1_000_000, doc="Earlier draws, which tune the step size.")
    depth = Count(8, min=1, max=14, doc="A draw takes at most 2 to this power of gradients.")
    seed = _seed()
    output = Samples

    @staticmethod
    def solve(
        model: Study, lower: float | None, upper: float | None, **settings: int
    ) -> Generator[Step, None, Samples]:
        between = _limits(model, lower, upper)
        found = yield from mcmc.sample(model, **settings)
        return replace(with_rivals(found, model), between=between)


class Probe(Asking, id="uncertainty.probe"):
    """Pulls on a quantity or on a point of the outline, and refits.

    How far that gives is its uncertainty, and what else moves is correlated with it.
    """

    x = Number(unit="length", doc="With y: pull on the outline near this point, along its normal.")
    y = Number(unit="length", doc="Else it pulls on the quantity.")
    force = Number(1.0, min=0.01, max=5, doc="How many standard deviations to pull, each way.")
    output = probe.Probed

    @staticmethod
    def solve(
        model: Study, x: float | None, y: float | None, force: float
    ) -> Generator[Step, None, probe.Probed]:
        if (x is None) != (y is None):
            raise BieError("Give both x and y, or neither.")
        return probe.probe(model, None if x is None or y is None else (x, y), force)


class LCurve(Analysis, id="uncertainty.lcurve", title="L-Curve"):
    """Refits over a range of a prior's weight, and shows the evidence beside the L-curve."""

    prior = Text(doc="The name of the prior's node. Else the first that has a weight.")
    decades = Number(2.0, positive=True, max=10, doc="How far to go, each way from the fit's.")
    output = weights.WeightScan

    @staticmethod
    def solve(
        model: Study, prior: str | None, decades: float
    ) -> Generator[Step, None, weights.WeightScan]:
        return weights.scan(model, prior, decades)


class RefitCheck(Asking, id="uncertainty.refits"):
    """Simulates data from the fitted model and fits them afresh, to show bias and coverage.

    It tests the fit and Laplace's error bars, but not whether the model is true of the real data.
    """

    count = Count(40, min=2, max=100_000, doc="How many times.")
    seed = _seed()
    output = refits.Refits

    @staticmethod
    def solve(model: Study, count: int, seed: int) -> Generator[Step, None, refits.Refits]:
        return refits.refit(model, count, seed)


@dataclass(frozen=True)
class Odds(Exhibit):
    log_bayes_factor: float
    probability: float
    """Of the first model."""

    def quantities(self) -> dict[str, float]:
        return {"log_bayes_factor": self.log_bayes_factor, "probability": self.probability}

    def __str__(self) -> str:
        best = "first" if self.probability >= 0.5 else "second"
        share = max(self.probability, 1 - self.probability)
        return f"the {best}, with probability {'over 99.9%' if share > 0.999 else f'{share:.1%}'}"


class Compare(Node, id="uncertainty.compare"):
    """Which of two models of the same data is the more probable, by their evidence.

    If even the better one's residual is more than white noise, the difference in fit counts for
    as much less as its error bars' variance is widened.
    """

    first = Input(Uncertainty, gradient=False, doc="One model's Laplace.")
    second = Input(Uncertainty, gradient=False, doc="The other's.")
    odds = Number(1.0, positive=True, doc="How many times as likely the first was beforehand.")
    output = Odds

    @staticmethod
    def evaluate(first: Uncertainty, second: Uncertainty, odds: float) -> Odds:
        if first.data != second.data:
            raise BieError("The two models were fitted to different data, or masked differently.")
        (a, a_occam), (b, b_occam) = map(_evidence, (first, second))
        occam = a_occam - b_occam
        factor = (a - b - occam) / min(first.excess, second.excess) ** 2 + occam
        return Odds(factor, float(scipy.special.expit(factor + log(odds))))


def _evidence(found: Uncertainty) -> tuple[float, float]:
    if found.log_evidence is None or found.log_occam_factor is None:
        raise BieError("A model with so many unknowns has no evidence.")
    return found.log_evidence, found.log_occam_factor
