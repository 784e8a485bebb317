"""MATLAB files older than version 7.3.

SciPy reads them, but trusts the codes and counts in them: a damaged one can crash the interpreter
or fill the memory. So the structure is checked first.
"""

import struct
import zlib
from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from bie.io.stack import MAX_VALUES, require_whole

_HEADER_BYTES = 128
# The types of an element.
_MATRIX, _COMPRESSED = 14, 15
_NUMBERS = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
# The classes of a matrix, and its flag.
_CELL, _STRUCT, _OBJECT, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 5, 16, 17
_COMPLEX = 0x800


def variables(path: Path) -> dict[str, Any]:
    """Structs are dicts."""
    from scipy.io import matlab

    require_whole(sum(prod(shape) for _, shape, _ in matlab.whosmat(path)))
    if matlab.matfile_version(path)[0] == 1:  # version 4 has no elements
        content = memoryview(path.read_bytes())
        order = "<" if bytes(content[:_HEADER_BYTES][-2:]) == b"IM" else ">"
        _check(content[_HEADER_BYTES:], order)
    found = matlab.loadmat(path, simplify_cells=True)
    return {name: own for name, own in found.items() if not name.startswith("__")}


def _check(content: memoryview, order: str) -> None:
    for kind, body in _elements(content, order):
        if kind == _COMPRESSED:
            _check(memoryview(zlib.decompressobj().decompress(body, 8 * MAX_VALUES)), order)
        elif kind == _MATRIX and body:
            _check_matrix(body, order)


def _check_matrix(body: memoryview, order: str) -> None:
    kinds, parts = zip(*_elements(body, order), strict=True)
    flags, _ = struct.unpack(f"{order}II", parts[0])
    family = flags & 0xFF
    if family != _OPAQUE:
        shape = np.frombuffer(parts[1], f"{order}u4").tolist()
        if not shape or (family != _SPARSE and prod(shape) > len(body)):
            raise ValueError("An array is not the size that it states")
    if family in (_CELL, _STRUCT, _OBJECT, _FUNCTION, _OPAQUE):
        _check(body, order)
        return
    # Its flags, shape, name and values; imaginary parts; rows and columns.
    needed = 4 + bool(flags & _COMPLEX) + 2 * (family == _SPARSE)
    if len(kinds) != needed or not _NUMBERS.issuperset(kinds):
        raise ValueError("An array lacks its numbers")


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and the content of each."""
    while content:
        kind, size = struct.unpack_from(f"{order}II", content)
        if small := kind >> 16:  # it fits in its tag
            yield kind & 0xFFFF, content[4:8][:small]
            content = content[8:]
        elif 8 + size > len(content):
            raise ValueError("Part of it ends early")
        else:
            yield kind, content[8 : 8 + size]
            content = content[8 + size + (0 if kind == _COMPRESSED else -size % 8) :]
