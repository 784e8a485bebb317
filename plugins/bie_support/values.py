"""What travels along the plug-in's wires, with how it is drawn and reported."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bie.core.curves import Polygons
from bie.core.display import Exhibit, Panel, Picture, Plot
from bie.core.values import Quantity
from bie.numerics.arrays import Array, Mask
from bie_support.bootstrap import Intervals, intervals, with_error
from bie_support.estimators import Estimate
from bie_support.problem import checked_sigmas
from bie_support.ring import require_surrounding
from bie_support.vectors import SupportVector, as_column
from bie_support.views import Views


@dataclass(frozen=True, eq=False)
class Lines(Exhibit):
    """Measured support lines. Angles are in degrees, and `h` is NaN where there is none."""

    noun = "support lines"
    angles: Array
    h: Array
    sigma: Array | None = None
    unit: str = ""
    truth: Sequence[Array] = ()
    """The outlines behind a simulation."""
    is_sigma_estimated: bool = False

    def __post_init__(self) -> None:
        require_surrounding(as_column("angles", self.angles)[self.seen])
        if self.sigma is not None:
            checked_sigmas(self.sigma, self.angles, self.seen)

    @property
    def seen(self) -> Mask:
        return np.isfinite(self.h)

    @cached_property
    def views(self) -> Views:
        return Views(self.angles, self.h, self.truth, self.unit)

    @cached_property
    def intervals(self) -> Intervals:
        """Made when first needed, and shared by every estimate from these lines."""
        return intervals(self.angles, self.h, None if self.is_sigma_estimated else self.sigma)

    def band(self, vectors: Iterable[SupportVector]) -> Picture:
        """Where the true outline lies, with some estimates of it."""
        found, loops = self.intervals, [vector.outline for vector in vectors]
        title = "95% band" + f", widened: σ × {found.widening:.2g}" * (found.widening > 1)
        return Picture(title, loops=loops, bands=[found.band])

    def panels(self, name: str) -> list[Panel]:
        return [self.views.drawing(name), self.views.support_function({})]

    def __str__(self) -> str:
        count, total = np.count_nonzero(self.seen), len(self.h)
        return f"{count} lines" if count == total else f"{count} of {total} lines"


class WeightedLines(Lines):
    """Lines that are sure to have a sigma, which they report."""

    def quantities(self) -> dict[str, float]:
        assert self.sigma is not None
        return {"value": Quantity(np.median(self.sigma[self.seen]), self.unit)}

    def __str__(self) -> str:
        return f"σ = {self.quantities()['value']:.3g}"


@dataclass(frozen=True, eq=False)
class Hull(Exhibit):
    """What one method makes of some lines."""

    noun = "an estimated hull"
    method: str
    """Its short name, such as "sicm"."""
    lines: Lines
    estimate: Estimate

    def drawing(self, name: str) -> Plot:
        vector, ellipse = self.estimate.vector, self.estimate.ellipse
        if vector is None:
            return self.lines.views.drawing(f"{name}: empty")
        title = name if self.estimate.unique else f"{name}: not unique"
        return self.lines.views.drawing(title, vector.outline, ellipse and ellipse.outline)

    def panels(self, name: str) -> list[Panel]:
        vectors, views = _vectors([self.method], [self]), self.lines.views
        band = self.lines.band(vectors.values())
        return [self.drawing(name), band, views.support_function(vectors), views.radii(vectors)]

    def quantities(self) -> dict[str, float]:
        estimate, unit, limits = self.estimate, self.lines.unit, self.lines.intervals
        enclosed = max(estimate.vector.area, 0.0) if estimate.vector else 0.0
        area = with_error(enclosed, unit and f"{unit}²", limits.area)
        if estimate.vector is None or estimate.objective is None:
            return {"empty": 1.0, "area": area}
        found = {
            "objective": estimate.objective,
            "unique": float(estimate.unique),
            "area": area,
            "perimeter": with_error(estimate.vector.perimeter, unit, limits.perimeter),
        }
        if limits.widening > 1:
            found["widened"] = limits.widening
        if ellipse := estimate.ellipse:
            found |= {
                "x": Quantity(ellipse.centre[0], unit),
                "y": Quantity(ellipse.centre[1], unit),
                "size": Quantity(ellipse.size, unit),
                "eccentricity": ellipse.eccentricity,
                "orientation": Quantity(ellipse.orientation, "°"),
            }
        return found

    def __str__(self) -> str:
        if self.estimate.objective is None:
            return "empty"
        lead = "objective" if self.estimate.unique else "not unique,"
        return f"{lead} {self.estimate.objective:.5g}"


@dataclass(frozen=True, eq=False)
class HullPolygons(Polygons):
    noun = "a hull's outline"
    lines: Lines | None = None
    """Those that it was estimated from. None if a margin was added."""


@dataclass(frozen=True, eq=False)
class Comparison(Exhibit):
    """Several estimates from the same lines."""

    noun = "a comparison"
    hulls: Sequence[Hull]
    title: str = ""

    @cached_property
    def _names(self) -> list[str]:
        """Each hull's method, with a number if it has come before."""
        methods = [hull.method for hull in self.hulls]
        repeats = [methods[:index].count(method) for index, method in enumerate(methods)]
        return [f"{m}_{k + 1}" if k else m for m, k in zip(methods, repeats, strict=True)]

    def panels(self, name: str) -> list[Panel]:
        vectors, views = _vectors(self._names, self.hulls), self.hulls[0].lines.views
        pairs = zip(self._names, self.hulls, strict=True)
        drawings = [_unlabelled(hull.drawing(f"{self.title} {own}".strip())) for own, hull in pairs]
        band = self.hulls[0].lines.band(vectors.values())
        return [*drawings, band, views.support_function(vectors), views.radii(vectors)]

    def files(self) -> dict[str, bytes]:
        angles = self.hulls[0].lines.angles.tolist()
        estimates = (hull.estimate.h for hull in self.hulls)
        columns = [[""] * len(angles) if h is None else h.tolist() for h in estimates]
        vectors = _vectors(self._names, self.hulls).items()
        corners = [
            (name, *corner) for name, vector in vectors for corner in vector.outline.tolist()
        ]
        band = np.hstack(self.hulls[0].lines.intervals.band)
        return {
            "support.csv": _csv(["angle", *self._names], zip(angles, *columns, strict=True)),
            "hulls.csv": _csv(["outline", "x", "y"], corners),
            "band.csv": _csv(["inner_x", "inner_y", "outer_x", "outer_y"], band.tolist()),
        }

    def __str__(self) -> str:
        return f"{len(self.hulls)} estimate" + "s" * (len(self.hulls) > 1)


def _unlabelled(plot: Plot) -> Plot:
    """A legend would cover a small drawing."""
    return replace(plot, lines=[line._replace(label="") for line in plot.lines])


def _vectors(names: Sequence[str], hulls: Sequence[Hull]) -> dict[str, SupportVector]:
    """Of the hulls that are not empty."""
    named = zip(names, (hull.estimate.vector for hull in hulls), strict=True)
    return {name: vector for name, vector in named if vector is not None}


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    return "".join(",".join(map(str, row)) + "\n" for row in (header, *rows)).encode()
