"""SVG, whose page is the image's frame. With no image, its own coordinates are x and −y."""

import io
from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from bie.core.errors import BieError
from bie.core.image import Grid
from bie.io.outlines.drawing import Drawing, Outline
from bie.io.outlines.strokes import Stroke, Strokes

_ARC_STEP = np.pi / 6
_DEFINITIONS = ("marker", "mask", "symbol")


def read(path: Path, unit: str, grid: Grid | None) -> Strokes:
    import svgelements as svg

    page = svg.SVG.parse(_with_definitions_hidden(path), reify=False, on_error="raise")
    if not isinstance(page, svg.SVG):
        raise BieError("It is not an SVG drawing.")
    elements = [e for e in page.elements() if e.values.get("visibility") != "hidden"]
    back = ~svg.Matrix(page.viewbox_transform)
    if grid is None:
        back *= svg.Matrix.scale(1, -1)
    elif pictures := [own for own in elements if isinstance(own, svg.Image) and own.width]:
        own = max(pictures, key=lambda own: own.width * own.height * abs(own.transform.determinant))
        back = ~own.transform * _onto(grid, own.x, own.y, own.width, own.height)
    elif page.viewbox is not None:
        box = page.viewbox
        back *= _onto(grid, box.x, box.y, box.width, box.height)
    elif all(page.values.get(side, "%")[-1:] != "%" for side in ("width", "height")):
        back *= _onto(grid, 0, 0, page.width, page.height)
    shapes = [own for own in elements if isinstance(own, svg.Shape) and not _is_paper(own, page)]
    strokes = [stroke for shape in shapes for stroke in _strokes(shape, back)]
    return Strokes(strokes, grid is not None)


def _with_definitions_hidden(path: Path) -> io.BytesIO:
    """svgelements would draw these where they are defined, unless that is inside <defs>."""
    root = ElementTree.parse(path).getroot()
    for own in [own for name in _DEFINITIONS for own in root.iterfind(f".//{{*}}{name}")]:
        inner = copy(own)
        own.clear()
        own.tag = "defs"
        own.append(inner)
    return io.BytesIO(ElementTree.tostring(root))


def _onto(grid: Grid, x: float, y: float, width: float, height: float) -> Any:
    """The map from a rectangle that stands for the image to its pixels."""
    import svgelements as svg

    (rows, columns), (dx, dy) = grid.shape, grid.spacing
    if min(abs(width * rows / (height * columns * own) - 1) for own in (1, dx / dy)) > 0.01:
        raise BieError(
            f"Its page or picture is {width:g} × {height:g}, not the shape of the {columns} × "
            f"{rows} image. Draw over the image, and keep that in the file or fit the page to it."
        )
    return svg.Matrix.translate(-x, -y) * svg.Matrix.scale(columns / width, rows / height)


def _is_paper(shape: Any, page: Any) -> bool:
    import svgelements as svg

    if not isinstance(shape, svg.Rect) or (box := shape.bbox()) is None:
        return False
    return bool(np.allclose(box, (0, 0, page.width, page.height), 0, 1e-3 * page.width))


def _strokes(shape: Any, back: Any) -> Iterator[Stroke]:
    import svgelements as svg

    # Arcs become curves first, since the library's arcs do not survive a shear.
    path, where = svg.Path(shape.segments(transformed=False)), shape.transform * back
    for part in path.as_subpaths():
        steps = [step for step in part if not isinstance(step, svg.Move)]
        curves = [
            curve
            for step in steps
            for curve in (
                step.as_cubic_curves(int(abs(step.sweep) / _ARC_STEP) + 1)
                if isinstance(step, svg.Arc)
                else [step]
            )
        ]
        if pieces := [[tuple(point * where) for point in curve] for curve in curves]:
            stroke = Stroke.of(pieces, isinstance(steps[-1], svg.Close))
            yield stroke._replace(closed=stroke.closed or stroke.gap < 1e-6)


def write(drawing: Drawing) -> bytes:
    if drawing.grid:
        (left, top), (height, width) = (0, 0), drawing.grid.shape
        size = f'width="{width}" height="{height}"'
    else:
        points = np.vstack([outline.vertices for outline in drawing.outlines]) * (1, -1)
        margin = 0.05 * np.ptp(points, axis=0).max()
        (left, top), (width, height) = points.min(0) - margin, np.ptp(points, axis=0) + 2 * margin
        size = f'width="600" height="{600 * height / width:.10g}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} '
        f'viewBox="{left:.10g} {top:.10g} {width:.10g} {height:.10g}">',
        f'<g fill="none" fill-rule="evenodd" stroke="#ff7f0e" stroke-width="{width / 400:.3g}">',
        *(
            f'<path id="outline-{number}" d="{" ".join(_path(drawing, own) for own in region)}"/>'
            for number, region in drawing.regions().items()
        ),
        "</g>\n</svg>\n",
    ]
    return "\n".join(lines).encode()


def _path(drawing: Drawing, outline: Outline) -> str:
    points = outline.vertices if outline.cubics is None else outline.cubics
    points = drawing.in_pixels(outline, points) if drawing.grid else points * (1, -1)
    first, *rest = (f"{x:.10g},{y:.10g}" for x, y in points)
    return f"M {first} {'L' if outline.cubics is None else 'C'} {' '.join(rest)} Z"
