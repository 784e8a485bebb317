"""Stretches error bars to take in other answers that fit about as well.

The curvature at one answer knows nothing of them. Each counts as much as the fit itself.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import TypeVar

import numpy as np

from bie.core.curves import Polygons
from bie.core.study import Study
from bie.core.uncertainty import Band, Estimate, Uncertainty
from bie.numerics import polygon
from bie.numerics.arrays import Array

U = TypeVar("U", bound=Uncertainty)


def with_rivals(found: U, study: Study) -> U:
    if not study.fit.rivals:
        return found
    fitted = {v.ref: v.start for v in study.variables}
    others = [{**fitted, **rival} for rival in study.fit.rivals]
    estimates, bands = dict(found.estimates), {}
    for name in set(study.following(float)) & set(estimates):
        values = np.array([study.read(name, own).output for own in others])
        estimates[name] = _estimate(estimates[name], values)
    for name, own in found.bands.items():
        shapes = [study.read(name, values).output.polygons for values in others]
        bands[name] = [_band(band, shapes) for band in own]
    return replace(found, estimates=estimates, bands=bands)


def _stretched(
    sd: Array | float, low: Array | float, high: Array | float, shifts: Array
) -> list[Array]:
    """Each row of `shifts` is a rival's."""
    wider = np.sqrt(sd**2 + np.sum(shifts**2, axis=0) / (len(shifts) + 1))
    return [wider, low + shifts.min(axis=0, initial=0), high + shifts.max(axis=0, initial=0)]


def _estimate(own: Estimate, values: Array) -> Estimate:
    if own.sd == inf:
        return own
    sd, low, high = map(float, _stretched(own.sd, own.low, own.high, values - own.value))
    return replace(own, sd=sd, low=low, high=high)


def _band(own: Band, shapes: Sequence[Polygons]) -> Band:
    shifts = np.array([_along_normals(own, shape) for shape in shapes])
    sd, low, high = _stretched(own.sd, own.low, own.high, shifts)
    return replace(own, sd=sd, low=low, high=high)


def _along_normals(band: Band, shape: Polygons) -> Array:
    """How far out each normal first meets another shape. If it misses, to where it is nearest."""
    offsets = polygon.as_complex(shape.data) - polygon.as_complex(band.points)[:, None]
    starts = offsets * polygon.as_complex(band.normals).conj()[:, None]
    ends = starts[:, shape.layout.neighbours[1]]
    crosses = (starts.imag > 0) != (ends.imag > 0)
    share = starts.imag / np.where(crosses, starts.imag - ends.imag, np.inf)
    places = (starts + share * (ends - starts)).real
    ranks = np.where(crosses, np.abs(places), np.abs(starts) + np.abs(starts).max())
    return np.asarray(np.take_along_axis(places, ranks.argmin(axis=1)[:, None], 1)[:, 0])
