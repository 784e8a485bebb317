"""Gauss-Newton steps for outlines and calibration together, under the search's lean model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy
from scipy import linalg

from bie.core.contours import Contours
from bie.inference.scan_model import Calibration, Measured
from bie.inference.tracing import Canvas
from bie.numerics import polygon
from bie.numerics.arrays import Array
from bie.numerics.chords import Chords
from bie.numerics.gram import weighted_gram
from bie.numerics.turning import Roundness, Turning

_PRICE = 15.0
"""Of an outline: more than a small one, placed where the noise suits it, gains by chance."""
_HOPE = 4
"""A descent is given up if so many more steps like its last would not do."""
_SMALL = 6
"""In squares of the spacing. Larger outlines that the data do not want shrink by themselves."""
_FIRST_DAMPING, _LEAST_DAMPING = 1e-4, 1e-6
"""Low, since edges that no ray grazes are held a thousand times less firmly than the rest."""
_REACH = 1.0
"""The farthest that a vertex moves in one step, in spacings."""
_SETTLED = 1.0
"""A step that gains less than this ends a descent."""


@dataclass(frozen=True)
class Beliefs:
    """What is known of the shape."""

    canvas: Canvas
    """Where it lies, and how far apart its vertices are."""
    weight: float
    """Of their turning."""
    roundness: float | None
    """How far the outer outline may be from a circle."""
    tension: float = 0.0
    """What a spacing of outline costs, as an angle turned. It draws in slivers."""

    @property
    def spacing(self) -> float:
        return self.canvas.spacing


@dataclass(frozen=True, eq=False)
class Trial:
    measured: Measured
    beliefs: Beliefs
    contours: Contours
    calibration: Calibration

    @cached_property
    def chords(self) -> Chords:
        return self.contours.chords(self.measured.scanner)

    @cached_property
    def prediction(self) -> Array:
        return self.calibration.predicted(self.chords.lengths, self.measured.scanner)

    @cached_property
    def misfit(self) -> tuple[float, Array]:
        return self.measured.misfit(self.prediction)

    @cached_property
    def priors(self) -> list[tuple[float, Turning | Roundness]]:
        points, layout, beliefs = self.contours.data, self.contours.layout, self.beliefs
        tension = beliefs.tension / beliefs.spacing
        turning = beliefs.weight, Turning(points, *layout.neighbours, tension)
        if beliefs.roundness is None:
            return [turning]
        return [turning, (1.0, Roundness(points, slice(layout.patches[0]), beliefs.roundness))]

    @cached_property
    def cost(self) -> float:
        unusual = self.calibration.strains / self.calibration.spreads
        shape = sum(weight * prior.energy for weight, prior in self.priors)
        price = _PRICE * len(self.contours.layout.ids)
        return self.misfit[0] + shape + price + float(unusual @ unusual) / 2

    @property
    def reduced_chi2(self) -> float:
        weights = self.measured.weights
        squares = np.sum(weights * (self.prediction - self.measured.data) ** 2)
        return float(squares / np.count_nonzero(weights))

    def by_lengths(self) -> tuple[Array, Array]:
        """The misfit's gradient by the lengths of ray, and its curvature."""
        scanner, weights = self.measured.scanner, self.misfit[1]
        pull = self.calibration.blurred(weights * (self.prediction - self.measured.data), scanner)
        slope = self._slopes[0]
        return slope * pull, slope**2 * weights

    @cached_property
    def _slopes(self) -> tuple[Array, Array]:
        return self.calibration.slopes(self.chords.lengths, self.measured.scanner)

    def normal_equations(self) -> tuple[Array, Array]:
        """The gradient and the curvature along each vertex's normal, then by the calibration."""
        (slope, by), (pull, firmness) = self._slopes, self.by_lengths()
        normals, by = self.contours.normals, by.reshape(len(by), -1)
        rows, weighted = self.chords.rows(normals), by * self.misfit[1].ravel()
        mixed = rows.scipy @ np.column_stack([pull.ravel(), (weighted * slope.ravel()).T])
        count, held = len(normals), self.calibration.spreads**-2
        residual = (self.prediction - self.measured.data).ravel()
        gradient = np.r_[mixed[:, 0], weighted @ residual + held * self.calibration.strains]
        curvature = weighted_gram(rows, firmness.ravel(), len(gradient))
        curvature[:count, count:], curvature[count:, :count] = mixed[:, 1:], mixed[:, 1:].T
        curvature[count:, count:] = weighted @ by.T + np.diag(held)
        for weight, prior in self.priors:
            prior.add_along(normals, weight, gradient, curvature)
        return gradient, curvature

    def stepped(self, step: Array, may_cross: bool) -> "Trial":
        count, reach = len(self.contours.data), _REACH * self.beliefs.spacing
        shifts = (reach * np.tanh(step[:count] / reach))[:, None] * self.contours.normals
        contours, canvas = self.contours.like(self.contours.data + shifts), self.beliefs.canvas
        if contours.crossing.any():  # they merge, split or vanish where they have crossed
            traced = canvas.outlined(canvas.filled(contours), contours) if may_cross else None
            contours = traced or self.contours.stepped(shifts)
        return replace(self, contours=contours, calibration=self.calibration.stepped(step[count:]))

    def respaced(self) -> "Trial":
        return replace(self, contours=self.contours.respaced(self.beliefs.spacing))

    def shaved(self) -> "Trial":
        """Without slivers, which only imitate what the model lacks."""
        canvas = self.beliefs.canvas
        image = scipy.ndimage.gaussian_filter(canvas.filled(self.contours), 0.6)
        return replace(self, contours=canvas.outlined(image, self.contours) or self.contours)

    def pruned(self) -> "Trial":
        """Without the outlines that are not worth their price."""
        own = self
        for loop in self.contours.loops[:0:-1]:
            if abs(polygon.area(loop)) < _SMALL * self.beliefs.spacing**2:
                rest = [other for other in own.contours.loops if not np.array_equal(other, loop)]
                without = replace(own, contours=Contours.of(rest))
                without = descended(without, 4, own.cost)[0] if without.cost > own.cost else without
                own = without if without.cost < own.cost else own
        return own

    def recalibrated(self) -> "Trial":
        fitted = self.calibration.fitted(self.chords.lengths, self.measured)
        return replace(self, calibration=fitted)


