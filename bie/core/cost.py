"""Minus log probabilities."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from bie.core.image import Image
from bie.numerics.arrays import Array


@dataclass(frozen=True, eq=False)
class Comparison:
    """A prediction held against data."""

    data: Image
    prediction: Image
    sigma: Callable[[], Array | float]
    """Gives the noise in each measured pixel."""
    chi2: float
    count: int
    misfit: float = 1.0
    """The factor by which the likelihood widens the noise's variance."""
    trust: Array | float = 1.0
    """How much each squared residual counts in χ², where outliers count less."""
    drawn: Callable[[np.random.Generator], Array] | None = None
    """Simulates data, if their noise is not Gaussian."""

    def simulated(self, random: np.random.Generator, factor: float = 1.0) -> Array:
        """Other data that the prediction could have given, with the same pixels missing.

        Gaussian noise has its variance raised by `factor`.
        """
        noise = np.sqrt(factor) * np.where(np.isfinite(self.sigma()), self.sigma(), 0.0)
        data = self.drawn(random) if self.drawn else random.normal(self.prediction.data, noise)
        return np.where(np.isfinite(self.data.data), data, np.nan)

    @property
    def residual(self) -> Image:
        """Data minus prediction, in standard deviations."""
        gaps = self.data.data - self.prediction.data
        gaps /= self.sigma()
        if self.data.counts is not None:
            gaps *= np.sqrt(self.data.counts)
        return self.data.like(gaps)


@dataclass(frozen=True, eq=False)
class Cost:
    """A minus log probability: a likelihood Φ, a prior Π, or their sum."""

    noun: ClassVar[str] = "a cost"
    energy: float
    """The part that measures misfit, such as ½χ²."""
    normaliser: float = 0.0
    """The part that makes it a probability. Without it a free noise level grows forever."""
    comparisons: tuple[Comparison, ...] = ()
    unconstrained: int = 0
    """For a prior, how many ways its input can change at no cost."""
    roughness: float = 0.0
    """For a prior: the evidence's best weight is the number of measured freedoms over this."""
    allows_corners: bool = False
    is_on_image: bool = False

    def __float__(self) -> float:
        return self.energy + self.normaliser

    def like(self, total: Array) -> "Cost":
        return replace(self, energy=float(total[0]) - self.normaliser)

    @property
    def reduced_chi2(self) -> float | None:
        """χ² per pixel."""
        count = sum(comparison.count for comparison in self.comparisons)
        return sum(comparison.chi2 for comparison in self.comparisons) / count if count else None

    def __str__(self) -> str:
        chi2 = self.reduced_chi2
        return f"{self.energy:.6g}" + ("" if chi2 is None else f", χ²/n {chi2:.4g}")
