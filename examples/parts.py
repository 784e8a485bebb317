"""What the examples share."""

from collections.abc import Callable

from bie import nodes as n
from bie.core.node import Node

_NOTCHED = {
    "corners": [2, 3, 4],
    "points": [
        (46, -6), (42, 24), (12, 36), (2, 10), (-10, 37), (-40, 30),
        (-46, -8), (-28, -40), (2, -30), (30, -40),
    ],
}  # fmt: skip


def notched(blur: float, noise: float) -> tuple[Node, Node]:
    """An outline with a V notch, and a simulated image of it."""
    truth = n.Spline(points=[_NOTCHED], name="truth")
    polygon, grid = n.ToPolygon(truth, name="truth_polygon"), n.PixelGrid(name="truth_grid")
    image = n.Rasterize(polygon, grid, smoothing=blur, name="truth_image")
    return truth, n.Simulate(image, sigma=noise, seed=1)


def outline_template(demo: Node) -> list[Node]:
    image = n.MaskSpots(n.LoadImage(fallback=demo, name="data"))
    start = n.StartOutline(image)
    data = n.MaskOthers(image, start)
    outline = n.Spline(start, name="outline")
    polygons = n.ToPolygon(outline)
    regions = n.Regions(polygons, data, n.SmoothField(data, name="background"))
    cost = n.GaussianLikelihood(n.Blur(regions, start=data), data) + n.KinkyPrior(outline)
    fit, area = n.Optimizer(cost, vary=[outline]), n.Area(n.ClipToFrame(polygons, like=data))
    return [n.Laplace(fit, area, name="uncertainty")]


def single_beside_multiscale(
    model: Callable[[Node], Node], noise: float, method: str
) -> list[Node]:
    """The same model fitted twice from the same circle, with no prior, as in the 1996 paper."""
    truth, data = notched(blur=0, noise=noise)
    circle = n.Circle(x=-8, y=6, radius=28, name="start")
    outputs: list[Node] = []
    for name, schedule in ("single", "single"), ("multi", "smoothed"):
        outline = model(circle)
        outline.name = name
        image = n.Rasterize(
            n.ToPolygon(outline, name=f"{name}_polygon"), data, name=f"{name}_image"
        )
        cost = n.GaussianLikelihood(image, data, sigma=0.1, name=f"{name}_cost")
        outputs += [
            n.Optimizer(cost, vary=[outline], schedule=schedule, method=method, name=f"{name}_fit"),
            n.Distance(outline, truth, name=f"{name}_error"),
        ]
    return outputs
