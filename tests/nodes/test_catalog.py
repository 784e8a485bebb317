"""Every built-in node is checked here. A new node type needs only a line in `samples`."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_sound, assert_survives_saving, disc
from tomography import samples as tomography

import bie
from bie import catalog
from bie import nodes as n
from bie.core.fields import Input, Param
from bie.core.image import Image
from bie.core.linear import Linear, Linearized, diagonal
from bie.core.node import Node
from bie.testing import DerivativeError, check_node


def radiography(image, polygons, levels):
    axis, beam = n.Axis(image, tilt=4, x=0.7, y=-0.2), n.Beam(40, 52)
    density = n.DensityField(polygons, 30)
    shape = bie.evaluate(density).grid.shape
    density.arguments["values"] = np.random.default_rng(0).uniform(0.5, 1, shape)
    path = n.SolidAbel(axis, beam, polygons, density, 0.1, smoothing=0.3)
    flux = n.Collimator(n.BeamProfile(image, coefficients=np.arange(5.0, 14)), polygons, 0.1, 0.4)
    seen = n.GaussianSum(n.SourceBlur(n.Attenuate(path, flux, 0.7, 0.2), beam, 2), [0.3, 1, 2])
    seen = n.KernelBlur(n.Register(seen, None, 0.2, 0.3, 5, 1.1), np.arange(12.0).reshape(3, 4))
    seen = n.Scatter(seen, levels, sigmas=[2, 5], shares=[0.1, 0.05])
    y, x = np.mgrid[-32:32, -32:32]
    ball = n.Axis(n.LoadImage(array=np.exp(-0.05 * np.sqrt(np.maximum(200 - x * x - y * y, 0)))))
    free = n.PixelImage(n.SectionGrid(axis, beam))
    projected = n.Abel(axis, density=free)
    return [
        n.Detector(seen, flux, levels, 0.3, 0.2, saturation=6),
        n.Detector(n.Bin(n.Margin(n.FlatField(image), 0)), dark=n.Bin(levels)),
        n.Attenuate(n.PartialVolume(n.SolidAbel(axis, polygons=polygons))),
        n.Abel(axis, beam, n.RadialProfile(1.3, [3, 2, 2.5, 1])),
        n.Inversion(
            n.GaussianLikelihood(projected, n.Halves(image, axis), n.Noise(image)), vary=free
        ),
        n.HalfSection(axis, beam, polygons),
        n.Volume(n.Place(polygons, x=7)),
        n.DensityMap(axis, beam, density, polygons),
        n.Asymmetry(n.Axis(start=axis)),
        n.Veil(ball, start=n.StartSection(ball)),
    ]


def analyses(fit, quantity):
    return [
        n.Compare(n.Laplace(fit, quantity, 1, 2), n.MCMC(fit, quantity), 2),
        n.Probe(fit, x=1, y=2),
        n.LCurve(fit),
        n.RefitCheck(fit),
    ]


def measures(spline, polygons, gappy, field):
    return [
        n.Centroid(spline),
        n.Centroid(spline, "y", outline=1),
        *(n.Diameter(spline, kind) for kind in ("equivalent", "largest", "smallest")),
        n.Diameter(spline, angle=30, outline=1),
        n.Roundness(spline, outline=0),
        *(n.WallThickness(spline, kind) for kind in ("mean", "least", "greatest")),
        n.WallThickness(polygons, angle=20, y=0.1),
        n.Mass(polygons, field, 2),
        n.Mass(spline),
        n.Mass(field=field),
        n.MeanDensity(gappy, spline),
    ]


@cache
def samples():
    pixels = disc(9, (2, 1), noise=0.1, shape=(28, 34))
    whole = n.LoadImage(array=pixels.copy(), pixel_size=0.5)
    pixels[3:6, 8] = np.nan
    gappy = n.LoadImage(array=pixels, pixel_size=0.5)
    outer = [(9.7, 0.2), (3.1, 5.3), (-2.2, 4.1), (-5.4, 0.6), (-2.3, -5.2), (3.3, -4.4)]
    hole = [(1.6, 0.1), (0.2, -1.7), (-1.4, 0.3), (0.1, 1.5)]
    spline = n.Spline(
        n.StartOutline(whole),
        points=[{"id": 0, "corners": [2], "points": outer}, {"id": 5, "points": hole}],
    )
    polygons = n.ToPolygon(spline, samples=3)
    levels = n.Levels(n.Rasterize(polygons, whole, smoothing=0.6), gappy)
    blur = n.Blur(levels, sigma=n.Parameter(0.8))
    noisy = n.Simulate(n.PixelGrid(34, 28, 0.5))
    cost = n.GaussianLikelihood(blur, gappy) + n.CurvaturePrior(spline, weight=2.5)
    ellipse = n.Ellipse(spline, angle=20)
    bezier = n.Bezier(ellipse, degree=4, count=5, continuity="C0 G1 C1 C2 G1")
    combined = n.Combine([n.Circle(x=20, radius=3), n.Rectangle(spline), n.Refine(bezier)])
    field = n.SmoothField(whole, size=5)
    free = n.PixelImage(noisy)
    counts = n.Simulate(n.Rescale(levels, 9, 3), sigma=0, gain=0.5)
    positive = n.Rescale(n.MaskOthers(n.MaskSpots(noisy), spline), 1, 2)
    return bie.build(
        *tomography.uses(),
        *radiography(whole, polygons, levels),
        *analyses(n.Optimizer(cost, vary=[spline]), n.Area(spline, outline=1)),
        *measures(spline, polygons, gappy, field),
        n.LoadOutlines(Path(__file__).parents[1] / "graph/stored/start.csv"),
        n.GaussianLikelihood(n.Blur(n.Rasterize(polygons, whole), sigma=0.1), noisy, counts),
        n.RobustLikelihood(blur, n.Mask(gappy, region=spline), misfit=2),
        n.PoissonLikelihood(n.Rescale(blur, 9, 3), counts, gain=0.5, read_noise=1),
        n.PoissonLikelihood(n.Rescale(blur, 0.01, -0.004), counts),
        n.Area(n.ClipToFrame(polygons, whole)),
        n.Area(combined),
        n.Perimeter(n.Place(combined, 1, 2, 30, 1.1, 0.8, 0.2)),
        n.Distance(n.Resample(spline, 11), ellipse),
        n.Mirror(polygons, 0.3, 0.1, 80),
        n.Mirror(n.Polygon(spline, count=7), x=-9),
        n.Warp(spline, size=5),
        n.Regions(polygons, whole, field, smoothing=0.4),
        n.Regions(polygons, whole, nested="regions", levels={"5": 2.0}),
        *(
            n.Function(n.Multiply([positive, positive, positive]), name)
            for name in ("log", "sqrt", "reciprocal")
        ),
        *(
            n.Function(n.Add([free, field]), name)
            for name in ("exp", "square", "abs", "sigmoid", "softplus")
        ),
        n.KinkyPrior(spline) + n.KinkyPrior(bezier, weight=1e-3) + n.LengthPrior(spline, 2),
        n.AreaPrior(spline, 80, 5) + n.DistancePrior(bezier, spline, 0.5),
        n.GaussianPrior(n.Parameter(2), 1.5, 0.3),
        n.SmoothnessPrior(free) + n.TotalVariationPrior(free),
    )


@pytest.mark.parametrize("id", catalog.declared_in(n))
def test_derivatives_of_every_node(id):
    assert_sound(catalog.node_types()[id], samples())


def test_every_node_survives_save_and_load(tmp_path):
    assert_survives_saving(samples(), tmp_path)


def squaring(derivative):
    class Square(Node):
        image = Input(Image, doc="")
        gain = Param(1.0, doc="")
        output = Image

        @staticmethod
        def evaluate(image, gain):
            return Linearized(image.like(image.data**2), image=derivative(image.data.ravel()))

    return Square


def scribbling(x):
    x[0] += 1e-9
    return diagonal(lambda: 2 * x)


@pytest.mark.parametrize(
    ("derivative", "complaint"),
    [
        (lambda x: diagonal(lambda: 2.002 * x), "finite differences"),
        (lambda x: diagonal(lambda: 0 * x), "finite differences"),
        (lambda x: Linear(lambda t: 2 * x * t, lambda c: 2.001 * x * c), "transpose"),
        (lambda x: Linear(lambda t: 2 * x * t * len(t) / 3, lambda c: 2 * x * c), "one by one"),
        (scribbling, "changed"),
    ],
)
def test_the_checker_rejects_a_wrong_derivative(derivative, complaint):
    arguments = {
        "image": bie.evaluate(n.LoadImage(array=disc(3, noise=1, shape=(6, 7)))),
        "gain": 1.0,
    }
    assert check_node(squaring(lambda x: diagonal(lambda: 2 * x)), arguments) == ["image"]
    with pytest.raises(DerivativeError, match=complaint):
        check_node(squaring(derivative), arguments)
