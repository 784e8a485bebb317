"""A model, and the points at which it has been evaluated."""

import weakref
from functools import cached_property
from math import inf, prod

from bie.core.image import Image
from bie.core.model import Evaluation, Model, Scale, Step, Values
from bie.numerics import buffers

_BLUR_A_BIN = 0.8
_HUGE = 3_000_000
"""Pixels."""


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
        self._holder: weakref.ref[Point] | None = None

    def at(self, values: Values, scale: Scale) -> "Point":
        return Point(self, values, scale)

    def evaluate(self, point: "Point") -> Evaluation:
        """Only the latest point keeps a huge evaluation. The others work it out again if asked."""
        if self.grid and prod(self.grid.shape) > _HUGE * point.scale.binning**2:
            if self._holder and (holder := self._holder()):
                holder.forget()
            self._holder = weakref.ref(point)
            buffers.give_back()
        self.evaluations += 1
        return self.model.at(point.values, point.scale)


class Point:
    def __init__(self, posterior: Posterior, values: Values, scale: Scale) -> None:
        self.posterior, self.values, self.scale = posterior, values, scale
        self._evaluation: Evaluation | None = None
        cost = self.evaluation.cost
        self.cost, self.chi2 = float(cost), sum(own.chi2 for own in cost.comparisons)
        ratios = (own.chi2 / (own.misfit * own.count) for own in cost.comparisons if own.count)
        self.excess = max([1.0, *ratios])
        """How many times its expected variance the residual has. Costs are judged in this unit."""

    @property
    def evaluation(self) -> Evaluation:
        self._evaluation = own = self._evaluation or self.posterior.evaluate(self)
        return own

    def forget(self) -> None:
        self._evaluation = None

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
