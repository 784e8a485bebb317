"""The intervals, against closed forms, shapely and simulated truths."""

import json

import numpy as np
import pytest
import shapely

import bie
import bie_support as s
from bie import nodes as n
from bie.core.display import Picture
from bie_support import bootstrap
from bie_support.extremes import extremes
from bie_support.ring import Ring, normals

ANGLES = np.arange(0, 360, 12.0)
ESTIMATORS = ["intersection", "closest", "sicm", "sic", "sima", "esic", "ce", "je"]
QUADRILATERAL = shapely.Polygon([(1.2, 0.1), (0.2, 0.9), (-1, 0.3), (-0.3, -0.9)])
DISC = shapely.Point(0, 0).buffer(1, quad_segs=128)


def holds(interval, value):
    return interval[0] <= value <= interval[1]


def measured(truth, random, sigma, angles=ANGLES):
    return random.normal(s.outline_support(angles, truth.exterior.coords), sigma)


def share_in_band(found, truth):
    points = truth.exterior.interpolate(np.arange(100) / 100, normalized=True)
    inner, outer = (shapely.contains(shapely.Polygon(edge), points) for edge in found.band)
    return np.mean(outer & ~inner)


def test_exact_lines_allow_from_the_triangle_to_the_hexagon():
    found = s.intervals(np.arange(0, 360, 60), np.ones(6), 1e-7)
    assert found.area == pytest.approx((3**0.5, 2 * 3**0.5), rel=1e-5)
    assert found.perimeter == pytest.approx((6, 4 * 3**0.5), rel=1e-5)


def test_any_polygon_lies_between_the_extremes_of_its_lines(random):
    rays = normals(np.linspace(0, 6, 20))
    for _ in range(100):
        ring = Ring.of(np.append([0, 120, 240], random.uniform(0, 360, random.integers(20))))[0]
        cloud = np.vstack([random.normal(size=(random.integers(9), 2)), 0.3 * rays])
        truth = shapely.MultiPoint(cloud).convex_hull
        least, most = extremes(ring, (ring.normals @ cloud.T).max(axis=1), rays)
        reaches = [(shapely.LineString([(0, 0), 99 * ray]) & truth).length for ray in rays]
        true = np.array([truth.area, truth.length, *reaches])
        assert (least <= true + 1e-7).all() and (true <= most + 1e-7).all()


def test_slight_noise_adds_the_linear_error():
    """No line then contradicts another, so the enclosed perimeter is linear in the lines."""
    perimeter, sigma = 60 * np.tan(np.pi / 30), 1e-4
    high = s.intervals(ANGLES, np.ones(30), sigma).perimeter[1]
    assert high - perimeter == pytest.approx(1.96 * perimeter * sigma / 30**0.5, rel=0.2)


@pytest.mark.parametrize("count", [5, 40, 150])
@pytest.mark.parametrize("size", [1, -1])
def test_draws_are_fitted_as_closest_would(random, count, size):
    angles = (np.arange(count) + random.uniform(0, 0.9, count)) * 360 / count
    sigmas = random.uniform(0.02, 0.2, count)
    y = random.normal(size, sigmas)
    fitted = bootstrap._fitter(Ring.of(angles)[0], sigmas)(y)
    assert fitted == pytest.approx(s.closest(angles, y, sigmas).h, abs=1e-3)


@pytest.mark.parametrize(("truth", "sigma"), [(DISC, None), (QUADRILATERAL, 0.05)])
def test_the_truth_is_held(random, truth, sigma):
    found = [s.intervals(ANGLES, measured(truth, random, 0.05), sigma) for _ in range(20)]
    assert sum(holds(own.area, truth.area) for own in found) >= 17
    assert sum(holds(own.perimeter, truth.length) for own in found) >= 17
    assert np.mean([share_in_band(own, truth) for own in found]) > 0.9
    assert np.median([np.ptp(own.area) for own in found]) < 0.4 * truth.area


def test_the_band_is_wide_across_a_gap(random):
    angles = ANGLES[(ANGLES < 50) | (ANGLES > 130)]
    found = s.intervals(angles, measured(DISC, random, 0.003, angles), 0.003)
    inner, outer = found.band
    widths = np.hypot(*(outer - inner).T)
    assert widths[outer[:, 1].argmax()] > 10 * widths[outer[:, 1].argmin()]
    assert holds(found.area, np.pi) and share_in_band(found, DISC) > 0.9


