"""Sinograms, and the scans that they come from."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import radians

import numpy as np

from bie.core.display import Exhibit, Line, Panel, Plot
from bie.core.errors import BieError
from bie.core.image import Grid, Image
from bie.core.values import Value
from bie.numerics import backprojection, polygon, shadows
from bie.numerics.arrays import Array
from bie.numerics.scanner import Scanner

_WIDEST_PREVIEW = 256


class ViewGrid(Grid):
    """A row for each view and a column for each bin. Rows are as tall as draws it square."""

    @classmethod
    def of(cls, views: int, bins: int, size: float, unit: str) -> "ViewGrid":
        return cls((views, bins), (size, size * bins / views), unit)

    @property
    def pixel(self) -> float:
        return self.spacing[0]

    def halved(self) -> "ViewGrid":
        """Along the detector only."""
        both = super().halved()
        shape, spacing = (self.shape[0], both.shape[1]), (both.spacing[0], self.spacing[1])
        return ViewGrid(shape, spacing, self.unit, (both.centre[0], 0.0), both.unbinned)

    def __str__(self) -> str:
        return f"{self.shape[0]} views × {self.shape[1]} bins"


@dataclass(frozen=True, eq=False)
class Setup:
    """As much of a scan's geometry as came with its data."""

    angles: Array | None = None
    source_distance: float | None = None
    detector_distance: float | None = None


@dataclass(frozen=True, eq=False)
class Sinogram(Image):
    noun = "a sinogram"
    setup: Setup = Setup()

    def like(self, data: Array) -> "Sinogram":
        return replace(self, data=data.reshape(self.grid.shape))

    @cached_property
    def _halved(self) -> "Sinogram":
        counts = np.ones(self.grid.shape) if self.counts is None else self.counts
        pairs = np.arange(0, self.grid.shape[1], 2)
        sums, totals = (np.add.reduceat(own, pairs, 1) for own in (self.filled * counts, counts))
        data = sums / np.where(totals > 0, totals, np.nan)
        return replace(self, data=data, grid=self.grid.halved(), averaged=totals)

    def at_most(self, side: int) -> Image:
        plain = Grid(self.grid.shape, self.grid.spacing, self.grid.unit)
        return Image(self.data, plain).at_most(side)

    @cached_property
    def sigma(self) -> Array:
        """Each bin's noise."""
        if not np.nanmax(self.data) > np.nanmin(self.data):
            raise BieError("The sinogram is flat: it shows no object.")
        return shadows.noise(self.data)


