"""Density of an axially symmetric object, from an image of its line integrals.

Set data.file to your image and press Run. Until you do, it fits simulated data.
Optional: data.pixel_size; density.lower = 0 for no negative density; halves.use for one side.
"""

from bie import nodes as n
from bie.core.node import Node


def _simulated() -> Node:
    rings = [
        n.Ellipse(x=0, y=12, a=14, b=30, name="truth_core"),
        n.Circle(x=42, y=-25, radius=12, name="truth_ring"),
    ]
    polygons = n.ToPolygon(n.Combine(rings, name="truth"), name="truth_polygon")
    grid = n.PixelGrid(181, 161, name="truth_grid")
    density = n.Rasterize(polygons, grid, smoothing=6, name="truth_density")
    axis = n.Axis(grid, tilt=0, x=-4.3, y=0, name="truth_axis")
    return n.Simulate(n.Abel(axis, density=density, name="truth_image"), sigma=2, seed=1)


def outputs() -> list[Node]:
    raw = n.LoadImage(fallback=_simulated(), name="data")
    noise = n.Noise(raw, floor=1)
    image = n.MaskSpots(raw, noise)
    axis, beam = n.Axis(image, name="axis"), n.Beam()
    data = n.Halves(image, axis)
    density = n.PixelImage(n.SectionGrid(axis, beam), name="density")
    cost = n.GaussianLikelihood(n.Abel(axis, beam, density), data, noise)
    return [n.Inversion(cost, vary=[density]), n.DensityMap(axis, beam, density), n.Asymmetry(axis)]
