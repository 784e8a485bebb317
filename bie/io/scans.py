"""Sinograms from files, with whatever geometry those hold."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bie.core.errors import BieError
from bie.core.files import reading
from bie.core.image import require_size
from bie.core.scan import Setup
from bie.io import images, matlab
from bie.io.arrays import attribute
from bie.numerics.arrays import Array


class Recorded(NamedTuple):
    values: Array
    """Views × bins."""
    size: float = 1.0
    unit: str = "px"
    setup: Setup = Setup()
    flat: Array | None = None
    """If there is one, the values are counts."""
    dark: Array | None = None


def read_scan(
    path: Path, row: int | None = None, dataset: str | None = None, frame: int | None = None
) -> Recorded:
    """A stack is of projections, of which `row` is taken, or of sinograms, of which `frame` is."""
    reader = None if dataset else _READERS.get(path.suffix.lower())
    with reading(path):
        if reader and (found := reader(path, row)):
            angles = found.setup.angles
            if angles is not None and not np.isfinite(angles).all():
                raise BieError("Some of its angles are not numbers.")
            if frame is not None:
                raise BieError("It holds one scan, so has no frames. Set row instead.")
            return found
    with images.opened(path, dataset) as stack:
        if stack.frames > 1 and (row is None) == (frame is None):
            raise BieError(
                f"It holds {stack.frames} images. If they are projections, set row. If they are "
                "sinograms, set frame."
            )
        if stack.frames > 1 and row is not None:
            require_size(stack.frames, stack.shape[1])
            at = _row(row, stack.shape[0])
            views = [images.grey(np.asarray(stack.read(k))[at, None]) for k in range(stack.frames)]
            return Recorded(np.vstack(views), stack.spacing[0], stack.unit)
        if row:
            raise BieError(f"It is one sinogram, so it has no row {row}.")
        return Recorded(images.one_frame(stack, frame), stack.spacing[0], stack.unit)


def is_scan(path: Path) -> bool:
    """Whether it is a HelTomo or Data Exchange file."""
    with suppress(BieError), reading(path):
        return bool((reader := _READERS.get(path.suffix.lower())) and reader(path, None))
    return False


def _row(row: int | None, count: int) -> int:
    if row is not None and row >= count:
        raise BieError(f"Its detector has {count} row(s). Set row from 0 to {count - 1}.")
    return count // 2 if row is None else row


def _heltomo(path: Path, row: int | None) -> Recorded | None:
    import h5py

    if not h5py.is_hdf5(path):
        return _from_struct(matlab.variables(path), row)
    with h5py.File(path) as file:
        return _from_struct({k: _matlab(file[k]) for k in file if f"{k}/sinogram" in file}, row)


def _matlab(item: Any) -> Any:
    """A variable of a version 7.3 file, as older files give it."""
    if isinstance(item, Mapping):
        return {key: _matlab(item[key]) for key in item}
    if "MATLAB_empty" in item.attrs:
        return np.empty(0)
    require_size(1, item.size)
    values = np.squeeze(item[()].T)
    is_text = attribute(item, "MATLAB_class") == "char"
    return "".join(map(chr, values.ravel())) if is_text else values


def _is_empty(field: Any) -> bool:
    return isinstance(field, np.ndarray) and not field.size


def _from_struct(variables: Mapping[str, Any], row: int | None) -> Recorded | None:
    scans = {k: own for k, own in variables.items() if isinstance(own, dict) and "sinogram" in own}
    if not scans:
        return None
    if len(scans) > 1:
        raise BieError(f"Expected one HelTomo struct, but it has {', '.join(scans)}.")
    (scan,) = scans.values()
    values, about = np.asarray(scan["sinogram"], np.float64), scan.get("parameters", {})
    about = {key: own for key, own in about.items() if not _is_empty(own)}
    if values.ndim != 2:
        raise BieError(f"Its sinogram has the shape {values.shape}, not views × bins.")
    require_size(*values.shape)
    _row(row, 1)

    def length(key: str) -> float | None:
        if key not in about:
            return None
        own = np.ravel(about[key])
        if own.size > 1 or own.dtype.kind not in "uif" or not 0 < own[0] < np.inf:
            raise BieError(f"Its {key} is {about[key]!s:.40}, not a length.")
        return float(own[0])

    # pixelSize is that of the detector, before any binning of the saved data.
    size = length("pixelSizePost") or (length("pixelSize") or 0) * (length("binningPost") or 1)
    angles = np.asarray(about["angles"], np.float64).ravel() if "angles" in about else None
    setup = Setup(angles, length("distanceSourceOrigin"), length("distanceSourceDetector"))
    unit = str(about.get("distanceUnit", "mm")) if size else "px"
    return Recorded(np.ascontiguousarray(values), size or 1.0, unit, setup)


def _exchange(path: Path, row: int | None) -> Recorded | None:
    import h5py

    with h5py.File(path) as file:
        if "exchange/data" not in file or file["exchange/data"].ndim != 3:
            return None
        group = file["exchange"]
        rows_axis = 0 if attribute(group["data"], "axes").startswith("y:") else 1
        chosen = _row(row, group["data"].shape[rows_axis])

        def slab(name: str) -> Array:
            own = group[name]
            if own.ndim == 2:
                require_size(1, own.shape[1])
                return np.asarray(own[chosen : chosen + 1], np.float64)
            require_size(own.shape[1 - rows_axis], own.shape[2])
            return np.asarray(own[:, chosen] if rows_axis else own[chosen], np.float64)

        flat, dark = (
            slab(name).mean(axis=0) if name in group and group[name].size else None
            for name in ("data_white", "data_dark")
        )
        angles = _degrees(group["theta"]) if "theta" in group else None
        return Recorded(slab("data"), setup=Setup(angles), flat=flat, dark=dark)


def _degrees(theta: Any) -> Array:
    require_size(1, theta.size)
    angles, unit = np.asarray(theta, np.float64).ravel(), attribute(theta, "units")
    # The standard says degrees, but nobody scans so short an arc.
    is_radians = unit.startswith("rad") or (not unit and np.ptp(angles) < 6.3)
    return np.degrees(angles) if is_radians else angles


_READERS = {".mat": _heltomo, **dict.fromkeys([".h5", ".hdf5", ".hdf"], _exchange)}
