"""Density of an axially symmetric object, from an image of its line integrals.

Set data.file to your image and press Run. Until you do, it fits simulated data.
Click map to see the density, and asymmetry to compare the two halves.

Optional: data.pixel_size; density.lower = 0 for no negative density; halves.use for one side.
"""

from bie import nodes as n
from bie.core.node import Node

POSITIONS = {
    "data": (0, 0), "noise": (168, 120), "spots": (336, 0), "axis": (504, 110), "beam": (504, 320),
    "halves": (700, 0), "grid": (700, 200), "density": (868, 200), "abel": (1036, 130),
    "likelihood": (1204, 0), "inversion": (1372, 0), "map": (1204, 300), "asymmetry": (700, 380),
    "mass": (1372, 300), "uncertainty": (1570, 130),
    "truth_core": (0, 500), "truth_ring": (168, 580), "truth": (336, 500),
    "truth_polygon": (504, 500), "truth_grid": (504, 620), "truth_density": (700, 500),
    "truth_axis": (868, 580), "truth_image": (1036, 500), "simulate": (1204, 500),
}  # fmt: skip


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
    fit, section = n.Inversion(cost, vary=[density]), n.DensityMap(axis, beam, density)
    return [n.Asymmetry(axis), n.Laplace(fit, n.Mass(field=section), name="uncertainty")]
