"""Several chains that take turns, so that a run which is stopped has as many draws from each."""

from collections.abc import Iterator

import numpy as np

from bie.core.errors import BieError
from bie.inference.uncertainty import nuts
from bie.inference.uncertainty.gaussian import Gaussian
from bie.numerics.arrays import Array

_STAGES = (0.1, 0.15, 0.25, 0.5)
"""Shares of the warm-up. Each is preconditioned by the curvature at the draws of the last."""
_TYPICAL = 16
_SMALLEST_STEP = 0.05
"""In standard deviations, at a depth of 8. With less, paths end before they get across."""


class Chains:
    """Its methods yield a note on their progress after every draw."""

    def __init__(self, gaussian: Gaussian, count: int, depth: int, seed: int) -> None:
        self.target, self._depth = nuts.Whitened(gaussian), depth
        self._randoms = np.random.default_rng(seed).spawn(count)
        self.rounds: list[list[nuts.Draw]] = []
        self._walkers: list[Iterator[nuts.Draw]] = []

    def _advance(self, count: int, note: str, done: int = 0) -> Iterator[str]:
        self.rounds = []
        for number in range(done + 1, done + count + 1):
            found = []
            for walker in self._walkers:
                found.append(next(walker))
                yield note.format(number)
            self.rounds.append(found)

    def warm_up(self, count: int) -> Iterator[str]:
        around = self.target.around
        whites = [nuts.start(self.target, own) for own in self._randoms]
        lengths = (
            [max(round(share * count), 1) for share in _STAGES] if around.chart.priors else [count]
        )
        for stage, length in enumerate(lengths):
            if stage:
                late = self.whites[:, len(self.rounds) // 2 :].reshape(-1, around.size)
                old, typical = (
                    self.target.gaussian,
                    self.target.step(late[:: 1 + len(late) // _TYPICAL]),
                )
                self.target = nuts.Whitened(new := Gaussian(around, list(typical)))
                whites = [new.uncoloured(old.coloured(own)) for own in self.whites[:, -1]]
            starts = zip(whites, self._randoms, strict=True)
            self._walkers = [nuts.chain(self.target, *own, length, self._depth) for own in starts]
            yield from self._advance(
                length, f"warm-up {{}} of {sum(lengths)}", sum(lengths[:stage])
            )
            if stage and length >= 10:
                self._require_headway()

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
