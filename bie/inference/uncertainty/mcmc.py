"""Error bars from samples of the posterior, which need not be Gaussian."""

from collections.abc import Generator, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from itertools import islice
from math import inf, sqrt
from typing import TYPE_CHECKING

import numpy as np

from bie.core.errors import BieError
from bie.core.image import Image
from bie.core.model import Step
from bie.core.stopping import Stopped
from bie.core.study import Study
from bie.core.uncertainty import Estimate, Samples, Uncertainty
from bie.core.values import flatten
from bie.inference.uncertainty import readings, spreads
from bie.inference.uncertainty.laplace import Laplace
from bie.inference.uncertainty.report import uncertainty, verdict
from bie.numerics.arrays import Array

if TYPE_CHECKING:
    from bie.inference.uncertainty.chains import Chains

_MOST_KEPT = 250_000_000
"""Draws times unknowns."""
_FEWEST_DRAWS, _OUTLINES_SHOWN, _MOST_PUSHED = 10, 24, 400
_MOST_JUDGED = 200
"""Coordinates whose mixing is judged."""
_WORST_R_HAT, _FEWEST_EFFECTIVE, _MOST_DIVERGING = 1.05, 100, 0.01
_AGREEMENT = 1.3


def sample(
    study: Study, chains: int, draws: int, warm_up: int, depth: int, seed: int
) -> Generator[Step, None, Samples]:
    from bie.inference.uncertainty.chains import Chains  # slow to import

    laplace = Laplace(study)
    if (count := chains * draws * laplace.around.size) > _MOST_KEPT:
        raise BieError(f"{count:,} draws times unknowns is over the limit of {_MOST_KEPT:,}.")
    near = yield from uncertainty(laplace)
    if near.undetermined:
        names = ", ".join(near.undetermined[:4])
        raise BieError(f"Nothing determines {names}, so there is no posterior. Add a prior.")
    chained = Chains(laplace.gaussian, chains, depth, seed)
    yield from map(laplace.step, chained.warm_up(warm_up))
    try:
        for note in chained.draw(draws):
            yield laplace.step(note)
    except Stopped:
        if len(chained.rounds) < _FEWEST_DRAWS:
            raise
    target, whites, statistics = chained.target, chained.whites, chained.statistics
    steps = target.step(whites.reshape(-1, target.around.size))
    samples = replace(_summarised(laplace, near, steps, chains), statistics=statistics, seed=seed)
    converged, how = _diagnosis(samples, near, chained)
    return replace(samples, converged=converged, stop_reason=verdict(how, samples, study))


