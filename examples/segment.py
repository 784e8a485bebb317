"""Outlines in an image, bright on dark or dark on bright.

Set data.file to your image and press Run. Until you do, it fits simulated data.
Optional: data.pixel_size, and start.file with x,y points of a starting outline.
"""

from bie import nodes as n
from bie.core.node import Node

_DEMO_POINTS = [
    (46, -4), (41, 22), (18, 39), (-2, 16), (-22, 36), (-47, 20),
    (-43, -12), (-26, -38), (2, -27), (29, -39),
]  # fmt: skip


def simulated() -> Node:
    truth = n.ToPolygon(n.Spline(points=_DEMO_POINTS, name="truth"), name="truth_polygon")
    image = n.Rasterize(truth, n.PixelGrid(name="truth_grid"), smoothing=0.8, name="truth_image")
    return n.Simulate(image, sigma=0.2, seed=1)


def outputs() -> list[Node]:
    data = n.LoadImage(fallback=simulated(), name="data")
    outline = n.Spline(n.StartOutline(data), name="outline")
    polygons = n.ToPolygon(outline)
    levels = n.Levels(n.Rasterize(polygons, like=data), start=data)
    blur = n.Blur(levels)
    cost = n.GaussianLikelihood(blur, data) + n.CurvaturePrior(outline)
    optimizer = n.Optimizer(cost, vary=[outline])
    return [optimizer, n.Area(n.ClipToFrame(polygons, like=data))]