@dataclass(frozen=True, eq=False)
class Scan(Value, Exhibit):
    """`data` holds the bin of the rotation axis, and what is added to every angle, in degrees."""

    noun = "a scan"
    sinogram: Sinogram
    angles: Array
    magnification: float = 1.0
    vergence: float = 0.0

    def binned(self, factor: int) -> "Scan":
        binned = self.sinogram.binned(factor)
        assert isinstance(binned, Sinogram)
        return replace(self, sinogram=binned)

    @cached_property
    def scanner(self) -> Scanner:
        grid, (centre, offset) = self.sinogram.grid, self.data.tolist()
        axis = (centre + 0.5) * (grid.unbinned or grid).pixel / grid.pixel
        angles, pitch = np.radians(self.angles) + radians(offset), grid.pixel / self.magnification
        return Scanner(angles, grid.shape[1], pitch, axis, self.vergence)

    def plane(self, size: int | None = None) -> Grid:
        """Square pixels about the axis that span the detector's width at the object's scale."""
        bins = self.scanner.bins
        pixel = self.scanner.pitch * bins / (size or bins)
        return Grid((size or bins,) * 2, (pixel, pixel), self.sinogram.grid.unit)

    def at_axis(self, views: Image) -> Image:
        """A sinogram drawn at the object's scale."""
        return Sinogram(
            views.data, ViewGrid.of(*views.grid.shape, self.scanner.pitch, views.grid.unit)
        )

    def back_projected(self, size: int | None = None, is_soft: bool = False) -> Image:
        grid = self.plane(size)
        coarse = self.binned(2 ** max(int(np.log2(grid.pixel / self.scanner.pitch) + 1e-9), 0))
        depth = shadows.bridged(coarse.sinogram.data) - self.air
        x, y = (own.ravel() for own in grid.coordinates())
        return Image(backprojection.back_projection(depth, coarse.scanner, x, y, is_soft), grid)

    @cached_property
    def preview(self) -> Image:
        """A quick reconstruction to draw outlines on."""
        return self.back_projected(min(self.scanner.bins, _WIDEST_PREVIEW), is_soft=True)

    @cached_property
    def air(self) -> float:
        return shadows.air(self.sinogram.data)

    @cached_property
    def _shadows(self) -> Array:
        ends = shadows.edges(self.sinogram.data, float(self.sinogram.sigma.min()))
        if np.isnan(ends).mean() > 0.9:
            raise BieError(
                "No view shows the object's edge against the air. It must stand out from the "
                "noise, and be narrower than the detector."
            )
        return ends

    @property
    def radius(self) -> float:
        """Half the object's widest shadow, at the object's scale."""
        first, last = np.where(np.isnan(self._shadows), [[0], [self.scanner.bins]], self._shadows)
        return float(np.percentile(last - first, 90) * self.scanner.pitch / 2)

    def hull(self) -> Array:
        """All that lies within the rays that graze the object."""
        normals, distances = shadows.support_lines(self._shadows, self.scanner)
        loop = shadows.hull(normals, distances + self.scanner.pitch / 2, self.scanner.reach)
        if len(loop) < 3:
            raise BieError("The views' shadows have no point in common. Check angles and centre.")
        return loop

    @cached_property
    def _circle(self) -> shadows.Circle:
        return shadows.touching_circle(*shadows.support_lines(self._shadows, self.scanner))

    def circle(self) -> shadows.Circle:
        if self._circle.scatter > max(0.02 * self._circle.radius, self.scanner.pitch):
            raise BieError(
                "The shadows are not those of a round part. Check angles and centre, or use the "
                "tomography template."
            )
        return self._circle

    @property
    def may_be_round(self) -> bool:
        return len(self.angles) > 8 and self._circle.scatter < 0.003 * self._circle.radius

    def attenuation(self, loop: Array) -> float:
        """What it would be if the object filled an outline evenly."""
        depths = shadows.bridged(self.sinogram.data).sum(axis=1) - self.air * self.scanner.bins
        return float(np.abs(depths).mean() * self.scanner.pitch / abs(polygon.area(loop)))

    def panels(self, name: str) -> list[Panel]:
        """The first view, and where the source goes from there."""
        scanner, reach = self.scanner, self.scanner.reach
        turns = np.exp(1j * scanner.angles)
        back = 1 / self.vergence if self.vergence else 2 * reach
        ahead = back * (self.magnification - 1) if self.vergence else back
        ends = (np.array([0, scanner.bins]) - scanner.axis) * self.sinogram.grid.pixel + 1j * ahead
        origins = ends.real * (not self.vergence) - 1j * back
        rays = np.array([origins[0], ends[0], np.nan, origins[1], ends[1]])
        parts = [
            ("detector", ends * turns[0], "solid"),
            ("its bin 0", ends[:1] * turns[0], "solid"),
            ("first source", -1j * back * turns[:1], "solid"),
            ("later sources", -1j * back * turns[1:], "dots"),
            ("field of view", reach * np.exp(1j * np.linspace(0, 2 * np.pi, 65)), "dashed"),
            ("", rays * turns[0], "faint"),
        ]
        lines = [Line(label, z.real, z.imag, style) for label, z, style in parts]  # type: ignore[arg-type]
        far, unit = 1.15 * max(back, np.abs(ends).max()), self.sinogram.grid.unit
        title = f"{name}: first view at {self.angles[0] + self.data[1]:g}°"
        return [Plot(title, "x" + f" ({unit})" * bool(unit), lines, frame=(-far, far, -far, far))]

    def quantities(self) -> dict[str, float]:
        return {"centre": float(self.data[0])}

    def __str__(self) -> str:
        beam = "fan" if self.vergence else "parallel"
        return f"{len(self.angles)} views over {np.degrees(self.scanner.span):.4g}°, {beam}"
