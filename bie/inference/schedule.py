"""The scales that a fit passes through."""

from math import floor, log2

import numpy as np

from bie.core.model import Scale
from bie.inference.posterior import Point

SCHEDULES = ("auto", "smoothed", "single")


def _halvings(width: float) -> list[int]:
    """Powers of two from about `width` down to 1."""
    return [2**k for k in range(floor(log2(max(width, 1))), -1, -1)]


class Schedule:
    """Two ways to make the cost nearly quadratic over the distance that an outline must move.

    Smoothing the model alone draws an outline in from afar, through any measurement. Binning the
    data and the model alike reaches less far but is unbiased, so levels can be fitted too.
    """

    def __init__(self, start: Point, start_error: float | None) -> None:
        self._pixel, self._start_error = start.posterior.pixel, start_error
        grid, outlines = start.posterior.grid, start.evaluation.outlines
        self._radius = 0.0  # of the smallest outline, in pixels
        if grid and outlines:
            radius = min(own.polygons.radii.min() for own in outlines) / self._pixel
            self._radius = min(
                radius, (grid.shape[1] if start.posterior.scan else min(grid.shape)) / 2
            )
        self._may_bin = start.posterior.may_bin
        self._coarsest = min(self._radius / 4, start.coarsest_binning) * self._may_bin

    def binned(self) -> list[Scale]:
        return [Scale(power) for power in _halvings(self._coarsest)]

    def smoothed(self, down_to: float = 1.0) -> list[Scale]:
        if not self._radius:
            return []
        widest = self._start_error / self._pixel if self._start_error else self._radius
        return [
            Scale(_halvings(width / 1.5 * self._may_bin)[0], width * self._pixel)
            for power in _halvings(min(widest, 1e6))[::-1]
            if (width := widest / power) >= down_to
        ]


def is_far(point: Point) -> bool:
    """Whether the residual is a good part of what the model itself puts in the image."""
    for comparison in point.evaluation.cost.comparisons:
        predicted = comparison.prediction.data
        signal = np.sum((predicted - np.median(predicted)) ** 2)
        unexplained = np.nansum((comparison.data.data - predicted) ** 2)
        if unexplained * (1 - comparison.count / max(comparison.chi2, 1)) > 0.25 * signal:
            return True
    return False


def is_out_of_scale(point: Point) -> bool:
    """Whether the prediction's levels have plainly not been guessed from the data."""
    for comparison in point.evaluation.cost.comparisons:
        predicted, data = comparison.prediction.data, comparison.data.data
        low, high = np.nanmin(data), np.nanmax(data)
        margin = (high - low) / 2
        if (
            np.ptp(predicted) < 0.2 * margin
            or not low - margin < predicted.min() <= predicted.max() < high + margin
        ):
            return True
    return False
