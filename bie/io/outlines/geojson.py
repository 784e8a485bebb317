"""GeoJSON, in the outlines' own x and y. QuPath's is in pixels."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bie.core.errors import BieError
from bie.core.image import Grid
from bie.io.outlines.drawing import Drawing
from bie.io.outlines.strokes import Stroke, Strokes

_DEPTHS = {"LineString": 0, "MultiLineString": 1, "Polygon": 1, "MultiPolygon": 2}
"""How many lists lie around each run of points."""


def read(path: Path, unit: str, grid: Grid | None) -> Strokes:
    objects = list(_objects(json.loads(path.read_bytes())))
    strokes = []
    for own in objects:
        if own.get("type") in _DEPTHS:
            runs = [own["coordinates"]]
            for _ in range(_DEPTHS[own["type"]]):
                runs = [inner for outer in runs for inner in outer]
            for run in runs:
                points = np.array(run, np.float64)
                if points.ndim != 2 or points.shape[1] < 2:
                    raise BieError(f"A {own['type']} has {run!r:.40} in place of its points.")
                is_closed = "Polygon" in own["type"] or run[0] == run[-1]
                strokes.append(Stroke(points[:, :2], closed=is_closed))
    return Strokes(strokes, any(map(_is_from_qupath, objects)))


def _is_from_qupath(item: dict[str, Any]) -> bool:
    """Its versions have marked their objects in three ways."""
    is_typed = not {"objectType", "object_type"}.isdisjoint(item.get("properties") or ())
    return is_typed or bool(re.fullmatch(r"Path\w+Object", str(item.get("id"))))


def _objects(item: Any) -> Iterator[dict[str, Any]]:
    if isinstance(item, dict):
        yield item
        item = [item.get(key) for key in ("features", "geometries", "geometry")]
    for inner in item if isinstance(item, list) else ():
        yield from _objects(inner)


def write(drawing: Drawing) -> bytes:
    features = [
        {
            "type": "Feature",
            "properties": {"outline": number, "unit": drawing.unit},
            "geometry": {
                "type": "Polygon",
                "coordinates": [np.vstack([o.vertices, o.vertices[:1]]).tolist() for o in region],
            },
        }
        for number, region in drawing.regions().items()
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode() + b"\n"
