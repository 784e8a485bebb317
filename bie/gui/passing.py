"""Evaluates graphs that are on show for one frame, as in a drag."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from bie.core.cost import Comparison, Cost
from bie.core.errors import BieError
from bie.core.image import Grid, Image
from bie.graph.document import Graph
from bie.graph.scheduler import Computed, Scheduler
from bie.numerics.arrays import Array, Indices


class Passing(Scheduler):
    """For a graph that is on show for one frame, and differs a little from `settled`.

    It keeps nothing in the cache, and first guesses such as levels stay as they were for `settled`
    while the data do: guessing again would take longer than the prediction.
    """

    def __init__(self, graph: Graph, settled: Scheduler) -> None:
        super().__init__(graph, settled.cache)
        self._settled = settled

    def store(self, name: str, computed: Computed) -> None:
        pass

    def _is_untouched(self, name: str) -> bool:
        is_same = self.graph[name] is self._settled.graph.nodes.get(name)
        return is_same and self.origin(name) == self._settled.origin(name)

    def _compute(self, name: str) -> Computed:
        if self._is_untouched(name) and self.key(name) == self._settled.key(name):
            return self._settled.computed(name)  # the cache may have had no room for it
        value, settings = super()._compute(name)
        if isinstance(value, Cost):
            value = replace(
                value,
                comparisons=tuple(
                    _Unhurried(**{f.name: getattr(own, f.name) for f in fields(own)})
                    for own in value.comparisons
                ),
            )
        return Computed(value, settings)

    def settings(self, name: str, inputs: Mapping[str, Any]) -> dict[str, Any]:
        if self._is_untouched(name):
            with suppress(BieError):
                held = self._settled.computed(name).settings
                return {key: inputs.get(key, value) for key, value in held.items()}
        return super().settings(name, inputs)


class _Unhurried(Comparison):
    @property
    def residual(self) -> Image:
        return _Residual(Comparison(self.data, self.prediction, self.sigma, self.chi2, self.count))


class _Residual(Image):
    """Worked out only at the pixels that are looked at, which of a large image are few."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._sigma = comparison, comparison.sigma()
        vars(self).update(grid=comparison.data.grid, averaged=None)

    @cached_property
    def data(self) -> Array:
        return self._comparison.residual.data

    def at(self, places: Indices) -> Array:
        whole, grid = self._comparison, Grid((1, places.size))
        flat = places.reshape(1, -1)
        data, prediction = (
            Image(values_at(own, flat), grid) for own in (whole.data, whole.prediction)
        )
        sigma = np.take(self._sigma, flat, mode="clip")
        part = replace(whole, data=data, prediction=prediction, sigma=lambda: sigma)
        return part.residual.data.reshape(places.shape)


def values_at(image: Image, places: Indices) -> Array:
    """A new array of the values at some flat indices."""
    if isinstance(image, _Residual):
        return image.at(places)
    return image.data.reshape(-1).take(places, mode="clip")
