"""DXF, in the outlines' own x and y."""

import io
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bie.core.image import Grid
from bie.io.outlines.drawing import Drawing
from bie.io.outlines.strokes import Stroke, Strokes

_UNITS = {
    "in": (1, 25.4),
    "ft": (2, 304.8),
    "mm": (4, 1.0),
    "cm": (5, 10.0),
    "m": (6, 1e3),
    "km": (7, 1e6),
    "mil": (9, 0.0254),
    "yd": (10, 914.4),
    "Å": (11, 1e-7),
    "nm": (12, 1e-6),
    "µm": (13, 1e-3),
    "um": (13, 1e-3),
    "dm": (14, 100.0),
}
"""The code of each in DXF, and its millimetres."""
_DRAWN = ("LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "LWPOLYLINE", "POLYLINE")
logging.getLogger("ezdxf").addHandler(logging.NullHandler())


def read(path: Path, unit: str, grid: Grid | None) -> Strokes:
    import ezdxf

    document = ezdxf.readfile(path)
    hidden = {own.dxf.name.lower() for own in document.layers if own.is_off() or own.is_frozen()}
    strokes = [stroke for own in _shown(document.modelspace(), hidden) for stroke in _strokes(own)]
    theirs = dict(_UNITS.values()).get(document.units)
    scale = theirs / _UNITS[unit][1] if theirs and unit in _UNITS else 1
    joined = [*(s for s in strokes if s.closed), *_chained([s for s in strokes if not s.closed])]
    return Strokes([stroke._replace(points=scale * stroke.points) for stroke in joined])


def _shown(entities: Iterable[Any], hidden: set[str], inherited: str = "0") -> Iterator[Any]:
    """With blocks opened. What a block has on layer 0 is on the layer that it is placed on."""
    for own in entities:
        if own.dxftype() not in (*_DRAWN, "INSERT") or own.dxf.invisible:
            continue
        layer = inherited if own.dxf.layer == "0" else own.dxf.layer.lower()
        if own.dxftype() == "INSERT":
            for copy in own.multi_insert():
                yield from _shown(copy.virtual_entities(), hidden, layer)
        elif layer not in hidden:
            yield own


def _strokes(entity: Any) -> Iterator[Stroke]:
    from ezdxf.path import make_path

    path = make_path(entity, segments=12)
    here, pieces = path.start, []
    for step in path.commands():
        end, *handles = step
        pieces.append([(point.x, point.y) for point in (here, *handles, end)])
        here = end
    if pieces:
        stroke = Stroke.of(pieces, closed=False)
        yield stroke._replace(closed=stroke.gap < 1e-6 and np.ptp(stroke.points, axis=0).all())


def _chained(strokes: list[Stroke]) -> Iterator[Stroke]:
    """Lines and arcs joined end to end, as CAD programs leave an outline."""
    from scipy.spatial import KDTree

    if not strokes:
        return
    ends = np.vstack([stroke.points[[0, -1]] for stroke in strokes])
    reach = 1e-5 * np.ptp(ends, axis=0).max()
    near, used = KDTree(ends).query_ball_point(ends, reach), set[int]()
    for first in range(len(strokes)):
        chain, end = [], None if first in used else 2 * first
        while end is not None:
            used.add(end // 2)
            stroke = strokes[end // 2]
            chain.append(stroke._replace(points=stroke.points[:: -1 if end % 2 else 1]))
            last, end = end ^ 1, next((k for k in near[end ^ 1] if k // 2 not in used), None)
        if chain:
            degree = max(stroke.degree for stroke in chain)
            parts = [(own.as_cubics() if degree == 3 else own).points for own in chain]
            points = np.vstack([parts[0][:1], *(part[1:] for part in parts)])
            yield Stroke(points, degree, len(chain) > 1 and 2 * first in near[last])


def write(drawing: Drawing) -> bytes:
    import ezdxf

    document = ezdxf.new(units=_UNITS.get(drawing.unit, (0,))[0])
    space = document.modelspace()
    for outline in drawing.outlines:
        if outline.cubics is None:
            space.add_lwpolyline(outline.vertices.tolist(), "xy", close=True)
        else:  # with each knot three times over, a B-spline is a chain of Bezier patches
            patches = len(outline.cubics) // 3
            knots = [0, *np.repeat(range(patches + 1), 3).tolist(), patches]
            space.add_open_spline(outline.cubics.tolist(), 3, knots)
    text = io.StringIO()
    document.write(text)
    return text.getvalue().encode()
