"""Where an axially symmetric object stands in the beam, and how symmetric its image is."""

from dataclasses import dataclass
from functools import partial
from math import radians, tan

import numpy as np

from bie.core import view
from bie.core.display import Exhibit, Panel, Picture
from bie.core.errors import BieError
from bie.core.fields import Choice, Input, Param
from bie.core.image import Image
from bie.core.linear import Linearized, column
from bie.core.node import Node
from bie.core.values import Quantity
from bie.numerics import noise, symmetry

_LEAST_LIKENESS, _PLAIN_LIKENESS = 0.5, 0.9


class Beam(Node, id="radiography.beam"):
    """A cone of rays from a point; with neither distance given, parallel rays.

    The object is magnified by the second distance over the first. Both are in the unit of the
    pixel size, which is measured at the detector.
    """

    source_distance = Param(positive=True, unit="length", doc="From the source to the axis.")
    detector_distance = Param(positive=True, unit="length", doc="From the source to the detector.")
    output = view.Beam

    @staticmethod
    def evaluate(
        source_distance: float | None, detector_distance: float | None
    ) -> Linearized[view.Beam]:
        if source_distance is None and detector_distance is None:
            return Linearized(view.PARALLEL)
        if source_distance is None or detector_distance is None:
            raise BieError("Give both source_distance and detector_distance, or neither.")
        if detector_distance < source_distance:
            raise BieError(
                f"detector_distance ({detector_distance:g}) is less than source_distance "
                f"({source_distance:g}). Both are measured from the source."
            )
        beam = np.array([detector_distance, 1.0]) / source_distance
        return Linearized(
            view.Beam(beam),
            source_distance=column(lambda: -beam / source_distance),
            detector_distance=column(lambda: np.array([1 / source_distance, 0.0])),
        )


def _found_tilt(like: Image) -> float:
    line, (dx, dy) = like.mirror_line, like.grid.spacing
    return (
        line.tilt if dx == dy else float(np.degrees(np.arctan(tan(radians(line.tilt)) * dx / dy)))
    )


def _crossing(like: Image, tilt: float) -> float:
    """How many pixels from the centre the axis crosses the middle row, or lying, the column."""
    turned = like.data.T[:, ::-1]
    if tilt != _found_tilt(like):
        line = symmetry.mirror_line(turned if _is_lying(tilt) else like.data, (tilt + 45) % 90 - 45)
        is_outdone = False
    else:
        line = like.mirror_line
        is_outdone = line.likeness < _PLAIN_LIKENESS and (
            1 - symmetry.mirror_line(turned).likeness < (1 - line.likeness) / 10
        )
    if is_outdone or not line.likeness > _LEAST_LIKENESS:
        raise BieError(
            "The image shows no upright axis of symmetry. If the axis lies on its side, set tilt "
            "to 90. For a half image, set x, measured from the image's centre, and tilt."
        )
    return line.x


def _is_lying(tilt: float) -> bool:
    return 45 <= tilt % 180 < 135


def _image(like: Image | None, start: view.Axis | None) -> Image:
    if image := like or (start and start.image):
        return image
    raise BieError("Wire 'like' or 'start'.")


def _first_tilt(like: Image | None, start: view.Axis | None) -> float:
    return float(start.data[2]) if start else _found_tilt(_image(like, start))


def _first_place(k: int, like: Image | None, start: view.Axis | None, tilt: float) -> float:
    """x for k = 0, y for 1."""
    if start:
        return float(start.data[k])
    image = _image(like, start)
    aside = _crossing(image, tilt) if _is_lying(tilt) == k else 0.0
    return image.grid.centre[k] + aside * image.grid.spacing[k]


class Axis(Node, id="radiography.axis"):
    """An object's axis in its image. What you leave automatic is found from the image's symmetry.

    (x, y) is the object's origin, where a cone beam's central ray meets the axis. Tilts up to 20°
    are found. A round object shows none, and is taken as upright. To fit an axis that guides other
    nodes, vary a second Axis that starts from it.
    """

    like = Input(Image, gradient=False, optional=True, doc="The data.")
    start = Input(view.Axis, gradient=False, optional=True, doc="An axis to copy instead.")
    tilt = Param(auto=_first_tilt, unit="degrees", doc="From upright, counter-clockwise.")
    x = Param(auto=partial(_first_place, 0), unit="length", doc="In the image.")
    y = Param(auto=partial(_first_place, 1), unit="length", doc="Else the image's middle row.")
    output = view.Axis

    @staticmethod
    def evaluate(
        like: Image | None, start: view.Axis | None, tilt: float, x: float, y: float
    ) -> Linearized[view.Axis]:
        axis = view.Axis(np.array([x, y, tilt]), _image(like, start))
        by_x, by_y, by_tilt = (column(unit.copy) for unit in np.eye(3))
        return Linearized(axis, x=by_x, y=by_y, tilt=by_tilt)


class Halves(Node, id="radiography.halves"):
    """An image with all but one side of its axis left out, or whole."""

    image = Input(Image, gradient=False, doc="The data.")
    axis = Input(view.Axis, gradient=False, doc="Its axis.")
    use = Choice("both", "left", "right", doc="The side to keep.")
    output = Image

    @staticmethod
    def evaluate(image: Image, axis: view.Axis, use: str) -> Image:
        if use == "both":
            return image
        x, y = image.grid.coordinates()
        radii = (x - axis.data[0]) * axis.turn[0, 0] + (y - axis.data[1]) * axis.turn[0, 1]
        is_kept = radii * (1 if use == "right" else -1) > -1e-9 * image.grid.pixel
        if not is_kept.any():
            raise BieError(f"The image has no pixels {use} of its axis.")
        return image.like(np.where(is_kept, image.data, np.nan))


@dataclass(frozen=True, eq=False)
class Difference(Image, Exhibit):
    share: float = 0.0

    def panels(self, name: str) -> list[Panel]:
        reach = self.noise or 1.0
        return [Picture(f"Right − left ({self.share:.1%} asymmetry)", self, signed=reach)]

    def quantities(self) -> dict[str, float]:
        return {"share": Quantity(self.share)}


class Asymmetry(Node, id="radiography.asymmetry"):
    """The right half of an image less the reflection of its left.

    It reports the RMS of half that difference, beyond what noise explains, as a share of the
    standard deviation of the halves' mean.
    """

    axis = Input(view.Axis, gradient=False, doc="The axis, with its image.")
    output = Difference

    @staticmethod
    def evaluate(axis: view.Axis) -> Difference:
        left, right = axis.halves()
        gap, share = right.data - left.data, 0.0
        if (both := np.isfinite(gap)).any():
            excess = noise.signal_power(gap) / 4
            share = np.sqrt(excess / (np.var((left.data + right.data)[both] / 2) or 1.0))
        return Difference(gap, right.grid, share=float(share))
