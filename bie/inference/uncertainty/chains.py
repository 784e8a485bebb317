"""Several chains that take turns, so that a run which is stopped has as many draws from each."""

from collections.abc import Iterator

import numpy as np

from bie.core.errors import BieError
from bie.inference.uncertainty import nuts
from bie.inference.uncertainty.dynamics import Dynamics, substeps_needed
from bie.inference.uncertainty.gaussian import Gaussian
from bie.inference.uncertainty.whitened import Whitened
from bie.numerics.arrays import Array

_STAGES = (0.1, 0.15, 0.25, 0.5)
"""Shares of the warm-up. Each is preconditioned by the curvature at the draws of the last."""
_TYPICAL = 16
_SMALLEST_STEP = 0.05
"""In standard deviations, at a depth of 8. With less, paths end before they get across."""


class Chains:
    """Its methods yield a note on their progress after every draw."""

    def __init__(self, gaussian: Gaussian, count: int, depth: int, seed: int) -> None:
        self.target, self._count, self._depth = Whitened(gaussian), count, depth
        self._random = np.random.default_rng(seed)
        self.rounds: list[list[nuts.Draw]] = []
        starts = [nuts.start(self.target, self._random) for _ in range(count)]
        self._sampler = nuts.Sampler(Dynamics(self.target), starts, self._random, depth)

    def _advance(self, count: int, note: str, done: int = 0) -> Iterator[str]:
        self.rounds = []
        for number in range(done + 1, done + count + 1):
            found = []
            for chain in range(self._count):
                found.append(self._sampler.draw(chain))
                yield note.format(number)
            self.rounds.append(found)

    def warm_up(self, count: int) -> Iterator[str]:
        shares = _STAGES if self.target.around.chart.priors else [1.0]
        lengths = [max(round(share * count), 1) for share in shares]
        for stage, length in enumerate(lengths):
            if stage:
                self._adapt()
            note = f"warm-up {{}} of {sum(lengths)}"
            yield from self._advance(length, note, sum(lengths[:stage]))
            if stage and length >= 10:
                self._require_headway()
        self._sampler.settle()

    def _adapt(self) -> None:
        """Go on in coordinates, and with steps, that suit the draws so far."""
        old, whites = self.target, self.whites
        late = whites[:, len(self.rounds) // 2 :].reshape(-1, old.around.size)
        late = late[:: 1 + len(late) // _TYPICAL]
        self.target = Whitened(new := Gaussian(old.around, list(old.step(late))))
        starts, typical = (
            [new.uncoloured(step) for step in old.gaussian.coloured(own)]
            for own in (whites[:, -1], late)
        )
        dynamics = Dynamics(self.target, substeps_needed(self.target, typical, self._random))
        self._sampler = nuts.Sampler(dynamics, starts, self._random, self._depth)

    def _require_headway(self) -> None:
        size = float(np.median(self.statistics["step_size"]))
        if size < _SMALLEST_STEP * 2.0 ** (8 - self._depth) and self.is_cut_short:
            raise BieError(
                f"The posterior is a thin, curved ridge, on which steps must be {size:.1g} of "
                "Laplace's width. The chains would not mix, and Laplace is only a guide. Give any "
                "calibration that you know, use an outline with fewer points, or raise depth."
            )

    def draw(self, count: int) -> Iterator[str]:
        self.target.crossings = 0
        return self._advance(count, f"draw {{:,}} of {count:,}")

    @property
    def is_cut_short(self) -> bool:
        """Whether most paths end at the limit of depth."""
        return bool(np.mean(self.statistics["tree_depth"] >= self._depth) > 0.5)

    @property
    def whites(self) -> Array:
        """By chain, draw and coordinate."""
        return np.array([[draw.white for draw in own] for own in zip(*self.rounds, strict=True)])

    @property
    def statistics(self) -> dict[str, Array]:
        each = list(zip(*self.rounds, strict=True))
        keys = self.rounds[0][0].statistics
        return {k: np.array([[draw.statistics[k] for draw in own] for own in each]) for k in keys}