def test_a_sigma_that_is_too_small_is_overruled(random):
    h = measured(DISC, random, 0.1)
    right, wrong = s.intervals(ANGLES, h, 0.1), s.intervals(ANGLES, h, 0.01)
    assert right.widening == 1 and wrong.widening == pytest.approx(10, rel=0.4)
    assert np.ptp(wrong.area) == pytest.approx(np.ptp(right.area), rel=0.4)


def test_errors_that_neighbours_share_widen_the_intervals(random):
    angles = np.arange(0, 360, 3.0)
    exact, errors = measured(QUADRILATERAL, random, 0, angles), random.normal(0, 0.01, 120)
    assert s.intervals(angles, exact + errors, 0.01).widening == 1
    assert s.intervals(angles, exact + errors[::4].repeat(4), 0.01).widening > 1.3


def test_few_lines_that_show_no_noise_are_not_taken_as_exact():
    angles, h = np.arange(0, 360, 30), np.full(12, 0.97)
    assert s.noise_level(angles, h) < 1e-3
    assert holds(s.intervals(angles, h).area, np.pi)
    assert not holds(s.intervals(angles, h, 1e-3).area, np.pi)


@pytest.mark.parametrize("size", [0, -1])
def test_a_point_is_no_larger_than_the_noise(size):
    found = s.intervals(ANGLES, np.full(30, size), 0.1)
    assert found.area[0] == 0 and found.area[1] < 0.5 and np.abs(found.band).max() < 1.5


def test_they_follow_the_seed_and_not_order_place_or_unit(random):
    h, order = measured(QUADRILATERAL, random, 0.05), random.permutation(30)
    found = s.intervals(ANGLES, h, 0.05)
    assert s.intervals(ANGLES, h, 0.05).area == found.area
    assert s.intervals(ANGLES, h, 0.05, seed=1).area != found.area
    moved = 1000 * h + normals(np.radians(ANGLES)) @ (4e5, -7e4)
    other = s.intervals([*ANGLES[order], 5], [*moved[order], np.nan], 50)
    assert np.divide(other.area, 1e6) == pytest.approx(found.area, rel=1e-4)
    assert np.divide(other.perimeter, 1e3) == pytest.approx(found.perimeter, rel=1e-4)
    edge, own = shapely.LinearRing(found.band[1]), (other.band[1] - (4e5, -7e4)) / 1000
    assert shapely.distance(edge, shapely.points(own)).max() < 0.02


def test_the_template_reports_them(tmp_path):
    result = bie.run("support", out=tmp_path)
    found, lines = result.quantities, result["sigma"]
    expected = s.intervals(lines.angles, lines.h)
    written = json.loads((tmp_path / "summary.json").read_text())["quantities"]
    for name in ["area", *(f"{own}.{key}" for own in ESTIMATORS for key in ("area", "perimeter"))]:
        interval = getattr(expected, name.rpartition(".")[2])
        assert found[name].interval == interval
        assert written[name]["interval"] == pytest.approx(interval)
        assert written[name]["sd"] >= np.ptp(interval) / 3.92
    assert found["intersection.perimeter"].sd > 2 * found["closest.perimeter"].sd
    assert "closest.widened" not in found
    band = np.loadtxt(tmp_path / "band.csv", delimiter=",", skiprows=1)
    assert np.array_equal(band, np.hstack(expected.band))


def test_the_template_says_when_it_widens():
    result = bie.run("support", {"sigma.value": 0.02})
    assert result.quantities["closest.widened"] == pytest.approx(5, rel=0.3)
    for name in "compare", "sic":
        [band] = [panel for panel in result[name].panels(name) if isinstance(panel, Picture)]
        assert "widened" in band.title and band.bands


def test_the_area_follows_the_outline():
    hull = s.SIC(s.SimulateLines(n.Circle(radius=2)))
    for margin in 0, 1:
        outline = s.HullOutline(hull, margin=margin)
        area = bie.evaluate(s.HullArea(outline))
        assert area == pytest.approx(bie.evaluate(n.Area(outline)))
        assert (area.sd is None) == bool(margin)
