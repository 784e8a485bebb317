"""What every reader of images gives: a file's frames, none of them read yet."""

from collections.abc import Callable, Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from bie.core.errors import BieError, unknown
from bie.core.image import MAX_PIXELS

MAX_VALUES = 10 * MAX_PIXELS
"""In a file that can only be read whole."""
_UNITS = {"micron": "µm", "microns": "µm", "um": "µm", "\\u00B5m": "µm", "μm": "µm"}


class Stack(NamedTuple):
    frames: int
    shape: tuple[int, int]
    read: Callable[[int], Any]
    """A frame as rows × columns, or rows × columns × channels."""
    spacing: tuple[float, float] = (1.0, 1.0)
    unit: str = "px"
    layout: str = ""
    """How the frames are arranged, if along several axes."""

    def calibrated(self, width: float, height: float, unit: str) -> "Stack":
        """Unchanged if these are no calibration."""
        if unit in ("pixel", "pixels", "px") or not (0 < width < np.inf and 0 < height < np.inf):
            return self
        return self._replace(spacing=(float(width), float(height)), unit=_UNITS.get(unit, unit))


def require_whole(values: int) -> None:
    if values > MAX_VALUES:
        raise BieError(f"Its {values:,} values are over the limit of {MAX_VALUES:,}.")


def of_array(shape: Sequence[int], take: Callable[[Any], Any], is_matlab: bool = False) -> Stack:
    """An array of frames × rows × columns × colours, of which `take` reads a part by its index.

    MATLAB has rows × columns × colours × frames instead.
    """
    axes = [axis for axis, size in enumerate(shape) if size != 1]
    if not axes:
        raise BieError("It holds one number, not an image.")
    colours = len(axes) > 2 and shape[axes[2 if is_matlab else -1]] in (3, 3 if is_matlab else 4)
    own = axes[: 2 + colours] if is_matlab else axes[-2 - colours :]
    others = [axis for axis in axes if axis not in own]
    counts = [shape[axis] for axis in others]

    def read(frame: int) -> Any:
        index: list[Any] = [slice(None) if axis in own else 0 for axis in range(len(shape))]
        places = np.unravel_index(frame, counts, "F" if is_matlab else "C") if others else ()
        for axis, place in zip(others, places, strict=True):
            index[axis] = int(place)
        return np.atleast_2d(take(tuple(index)))

    rows, columns = [1, *(shape[axis] for axis in own[:2])][-2:]
    return Stack(prod(counts), (rows, columns), read)


def chosen(dataset: str | None, shapes: Mapping[str, Sequence[int]]) -> str:
    """The array that `dataset` names, or else the only one that could be an image."""
    sides = {name: sum(size > 1 for size in shape) for name, shape in shapes.items()}
    images = [n for n in shapes if sides[n] > 1] or [n for n in shapes if sides[n]]
    if dataset is not None:
        names = {name.lower(): name for name in shapes} | {name: name for name in shapes}
        for spelling in dataset, dataset.lower(), dataset.strip("/").replace(".", "/"):
            if spelling in names:
                return names[spelling]
        raise unknown("dataset", dataset, images[:30])
    if not images:
        raise BieError("It holds no array of numbers.")
    if len(images) > 1:
        listed = ", ".join(f"{name} ({' × '.join(map(str, shapes[name]))})" for name in images[:30])
        more = f" and {len(images) - 30} more" * (len(images) > 30)
        raise BieError(f"It holds several arrays. Set dataset to one of: {listed}{more}.")
    return images[0]
