"""Outline and density of an axially symmetric object, from one radiograph.

Set data.file to your image and press Run. Until you do, it fits simulated data.
Click map to see the density.

Optional: data.pixel_size (at the detector), beam.source_distance and beam.detector_distance for a
cone beam, and frames.flat and frames.dark.
"""

from bie import nodes as n
from bie.core.node import Node

_FLASK = {
    "corners": [1, 2, 8, 9],
    "points": [
        (0, -70), (44, -70), (44, -8), (20, 6), (18, 34), (34, 58), (-10, 84), (-30, 30),
        (-30, -8), (-30, -70),
    ],
}  # fmt: skip
POSITIONS = {
    "data": (0, 0), "frames": (168, 0), "spots": (336, 0), "symmetry": (504, 130),
    "beam": (504, 360), "start": (722, 400), "axis": (722, 130), "outline": (907, 330),
    "polygon": (1075, 330), "density": (1075, 520), "solid": (1294, 130), "veil": (907, 650),
    "partial": (1495, 130), "add": (1663, 130), "profile": (1663, 270), "attenuate": (1831, 130),
    "blur": (1999, 130), "scatter": (2167, 130), "noise": (2167, 360), "likelihood": (2352, 0),
    "prior": (2352, 380), "density_prior": (2352, 520), "sum": (2520, 380),
    "optimizer": (2688, 380), "uncertainty": (2888, 520), "section": (1495, 700),
    "mass": (1663, 570), "area": (1663, 690), "volume": (1663, 790), "map": (1294, 700),
    "halo_width": (1999, 660), "halo_prior": (2352, 660),
    "truth": (0, 560), "truth_polygon": (168, 560), "truth_grid": (0, 700),
    "truth_axis": (168, 680), "truth_density": (168, 890), "truth_path": (370, 790),
    "truth_depth": (538, 900), "truth_passed": (706, 900), "truth_blur": (874, 900),
    "truth_counts": (1042, 900), "truth_scatter": (1210, 900), "simulate": (1378, 900),
}  # fmt: skip


def _simulated() -> Node:
    truth = n.ToPolygon(n.Spline(points=[_FLASK], name="truth"), name="truth_polygon")
    axis = n.Axis(n.PixelGrid(160, 192, name="truth_grid"), tilt=1.5, x=3.3, y=0, name="truth_axis")
    field = n.RadialProfile(15, [0.7, 0.78, 0.95, 1.0], name="truth_density")
    path = n.SolidAbel(axis, None, truth, field, 0.015, name="truth_path")
    passed = n.Blur(
        n.Attenuate(n.PartialVolume(path, name="truth_depth"), name="truth_passed"),
        sigma=1,
        name="truth_blur",
    )
    counts = n.Rescale(passed, 20_000, name="truth_counts")
    return n.Simulate(n.Scatter(counts, sigmas=[20], shares=[0.08], name="truth_scatter"), 0, 1, 1)


def outputs() -> list[Node]:
    data = n.MaskSpots(n.FlatField(n.LoadImage(fallback=_simulated(), name="data"), name="frames"))
    beam, symmetry = n.Beam(), n.Axis(data, name="symmetry")
    start = n.StartSection(symmetry, beam)
    axis, outline = n.Axis(start=symmetry, name="axis"), n.Spline(start, name="outline")
    polygons, density = n.ToPolygon(outline), n.DensityField(start, name="density")
    veil = n.Veil(symmetry, beam, start)
    path = n.Add([n.PartialVolume(n.SolidAbel(axis, beam, polygons, density)), veil])
    stretch = n.Parameter(1, lower=0.5, upper=2, name="halo_width")
    seen = n.Scatter(n.Blur(n.Attenuate(path, n.BeamProfile(data))), start=veil, stretch=stretch)
    likelihood = n.GaussianLikelihood(seen, data, n.Noise(data))
    priors = [
        n.KinkyPrior(outline),
        n.TotalVariationPrior(density, name="density_prior"),
        n.GaussianPrior(stretch, 1, 0.15, name="halo_prior"),
    ]
    section = n.HalfSection(axis, beam, polygons)
    fit = n.Optimizer(n.Sum([likelihood, *priors]), vary=[outline, axis.x, stretch])
    return [
        n.DensityMap(axis, beam, density, polygons),
        n.Area(section),
        n.Volume(section),
        n.Laplace(fit, n.Mass(section, density), name="uncertainty"),
    ]