def _summarised(laplace: Laplace, near: Uncertainty, steps: Array, chains: int) -> Samples:
    from arviz_stats.base import array_stats  # slow to import

    around = laplace.around
    drawn = _numbers(laplace, steps)
    estimates = {
        label: _estimate(own, drawn[label].reshape(chains, -1))
        for label, own in near.estimates.items()
        if np.isfinite(drawn[label]).all()
    }
    varying = {k: own.draws for k, own in estimates.items() if own.sd > 1e-12 * abs(own.value)}
    # The coordinates stand for the outlines and images, which have no labels of their own.
    each = steps.T[:: 1 + around.size // _MOST_JUDGED].reshape(-1, chains, len(steps) // chains)
    with np.errstate(all="ignore"):
        r_hat = {label: float(array_stats.rhat(own)) for label, own in varying.items()}
        ess = {label: float(array_stats.ess(own)) for label, own in varying.items()}
        r_hat["worst coordinate"] = float(np.max(array_stats.rhat(each)))
        ess["worst coordinate"] = float(np.min(array_stats.ess(each)))
    bands, outlines, images = {}, {}, {}
    for name in near.bands:
        widened = _widened(steps, laplace.widening(around.feeding(name)))
        bands[name] = spreads.bands(around, name, widened, are_draws=True)
        outlines[name] = list(islice(_outlines(laplace, name, widened), _OUTLINES_SHOWN))
    for name, image in near.images.items():
        some = (steps - steps.mean(axis=0))[:: 1 + len(steps) // _MOST_PUSHED]
        sd = spreads.root_sum_of_squares(around, name, some / sqrt(len(some)))
        images[name] = Image(
            laplace.widening(around.feeding(name)) * sd.reshape(image.grid.shape), image.grid
        )
    labels = [label for label in near.correlated if label in varying]
    covariance = np.cov([drawn[label] for label in labels]) if labels else np.zeros((0, 0))
    return replace(
        Samples(**{own.name: getattr(near, own.name) for own in fields(near)}),
        last=laplace.step(""),
        method="MCMC",
        estimates=estimates,
        correlated=labels,
        correlations=spreads.correlations(np.reshape(covariance, (len(labels),) * 2)),
        bands=bands,
        images=images,
        outlines=outlines,
        r_hat=r_hat,
        ess=ess,
    )


def _numbers(laplace: Laplace, steps: Array) -> dict[str, Array]:
    """Every labelled number at each step."""
    around = laplace.around
    drawn = {name: spreads.measured(around, name, steps) for name in laplace.measures}
    for ref in around.refs:
        if any(f"{label}.".startswith(f"{ref}.") for label in laplace.estimates):
            rows = np.array([flatten(around.values(step, [ref])[ref]) for step in steps]).T
            drawn |= {str(ref): rows[0]} | {f"{ref}.{k}": own for k, own in enumerate(rows)}
    return drawn


def _widened(draws: Array, widening: float, axis: int | None = 0) -> Array:
    mean = draws.mean(axis=axis)
    return np.asarray(mean + widening * (draws - mean))


def _estimate(near: Estimate, draws: Array) -> Estimate:
    draws = _widened(draws, near.widening, None)
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return replace(near, sd=float(draws.std(ddof=1)), low=low, high=high, draws=draws)


def _outlines(laplace: Laplace, name: str, steps: Array) -> Generator[list[Array], None, None]:
    for step in steps[:: max(len(steps) // _OUTLINES_SHOWN, 1)]:
        with suppress(BieError):
            yield readings.loops(laplace.around, name, step)


def _diagnosis(samples: Samples, near: Uncertainty, chained: "Chains") -> tuple[bool, str]:
    count = samples.statistics["diverging"].size
    r_hat, ess = _worst(samples.r_hat, 1), _worst(samples.ess, -1)
    is_mixed = r_hat <= _WORST_R_HAT and ess >= _FEWEST_EFFECTIVE
    is_smooth = samples.divergences <= _MOST_DIVERGING * count
    sentences = [
        f"{count:,} draws: R-hat at most {r_hat:.3f}, at least {max(ess, 0):.0f} effective, "
        f"{samples.divergences:,} divergent."
    ]
    if not is_mixed:
        sentences.append(
            f"The chains have not mixed. Raise {'depth and ' * chained.is_cut_short}draws."
        )
    if not is_smooth and chained.target.crossings > samples.divergences / 2:
        sentences.append(
            "Paths ended where outlines crossed: the data and prior leave room for that."
        )
    elif not is_smooth:
        sentences.append("The posterior has corners that the chains could not follow.")
    sentences += _against_laplace(samples, near) if is_mixed else []
    return bool(is_mixed and is_smooth), " ".join(sentences)


def _against_laplace(samples: Samples, near: Uncertainty) -> list[str]:
    ratios, remarks = [], []
    if (label := samples.asked) and label in samples.r_hat and near.estimates[label].sd:
        ratios.append(samples.estimates[label].sd / near.estimates[label].sd)
        remarks.append(f"the sd of {label} is {ratios[-1]:.2f} times")
    for name in list(near.bands)[:1]:
        ours, theirs = (np.concatenate([b.sd for b in own.bands[name]]) for own in (samples, near))
        ratios.append(float(ours.mean() / (theirs.mean() or 1.0)))
        remarks.append(f"the band is {ratios[-1]:.2f} times")
    agrees = all(1 / _AGREEMENT < own < _AGREEMENT for own in ratios)
    ending = "." if agrees else ", so the posterior is not Gaussian."
    return [f"Beside Laplace's, {' and '.join(remarks)} as large{ending}"] * bool(remarks)


def _worst(values: Mapping[str, float], way: int) -> float:
    """NaN, as from a chain that never moved, is worse than any number."""
    return way * max(inf if np.isnan(own) else way * own for own in values.values())
