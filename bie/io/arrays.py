"""NumPy, MATLAB and HDF5 files."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from bie.io import matlab
from bie.io.stack import Stack, chosen, of_array, require_whole

_MATLAB_TEXT = ("char", "cell", "string")


def _npy_shape(file: Any) -> tuple[int, ...]:
    is_first = np.lib.format.read_magic(file) == (1, 0)
    read = np.lib.format.read_array_header_1_0 if is_first else np.lib.format.read_array_header_2_0
    return read(file)[0]


@contextmanager
def npy(path: Path, dataset: str | None) -> Iterator[Stack]:
    with path.open("rb") as file:
        shape = _npy_shape(file)
    yield of_array(shape, lambda index: np.array(np.load(path, mmap_mode="r")[index]))


@contextmanager
def npz(path: Path, dataset: str | None) -> Iterator[Stack]:
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if name.endswith(".npy")]
        shapes = {name[:-4]: _npy_shape(archive.open(name)) for name in members}
        name = chosen(dataset, shapes)
        require_whole(prod(shapes[name]))
        whole = cache(lambda: np.lib.format.read_array(archive.open(f"{name}.npy")))
        yield of_array(shapes[name], lambda index: whole()[index])


@contextmanager
def mat(path: Path, dataset: str | None) -> Iterator[Stack]:
    import h5py

    if h5py.is_hdf5(path):  # version 7.3, which stores every array transposed
        with h5py.File(path) as file:
            found = {k: own for k, own in _datasets(file).items() if not k.startswith("#")}
            own = found[chosen(dataset, {k: own.shape[::-1] for k, own in found.items()})]
            yield of_array(own.shape[::-1], lambda index: own[index[::-1]].T, is_matlab=True)
    else:
        found = dict(_fields(matlab.variables(path)))
        own = found[chosen(dataset, {name: own.shape for name, own in found.items()})]
        yield of_array(own.shape, own.__getitem__, is_matlab=True)


def _fields(struct: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, own in struct.items():
        if isinstance(own, Mapping):
            yield from _fields(own, f"{prefix}{name}/")
        elif isinstance(own, np.ndarray) and own.dtype.kind in "buifc":
            yield prefix + name, own


@contextmanager
def hdf5(path: Path, dataset: str | None) -> Iterator[Stack]:
    import h5py

    with h5py.File(path) as file:
        found = _datasets(file)
        if dataset and isinstance(linked := file.get(dataset), h5py.Dataset):
            found[dataset] = linked
        own = found[chosen(dataset, {name: own.shape for name, own in found.items()})]
        stack = of_array(own.shape, own.__getitem__)
        sizes = np.ravel(own.attrs.get("element_size_um", ()))  # as Fiji and ilastik write it
        yield stack.calibrated(sizes[-1], sizes[-2], "µm") if len(sizes) > 1 else stack


def _datasets(file: Any) -> dict[str, Any]:
    import h5py

    found = {}

    def note(name: str, item: Any) -> None:
        is_array = isinstance(item, h5py.Dataset) and item.shape and item.dtype.kind in "buifc"
        if is_array and attribute(item, "MATLAB_class") not in _MATLAB_TEXT:
            found[name] = item

    file.visititems(note)
    return found


def attribute(item: Any, name: str) -> str:
    """Of an HDF5 dataset, in lower case. Empty if there is none."""
    values = np.ravel(item.attrs.get(name, ""))
    return ":".join(v.decode() if isinstance(v, bytes) else str(v) for v in values).lower()
