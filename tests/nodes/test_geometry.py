import numpy as np
import pytest
import shapely
from helpers import circle, clipped_coverage
from shapely import affinity

import bie
from bie import nodes as n

BLOB = [(9, 1), (5, 7), (-2, 4), (-8, 6), (-7, -4), (1, -7)]


def region(node):
    loops = bie.evaluate(node).polygons.loops()
    outer, holes = (
        [shapely.Polygon(p) for p in loops if shapely.LinearRing(p).is_ccw == way]
        for way in (True, False)
    )
    return shapely.union_all(outer) - shapely.union_all(holes)


def differ(a, b):
    return a.symmetric_difference(b).area / b.area


def test_primitives_have_their_closed_form_measures():
    assert bie.evaluate(n.Area(n.Circle(x=5, radius=3))) == pytest.approx(9 * np.pi, 1e-6)
    assert bie.evaluate(n.Perimeter(n.Circle(radius=3))) == pytest.approx(6 * np.pi, 1e-4)
    assert bie.evaluate(n.Area(n.Ellipse(a=3, b=2, angle=40))) == pytest.approx(6 * np.pi, 1e-6)
    expected = affinity.rotate(shapely.box(-1, 1, 3, 3), 30)
    assert differ(region(n.Rectangle(x=1, y=2, angle=30, width=4, height=2)), expected) < 1e-12


@pytest.mark.parametrize(
    "source",
    [n.Ellipse(x=3, y=-1, a=7, b=3, angle=-35), n.Rectangle(x=2, angle=25, width=5, height=5)],
)
def test_a_primitive_starts_on_its_own_kind(source):
    assert differ(region(type(source)(source)), region(source)) < 0.005


def test_conversions_follow_their_start():
    source = n.Spline(points=BLOB)
    for converted, tolerance in [
        (n.Bezier(n.Refine(source, 3), degree=5, continuity="C2"), 3e-4),
        (n.Bezier(source, degree=2, count=24), 0.003),
        (n.Spline(source, count=40), 5e-4),
        (n.Polygon(source, count=60), 0.005),
        (n.Resample(source, 200), 0.001),
    ]:
        assert differ(region(converted), region(source)) < tolerance
    square = n.Rectangle(width=4, height=2)
    assert differ(region(n.Spline(square)), region(square)) < 1e-9


def test_refining_and_raising_the_degree_keep_the_curve_exactly():
    source = n.Spline(points=BLOB)
    expected = bie.evaluate(n.ToPolygon(source, 6)).data
    raised = n.Bezier(n.Refine(source, 3), degree=6, continuity="C2")
    np.testing.assert_allclose(bie.evaluate(n.ToPolygon(raised, 2)).data, expected, atol=1e-10)


def test_resampling_is_even_along_the_outline():
    points = bie.evaluate(n.Resample(n.Rectangle(x=0, y=0, width=6, height=2), 16)).data
    np.testing.assert_allclose(np.hypot(*(np.roll(points, 1, axis=0) - points).T), 1)


@pytest.mark.parametrize("degree", [3, 4, 7])
def test_each_joint_has_its_own_continuity(random, degree):
    joints = ["C0", "G1", "C1", "C2", "C2"]
    node = n.Bezier(
        degree=degree, continuity=",".join(joints), points=random.normal(size=(5 * degree, 2))
    )
    z = bie.evaluate(node).data @ [1, 1j]
    found = []
    for k in range(0, 5 * degree, degree):
        entering, leaving = z[k] - z[k - 1], z[k + 1] - z[k]
        bend = (z[k] - 2 * z[k - 1] + z[k - 2]) - (z[k + 2] - 2 * z[k + 1] + z[k])
        met = [
            abs(np.angle(leaving / entering)) < 1e-9,
            abs(leaving - entering) < 1e-9,
            abs(bend) < 1e-9,
        ]
        found.append(["C0", "G1", "C1", "C2"][sum(met)])
    assert found == joints


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"degree": 2, "continuity": "C2"}, "need degree 3"),
        ({"continuity": "C1,C2"}, "one for each of the 8"),
        ({"continuity": "smooth"}, "no continuity 'SMOOTH'"),
        ({"points": BLOB[:5]}, "multiple of 3"),
    ],
)
def test_an_impossible_bezier_is_refused(settings, reason):
    with pytest.raises(bie.BieError, match=reason):
        bie.evaluate(n.Bezier(**settings))


def test_place_is_shapelys_affine_map():
    source = n.Polygon(points=BLOB)
    sheared = affinity.affine_transform(region(source), [2 * 0.5, 2 * 0.3, 0, 2, 0, 0])
    expected = affinity.translate(affinity.rotate(sheared, 40, (0, 0)), 1, -2)
    assert differ(region(n.Place(source, 1, -2, 40, 2, 0.5, 0.3)), expected) < 1e-12


@pytest.mark.parametrize("x", [0.5, -4, -20])
def test_mirror_is_the_right_half_and_its_reflection(x):
    hook = n.Polygon(
        points=[(-8, -6), (6, -6), (6, 6), (-7, 6), (-7, 3), (3, 3), (3, -2), (-8, -2)]
    )
    half = region(hook) & shapely.box(x, -99, 99, 99)
    assert (
        differ(region(n.Mirror(hook, x=x)), half | affinity.scale(half, -1, 1, origin=(x, 0)))
        < 1e-12
    )


def test_a_uniform_warp_is_a_shift():
    source = n.Polygon(points=BLOB)
    warped = n.Warp(source, size=5, shifts=np.tile([2.0, -1.0], (5, 5, 1)))
    assert differ(region(warped), affinity.translate(region(source), 2, -1)) < 1e-12


@pytest.mark.parametrize(("nested", "middle"), [("holes", 0), ("regions", 5)])
def test_regions_have_their_own_levels(nested, middle):
    rings = [circle(r, (0.3, 0.2)) for r in (9, 6, 2)] + [circle(2, (12, 5))]
    outlines = n.Combine([n.Polygon(points=ring.exterior.coords) for ring in rings])
    like = np.ones((24, 32))
    image = bie.evaluate(n.Regions(n.ToPolygon(outlines), like, like, nested, "2, 5, 3, -1"))
    parts = {2: rings[0] - rings[1], middle: rings[1] - rings[2], 3: rings[2], -1: rings[3]}
    expected = 1 + sum(level * clipped_coverage(part, (24, 32)) for level, part in parts.items())
    np.testing.assert_allclose(image.data, expected, atol=1e-10)


def test_distance_and_priors_of_concentric_circles():
    inner, outer = n.Circle(radius=10), n.Circle(radius=12)
    assert bie.evaluate(n.Distance(inner, outer)) == pytest.approx(2, 1e-3)
    for prior, expected in [
        (n.DistancePrior(inner, outer, sigma=4), 0.125),
        (n.LengthPrior(inner, tension=3), 60 * np.pi),
        (n.AreaPrior(inner, mean=300, sigma=2), (50 * np.pi - 150) ** 2 / 2),
        (n.KinkyPrior(inner), 0),
        (n.KinkyPrior(n.Spline(n.Rectangle())), 0),
    ]:
        assert bie.evaluate(prior).energy == pytest.approx(expected, 1e-3, 1e-9)
