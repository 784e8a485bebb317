"""What an analysis finds out about a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import erf, inf, sqrt
from typing import ClassVar

import numpy as np

from bie.core.image import Image
from bie.core.model import Fit
from bie.numerics.arrays import Array


@dataclass(frozen=True, eq=False)
class Estimate:
    """How well one number is known."""

    value: float
    sd: float
    """Infinite if neither the data nor a prior determine it."""
    low: float
    high: float
    """The ends of the 95% interval."""
    widening: float = 1.0
    """The factor that the residual has put on `sd`."""
    repeatability: float | None = None
    """What white noise alone would scatter it by. Repeated measurements share the rest of `sd`."""
    draws: Array | None = None
    """If it was sampled, a row for each chain."""

    def probability(self, lower: float = -inf, upper: float = inf) -> float:
        """That it lies between two values."""
        if self.draws is not None:
            return float(np.mean((lower <= self.draws) & (self.draws <= upper)))
        if not 0 < self.sd < inf:
            return float(self.sd == 0 and lower <= self.value <= upper)
        low, high = (erf((end - self.value) / (self.sd * sqrt(2))) for end in (lower, upper))
        return (high - low) / 2


@dataclass(frozen=True, eq=False)
class Band:
    """How well one outline is known along its outward normal, at each of many points."""

    points: Array
    normals: Array
    sd: Array
    low: Array
    high: Array
    """The ends of the 95% interval, as distances outward."""

    @property
    def edges(self) -> tuple[Array, Array]:
        inner, outer = (self.points + end[:, None] * self.normals for end in (self.low, self.high))
        return inner, outer


@dataclass(frozen=True, eq=False)
class Criticism:
    """How one likelihood's residual compares with its noise."""

    reduced_chi2: float
    """χ² over the pixels less the numbers that they determine."""
    noise: float
    """The noise's most probable level, over the level that the likelihood has."""
    correlation: tuple[float, float]
    """Between neighbours along a row, and down a column."""
    excess: float
    """The largest factor that misfit or correlation has put on the noise in an error bar."""


@dataclass(frozen=True, eq=False)
class Uncertainty(Fit):
    """Numbers go by their node's name, or as "node.setting", or "node.setting.index"."""

    noun: ClassVar[str] = "an uncertainty"
    method: str = ""
    names: Mapping[str, str] = field(default_factory=dict)
    """What each node was called, by the key of its value. It says nothing of other values."""
    estimates: Mapping[str, Estimate] = field(default_factory=dict)
    correlated: Sequence[str] = ()
    correlations: Array = field(default_factory=lambda: np.zeros((0, 0)))
    bands: Mapping[str, Sequence[Band]] = field(default_factory=dict)
    images: Mapping[str, Image] = field(default_factory=dict)
    """The standard deviation of each pixel."""
    undetermined: Sequence[str] = ()
    criticisms: Mapping[str, Criticism] = field(default_factory=dict)
    asked: str | None = None
    between: tuple[float | None, float | None] = (None, None)
    log_evidence: float | None = None
    log_occam_factor: float | None = None
    """The evidence's part that is not the likelihood at the fit."""
    data: str = ""
    """A digest of the data, since evidences compare only on the same."""

    @property
    def probability(self) -> float | None:
        """That the quantity which was asked about lies `between` the limits given."""
        if self.asked is None or self.asked not in self.estimates or self.between == (None, None):
            return None
        lower, upper = self.between
        return self.estimates[self.asked].probability(
            -inf if lower is None else lower, inf if upper is None else upper
        )

    @property
    def excess(self) -> float:
        return max((own.excess for own in self.criticisms.values()), default=1.0)


@dataclass(frozen=True, eq=False)
class Samples(Uncertainty):
    outlines: Mapping[str, Sequence[Sequence[Array]]] = field(default_factory=dict)
    """For each outline node, the loops of some draws."""
    r_hat: Mapping[str, float] = field(default_factory=dict)
    ess: Mapping[str, float] = field(default_factory=dict)
    statistics: Mapping[str, Array] = field(default_factory=dict)
    """The sampler's own, by ArviZ's names, with a row for each chain."""
    seed: int = 0

    @property
    def divergences(self) -> int:
        return int(np.sum(self.statistics["diverging"]))
