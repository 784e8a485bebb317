"""Reads an image at some places only. Of a large residual, the rest is never computed."""

from dataclasses import fields, replace
from functools import cached_property

import numpy as np

from bie.core.cost import Comparison
from bie.core.image import Grid, Image
from bie.numerics.arrays import Array, Indices


class LazyComparison(Comparison):
    @classmethod
    def of(cls, comparison: Comparison) -> "LazyComparison":
        return cls(**{own.name: getattr(comparison, own.name) for own in fields(comparison)})

    @property
    def residual(self) -> Image:
        return _LazyResidual(
            Comparison(self.data, self.prediction, self.sigma, self.chi2, self.count)
        )


class _LazyResidual(Image):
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
    if isinstance(image, _LazyResidual):
        return image.at(places)
    return image.data.reshape(-1).take(places, mode="clip")


def sampled(image: Image, points: Array) -> Array:
    """The values of the pixels that hold some points, with NaN outside the frame."""
    places = np.floor(image.grid.to_pixels(points))[:, ::-1]
    is_inside = np.asarray(((places >= 0) & (places < image.grid.shape)).all(axis=1))
    rows, columns = np.where(is_inside[:, None], places, 0).astype(np.int64).T
    return np.where(is_inside, values_at(image, rows * image.grid.shape[1] + columns), np.nan)
