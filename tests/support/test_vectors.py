import numpy as np
import pytest
import shapely

import bie
import bie_support as s


@pytest.mark.parametrize("count", [5, 6, 7, 8, 31, 60])
def test_even_angles_give_the_formulas_of_the_paper(count, random):
    step, angles = 2 * np.pi / count, np.arange(count) * 360 / count
    normals = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    eye = np.eye(count)
    cone = eye - (np.roll(eye, 1, 0) + np.roll(eye, -1, 0)) / (2 * np.cos(step))  # eq. 5
    h = s.outline_support(angles, random.normal(size=(9, 2)) + 3)
    vector = s.SupportVector.of(angles, h)
    size, shape, shift = vector.decomposed()
    assert size == pytest.approx(h.mean())  # eq. 16
    assert shift == pytest.approx(2 / count * normals.T @ h)  # eq. 15
    assert shift == pytest.approx(vector.vertices.mean(axis=0))
    assert shape == pytest.approx((h - normals @ shift) / size)  # eq. 18
    assert vector.radii == pytest.approx(-2 * cone @ h / (step * np.tan(step)), abs=1e-11)  # eq. 21
    assert vector.perimeter == pytest.approx(2 * count * size * np.tan(step / 2))
    assert vector.area == pytest.approx(-h @ cone @ h / np.tan(step))  # eq. 25
    for noise in np.geomspace(1e-3, 1, 12):
        y = h + 1 + random.normal(0, noise, count)
        assert s.is_consistent(angles, y) == (cone @ y <= 0).all()  # eq. 4
    turned = np.radians(angles - 45)
    reach = np.sqrt(np.cos(turned) ** 2 / (1 - 0.9**2) + np.sin(turned) ** 2)
    expected = 2 * reach / reach.mean() + normals @ (1, -3)  # eq. 37
    assert s.ellipse_support(angles, 0.9, 45, 2, (1, -3)) == pytest.approx(expected)


def test_geometry_on_any_angles_against_shapely(random):
    for _ in range(30):
        angles = np.append([10, 130, 250, 370], random.uniform(-720, 720, random.integers(12)))
        cloud = random.normal(size=(7, 2)) + random.normal(0, 30, 2)
        h = s.outline_support(angles, cloud)
        radians = np.radians(angles)
        assert h == pytest.approx((cloud @ [np.cos(radians), np.sin(radians)]).max(axis=0))
        assert s.is_consistent(angles, h)
        vector = s.SupportVector.of(angles, h)
        polygon = shapely.Polygon(vector.outline)
        assert polygon.is_valid and polygon.exterior.is_ccw
        assert polygon.buffer(1e-9).contains(shapely.MultiPoint(cloud))
        assert (vector.area, vector.perimeter) == pytest.approx((polygon.area, polygon.length))
        sides = np.hypot(*(vector.vertices - np.roll(vector.vertices, 1, axis=0)).T)
        assert vector.faces == pytest.approx(sides, abs=1e-9)
        assert s.compose(vector.angles, *vector.decomposed()) == pytest.approx(vector.h)
        others = random.uniform(0, 360, 20)
        assert vector.at(others) == pytest.approx(s.outline_support(others, vector.outline))


def test_a_circle_has_its_radius_everywhere(random):
    vector = s.SupportVector.of(random.uniform(0, 360, 2000), np.full(2000, 3.0))
    assert vector.radii == pytest.approx(3, rel=1e-3)
    assert vector.area == pytest.approx(9 * np.pi, rel=1e-4)


def test_segments_and_points():
    angles = np.arange(0, 360, 45)
    segment = s.SupportVector.of(angles, s.outline_support(angles, [(1, 5), (1, 2), (1, 3)]))
    assert sorted(segment.outline.round(9).tolist()) == [[1, 2], [1, 5]]
    assert (segment.area, segment.perimeter) == pytest.approx((0, 6))
    point = s.SupportVector.of(angles, np.zeros(8))
    assert point.outline.tolist() == [[0, 0]] and point.decomposed().shape.tolist() == [1] * 8


def test_consistency_knows_repeats_and_rounding():
    assert not s.is_consistent([0, 120, 240, 360], [1, 1, 1, 1.01])
    assert not s.is_consistent([0, 120, 240], [1, 1, -2.1])
    angles = np.arange(360)
    square = s.outline_support(angles, [(0, 0), (1, 0), (1, 1), (0, 1)]).round(4)
    assert not s.is_consistent(angles, square) and s.is_consistent(angles, square, error=5e-5)


def test_an_outline_must_be_points():
    with pytest.raises(bie.BieError, match="n × 2"):
        s.outline_support([0, 90], [1, 2, 3])
