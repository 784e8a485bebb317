"""Measures against closed forms."""

import numpy as np
import pytest
import shapely

import bie
from bie import nodes as n
from bie.core.image import Grid, Image

ELLIPSE = n.Ellipse(x=3, y=-2, angle=30, a=20, b=10)
WASHER = n.Combine([n.Circle(x=0, y=0, radius=20), n.Circle(x=4, y=0, radius=6)])


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (n.Diameter(ELLIPSE), 2 * np.sqrt(200)),
        (n.Diameter(ELLIPSE, "largest"), 40),
        (n.Diameter(ELLIPSE, "smallest"), 20),
        (n.Diameter(ELLIPSE, angle=90), 2 * np.hypot(20 / 2, 10 * np.sqrt(3) / 2)),
        (n.Diameter(WASHER), 40),
        (n.Diameter(WASHER, outline=1), 12),
        (n.Diameter(n.Polygon(points=[(0, 0), (4, 0), (0, 3)]), "smallest"), 2.4),
        (n.Centroid(ELLIPSE), 3),
        (n.Centroid(ELLIPSE, "y"), -2),
        (n.Centroid(WASHER), -4 * 36 / (400 - 36)),
        (n.Area(WASHER, outline=1), 36 * np.pi),
        (n.Perimeter(WASHER, outline=0), 40 * np.pi),
        (n.Roundness(n.Rectangle(width=4, height=4)), np.pi / 4),
        (n.Roundness(WASHER, outline=1), 1),
        (n.WallThickness(WASHER, "least"), 10),
        (n.WallThickness(WASHER, "greatest"), 18),
        (
            n.WallThickness(WASHER),
            np.mean(20 - abs(4 + 6 * np.exp(2j * np.pi * np.arange(99) / 99))),
        ),
        (n.WallThickness(WASHER, angle=180, x=4), 18),
        (n.WallThickness(WASHER, angle=0, x=-30), 18),
        (n.Mass(n.Circle(x=0, y=5, radius=3), density=2), 2 * 36 * np.pi),
        (n.Mass(n.Circle(x=10, y=0, radius=2)), 2 * np.pi * 10 * 4 * np.pi),
    ],
)
def test_closed_forms(node, expected):
    assert bie.evaluate(node) == pytest.approx(expected, rel=5e-4)


def test_the_mass_of_a_graded_solid():
    grid = Grid((41, 21), (0.5, 0.5), centre=(5, 0))
    r, z = grid.coordinates()
    field = Image(3 - 0.01 * r**2 + 0.1 * z, grid)
    can = bie.evaluate(n.Polygon(points=[(-7, -2), (6.2, -2), (6.2, 5), (-7, 5)]))
    expected = np.pi * ((3 * 6.2**2 - 0.005 * 6.2**4) * 7 + 6.2**2 * 0.05 * (25 - 4))
    assert n.Mass.evaluate(can, field, 1.0).value == pytest.approx(expected, rel=1e-9)


def test_a_mean_counts_pixels_as_far_as_they_are_covered():
    image = np.add.outer(np.zeros(20), np.arange(20.0) >= 10) * 4
    corners = [(-3.3, -2.2), (5.6, -1.1), (0.4, 6.5)]
    triangle = shapely.Polygon(corners)
    share = (triangle & shapely.box(0, -10, 10, 10)).area / triangle.area
    assert bie.evaluate(n.MeanDensity(image, n.Polygon(points=corners))) == pytest.approx(4 * share)


@pytest.mark.parametrize(
    ("node", "complaint"),
    [
        (n.Area(WASHER, outline=2), "no outline 2"),
        (n.WallThickness(ELLIPSE), "no hole"),
        (n.WallThickness(WASHER, angle=0, y=30), "crosses no wall"),
        (n.MeanDensity(np.ones((4, 4)), n.Circle(x=50, radius=2)), "covers no pixel"),
        (n.Mass(), "Wire"),
    ],
)
def test_what_cannot_be_measured(node, complaint):
    with pytest.raises(bie.BieError, match=complaint):
        bie.evaluate(node)


@pytest.mark.parametrize("share", [0.2, 0.5, 0.9])
def test_a_pixel_across_an_edge_passes_the_mean_of_what_its_parts_do(share):
    depth = np.repeat([0, 0, 0, share, 1, 1, 1], 7).reshape(7, 7)
    found = bie.evaluate(n.Attenuate(n.PartialVolume(depth))).data[:, 3]
    exact = np.exp(-depth[:, 3])
    exact[3] = 1 - share + share / np.e
    assert abs(found - exact).max() < 0.3 * (exact[3] - np.exp(-share))
