"""Where the rays of a scan run.

At view angle t the bins increase along (cos t, sin t) and the rays travel along (-sin t, cos t).
Positions on the detector are counted in bins from its edge, so bin j runs from j to j + 1.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bie.numerics.arrays import Array, Indices


@dataclass(frozen=True, eq=False)
class Scanner:
    angles: Array
    """In radians."""
    bins: int
    pitch: float
    """A bin's width at the rotation axis."""
    axis: float
    """Where the rotation axis falls on the detector."""
    vergence: float = 0.0
    """One over the source's distance from the axis; 0 for parallel rays."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.angles), self.bins

    @property
    def reach(self) -> float:
        """The distance from the axis to the detector's farther end, at the object's scale."""
        return self.pitch * max(self.axis, self.bins - self.axis)

    @property
    def span(self) -> float:
        """The arc that the views cover."""
        around = np.sort(self.angles % (2 * np.pi))
        return float(2 * np.pi - np.diff(around, append=around[0] + 2 * np.pi).max())

    @cached_property
    def obliquity(self) -> Array:
        """The length of each bin's ray per unit of depth."""
        return 1 / np.cos(self.tilts(np.arange(0.5, self.bins)))

    def tilts(self, places: Array) -> Array:
        """The angle between the central ray and the ray to each place on the detector."""
        return np.arctan(self.vergence * self.pitch * (places - self.axis))

    def seen(self, points: Array) -> tuple[Array, Array]:
        """For each view and point: its place on the detector, and its relative magnification."""
        cos, sin = np.cos(self.angles)[:, None], np.sin(self.angles)[:, None]
        x, y = points.T
        nearness = 1 / (1 + self.vergence * (y * cos - x * sin))
        return self.axis + (x * cos + y * sin) * nearness / self.pitch, nearness

    def lines(self, places: Array) -> tuple[Array, Array]:
        """The ray at one place in each view, as the line normal · point = distance."""
        across, tilt = self.pitch * (places - self.axis), self.tilts(places)
        normals = np.column_stack([np.cos(self.angles - tilt), np.sin(self.angles - tilt)])
        return normals, across * np.cos(tilt)

    def binned(self, factor: int) -> "Scanner":
        bins = -(-self.bins // factor)
        return replace(self, bins=bins, pitch=self.pitch * factor, axis=self.axis / factor)

    def with_views(self, views: Indices) -> "Scanner":
        return replace(self, angles=self.angles[views])
