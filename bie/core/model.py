"""What a solver is given, and what it gives back."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np

from bie.core.cost import Cost
from bie.core.curves import Curves
from bie.core.image import Grid
from bie.core.scan import Scan
from bie.numerics.arrays import Array, Matrix

Role = Literal[
    "plain", "level", "field", "density", "blur", "noise", "smoothing", "weight", "misfit"
]
"""How a fit treats a setting.

level: enters the prediction linearly. Held while the outline is far off, which would dilute it.
field: levels that each act smoothly on much of the image.
density: levels on a coarse grid at the object, which its node gives as an image.
blur, noise: widths that would soak up the misfit of a distant outline, so are found last.
smoothing: raised in the coarse stages of a fit.
weight: of a prior; chosen by the evidence.
misfit: of a likelihood; how much less than its noise suggests it counts in that choice.

A level, field, density, blur or weight that the user has not given is left to the fit.
"""


class Ref(NamedTuple):
    """One setting of one node of a graph."""

    node: str
    setting: str

    def __str__(self) -> str:
        return f"{self.node}.{self.setting}"


Values = Mapping[Ref, Any]


@dataclass(frozen=True)
class Variable:
    ref: Ref
    start: Any
    role: Role = "plain"
    lower: float = -math.inf
    upper: float = math.inf
    count: int | None = None
    """For control points, how many each outline is to have. None leaves it to the fit."""
    fitted: bool = False
    """Whether `start` came from an earlier fit."""
    unit: str = ""

    @property
    def has_marked_corners(self) -> bool:
        """For control points: whether the start has corners that no fit put there."""
        return bool(self.start.layout.corners) and not self.fitted


@dataclass(frozen=True)
class Scale:
    """How coarsely a stage of a fit sees the problem."""

    binning: int = 1
    """Data and prediction are both averaged over squares this many pixels wide."""
    smoothing: float = 0.0
    """Extra Gaussian smoothing of the model alone, as a length."""

    def __str__(self) -> str:
        if self.smoothing:
            return f"smoothed {self.smoothing:.3g}"
        return "full resolution" if self.binning == 1 else f"binned {self.binning}×"


FULL_SCALE = Scale()


class Evaluation(Protocol):
    """The cost at one point, with its derivatives there."""

    @property
    def cost(self) -> Cost: ...

    @property
    def terms(self) -> dict[str, Cost]:
        """The likelihoods and priors that it sums, by node."""

    @property
    def outlines(self) -> list[Curves]:
        """The outlines that images are made from."""

    def value(self, node: str) -> Any: ...

    def gradient(self, refs: Sequence[Ref]) -> list[Array]: ...

    def curvatures(
        self, directions: Mapping[Ref, Matrix], terms: Sequence[str]
    ) -> dict[str, Matrix]:
        """The Gauss-Newton curvature of each of `terms` along the rows of `directions`."""

    def curvature_times(
        self, term: str, tangents: Mapping[Ref, Matrix], refs: Sequence[Ref]
    ) -> list[Array]:
        """A term's curvature applied to each row of `tangents`, without forming it."""

    def rooted(self, term: str, tangents: Mapping[Ref, Matrix]) -> Array | None:
        """For a likelihood: how each row of `tangents` changes its prediction, over its noise."""

    def random_pulls(self, refs: Sequence[Ref], random: np.random.Generator) -> list[Array]:
        """A random gradient whose covariance is the whole curvature."""


class Model(Protocol):
    """The graph upstream of a solver, as a function of what it may vary."""

    @property
    def variables(self) -> Sequence[Variable]: ...

    @property
    def grid(self) -> Grid | None:
        """The grid of the data, if there are any."""

    @property
    def held_blurs(self) -> Sequence[float]:
        """The widths of the blurs that are not among the variables."""

    @property
    def held_levels(self) -> Mapping[str, Any]:
        """Likewise the levels, by the name of their setting."""

    @property
    def magnification(self) -> float | None:
        """If the data are a projection of the outlines, how much larger it shows them."""

    @property
    def scan(self) -> Scan | None:
        """If the data are a sinogram, how it was taken."""

    def first_guesses(self) -> Values:
        """The automatic values of what an earlier run, not an earlier stage, found unasked."""

    def at(self, values: Values, scale: Scale = FULL_SCALE) -> Evaluation: ...


@dataclass(frozen=True)
class Step:
    """The best state so far."""

    values: Values
    scale: Scale
    energy: float
    reduced_chi2: float | None
    evaluations: int
    terms: Mapping[str, float] = field(default_factory=dict)
    """The energy of each likelihood and prior, by node."""
    note: str = ""
    """How far an analysis has come."""


@dataclass(frozen=True, eq=False)
class Fit:
    noun: ClassVar[str] = "a fit"
    last: Step
    converged: bool
    stop_reason: str
    history: tuple[Step, ...] = ()
    seconds: float = 0.0
    rivals: tuple[Values, ...] = ()
    """Plainly different answers that fit about as well, each as what it changes."""

    def __str__(self) -> str:
        return "converged" if self.converged else "not converged"
