"""The outlines that the fit of a radiograph starts from."""

from dataclasses import replace
from math import ceil
from pathlib import Path

import numpy as np

from bie.core.curves import Polygons, Traced
from bie.core.errors import BieError
from bie.core.fields import File
from bie.core.image import Grid, Image
from bie.core.view import Axis, Beam, View
from bie.io.outlines import PATTERNS, read_outlines
from bie.nodes.abel import SolidAbel
from bie.nodes.radiography import transmission
from bie.nodes.sections import Viewed
from bie.nodes.transforms import Mirror
from bie.numerics import detect, section
from bie.numerics.arrays import Array

_FINEST, _COARSEST = 512, 64
_NOISIEST = 0.2
_POINT_SPACING = 5
"""In pixels of the binned image."""


class StartSection(Viewed, id="radiography.start"):
    """Rough outlines of an object in a radiograph: from a file, or else by a quick inversion.

    The object must be darker than the open beam, which must show beside it. A gap is a cavity if
    it is nearly empty.
    """

    file = File(PATTERNS, doc="Columns x (the radius) and y (the height), at the object.")
    output = Polygons

    @staticmethod
    def evaluate(axis: Axis, beam: Beam | None, file: Path | None) -> Polygons:
        view, small = View(axis, beam), axis.image.at_most(_FINEST)
        if file:
            halves = read_outlines(file, view.grid.unit, axis.image.grid, view.placement)
            aside = 1e-9 * np.abs(halves.data).max()  # or points on the axis may count as right
            loops = Mirror.evaluate(halves, aside, 0.0, 90.0).value.loops()
        else:
            loops, small = _found(view, small)
        found = Polygons.of([loop for loop in loops if loop[:, 0].max() > 0], view.grid.unit)
        chords = SolidAbel.evaluate(replace(axis, image=small), beam, found, None, 1, 0).value.data
        if not (shadow := np.nansum(chords * _path(view, small).data)) > 0:
            raise BieError("The outlines cover no shadow. Their x is the radius, at the object.")
        scale, density = view.beam.magnification, float(shadow / np.sum(chords**2))
        detail, pixel = _POINT_SPACING * small.grid.pixel / scale, view.grid.pixel / scale
        return Traced(found.data, found.layout, found.unit, detail, pixel, density)


def _path(view: View, small: Image) -> Image:
    return small.like(-np.log(np.maximum(transmission(view.axis.image, small), 1e-3)))


def _found(view: View, small: Image) -> tuple[list[Array], Image]:
    """Loops on both sides of the axis, and the binned image in which they stood clear."""
    while True:
        left, right = replace(view.axis, image=_path(view, small)).halves()
        mean, rim = section.both_halves(left.data, right.data)
        relief, noise = section.solid(*section.rough_inverse(mean, left.data - right.data))
        if noise < _NOISIEST or max(small.grid.shape) <= _COARSEST:
            break
        small = small.binned(2)
    if not noise < 0.5 or rim > 0.3:
        raise BieError(
            "No object shows darker than an open beam beside it. Crop off any collimator's shadow, "
            "or give a starting outline as this node's file. For line integrals, use the abel "
            "template."
        )
    scale, grid = view.beam.magnification, right.grid
    radius = grid.spacing[0] / scale * (np.flatnonzero((relief > 0).any(axis=0))[-1] + 1)
    # What runs out of the frame goes on, to beyond where a cone beam can see.
    beyond = ceil(len(relief) * (0.1 + radius * view.beam.vergence))
    whole = np.pad(np.hstack([relief[:, ::-1], relief]), ((beyond, beyond), (0, 0)), "edge")
    frame = Grid(whole.shape, grid.spacing, centre=(0.0, grid.centre[1]))
    return [frame.from_pixels(loop) / scale for loop in detect.Objects(whole).loops], small