def descended(trial: Trial, steps: int, to_beat: float = np.inf) -> tuple[Trial, int]:
    """The trial after at most so many steps, and how many evaluations they took."""
    damping, evaluations, small = _FIRST_DAMPING, 0, 0
    for step in range(steps):
        if trial.contours.is_uneven(trial.beliefs.spacing):
            trial = trial.respaced()
        gradient, curvature = trial.normal_equations()
        count, scales = len(trial.contours.data), 1e-4 * curvature.diagonal()
        scales[:count] = np.median(curvature.diagonal()[:count])
        for _ in range(5):
            damped = curvature.copy()
            damped.flat[:: len(damped) + 1] += damping * scales
            factor = linalg.cho_factor(damped.T, True, overwrite_a=True, check_finite=False)
            change = -linalg.cho_solve(factor, gradient, check_finite=False)
            moved = trial.stepped(change, may_cross=True)
            evaluations += 1
            if moved.cost > trial.cost and moved.contours.layout is not trial.contours.layout:
                moved = trial.stepped(change, may_cross=False)
            if moved.cost < trial.cost:
                break
            damping *= 8
        else:
            break
        gain = trial.cost - moved.cost
        small = small + 1 if gain < _SETTLED else 0
        trial, damping = moved, max(damping / 3, _LEAST_DAMPING)
        if small == 2 or (step > 1 and trial.cost - _HOPE * gain > to_beat):
            break
    return trial, evaluations
