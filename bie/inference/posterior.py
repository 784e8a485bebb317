"""A model, and the points at which it has been evaluated."""

from dataclasses import dataclass
from functools import cached_property
from math import inf

from bie.core.image import Image
from bie.core.model import Evaluation, Model, Scale, Step, Values

_BLUR_A_BIN = 0.8


class Posterior:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.grid = model.grid
        self.is_projection = model.magnification is not None
        self.scan = model.scan
        self.magnification = self.scan.magnification if self.scan else model.magnification or 1.0
        self.shows_outlines = not (self.is_projection or self.scan)
        """Whether the data are a picture of the outlines as they are."""
        self.pixel = self.grid.pixel / self.magnification if self.grid else 0.0
        """A pixel's size where the outlines are."""
        self.may_bin = not any(isinstance(v.start, Image) for v in model.variables)
        self.has_density = any(v.role == "density" for v in model.variables)
        """If so, one curvature takes as long as several steps."""
        self.evaluations = 0

    def at(self, values: Values, scale: Scale) -> "Point":
        self.evaluations += 1
        return Point(self, values, scale, self.model.at(values, scale))


@dataclass(frozen=True)
class Point:
    posterior: Posterior
    values: Values
    scale: Scale
    evaluation: Evaluation

    @property
    def cost(self) -> float:
        return float(self.evaluation.cost)

    @property
    def chi2(self) -> float:
        return sum(comparison.chi2 for comparison in self.evaluation.cost.comparisons)

    @property
    def excess(self) -> float:
        """How many times its expected variance the residual has. Costs are judged in this unit."""
        comparisons = self.evaluation.cost.comparisons
        return max(
            [1.0, *(own.chi2 / (own.misfit * own.count) for own in comparisons if own.count)]
        )

    @property
    def resolution(self) -> float:
        """The length over which the cost is nearly quadratic in an outline's position."""
        return max(self.scale.binning * self.posterior.pixel, self.scale.smoothing)

    @property
    def blur(self) -> float:
        """The narrowest blur in the model, in pixels."""
        model = self.posterior.model
        pixel = self.posterior.pixel * self.posterior.magnification
        free = [self.values[v.ref] for v in model.variables if v.role == "blur"]
        return min([*free, *model.held_blurs], default=0.0) / (pixel or 1.0)

    @property
    def harmless_binning(self) -> int:
        """The most that the blur hides: it changes a curvature by about 5%."""
        binning, grid = 1, self.posterior.grid if self.posterior.may_bin else None
        while grid and 2 * binning <= min(self.blur / _BLUR_A_BIN, min(grid.shape) / 16):
            binning *= 2
        return binning

    @property
    def coarsest_binning(self) -> float:
        """The spacing of the finest density's grid in pixels, if there is one."""
        nodes = [v.ref.node for v in self.posterior.model.variables if v.role == "density"]
        spacing = min((self.evaluation.value(node).grid.pixel for node in nodes), default=inf)
        return spacing / self.posterior.pixel if self.posterior.pixel else inf

    @cached_property
    def is_tangled(self) -> bool:
        return any(outlines.polygons.crossing.any() for outlines in self.evaluation.outlines)

    def changed(self, changes: Values) -> "Point":
        return self.posterior.at({**self.values, **changes}, self.scale) if changes else self

    def rescaled(self, scale: Scale) -> "Point":
        return self if scale == self.scale else self.posterior.at(self.values, scale)

    def step(self) -> Step:
        cost, evaluations = self.evaluation.cost, self.posterior.evaluations
        terms = {name: own.energy for name, own in self.evaluation.terms.items()}
        return Step(self.values, self.scale, cost.energy, cost.reduced_chi2, evaluations, terms)
