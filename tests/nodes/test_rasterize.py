import numpy as np
import pytest
import shapely
from helpers import clipped_coverage

from bie import nodes as n
from bie.core.curves import Polygons
from bie.core.image import Grid, Image

SHAPES = {
    "vertices on pixel corners": [(-3, -2), (2, -3), (4, 1), (0, 0), (-1, 3)],
    "edges along pixel borders": [(-3, -2), (3, -2), (3, 2), (-3, 2)],
    "diagonals through corners": [(0, -3), (3, 0), (0, 3), (-3, 0)],
    "inside one pixel": [(0.1, 0.1), (0.8, 0.3), (0.4, 0.9)],
    "leaves by every side": [(-9, 0.3), (0.2, -7), (11, 0.5), (0.4, 8)],
    "the frame itself": [(-6, -4), (6, -4), (6, 4), (-6, 4)],
    "holds the frame": [(-60, -40), (60, -41), (62, 40), (-60, 45)],
    "wholly outside": [(-20, 1), (-12, 0), (-15, 3)],
    "a distant vertex": [(-2.5, -1.5), (1e5, 3), (-1, 2.2)],
}


def rasterize(loops, shape=(8, 12), spacing=(1.0, 1.0)):
    like = Image(np.zeros(shape), Grid(shape, spacing))
    polygons = Polygons.of([np.array(loop, float) for loop in loops])
    return n.Rasterize.evaluate(polygons=polygons, like=like, smoothing=0.0)


@pytest.mark.parametrize("winding", [1, -1])
@pytest.mark.parametrize("grid", [((8, 12), (1.0, 1.0)), ((13, 7), (0.75, 0.5))])
@pytest.mark.parametrize("name", SHAPES)
def test_coverage_equals_polygon_clipping(name, grid, winding):
    expected = clipped_coverage(shapely.Polygon(SHAPES[name]), *grid)
    coverage = rasterize([SHAPES[name][::winding]], *grid).value.data
    np.testing.assert_allclose(coverage, expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("snap", [None, 1, 2])
def test_random_polygons_equal_polygon_clipping(random, snap):
    checked = 0
    for _ in range(100):
        angles = np.sort(random.uniform(0, 2 * np.pi, 9))
        loop = random.uniform(1, 9, (9, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
        loop = (np.round(loop * snap) / snap if snap else loop)[:: random.choice([1, -1])]
        if (region := shapely.Polygon(loop)).is_valid:
            checked += 1
            expected = clipped_coverage(region, (8, 12))
            np.testing.assert_allclose(rasterize([loop]).value.data, expected, rtol=0, atol=1e-10)
    assert checked > 50


@pytest.mark.parametrize("windings", [(1, 1, 1), (1, -1, 1), (-1, 1, -1)])
def test_nesting_makes_holes_and_islands_whatever_the_winding(windings):
    rings = [shapely.Point(0.3, 0.1).buffer(radius, quad_segs=3) for radius in (3.8, 2.5, 1.1)]
    loops = [ring.exterior.coords[:-1][::way] for ring, way in zip(rings, windings, strict=True)]
    expected = clipped_coverage((rings[0] - rings[1]) | rings[2], (8, 12))
    np.testing.assert_allclose(rasterize(loops).value.data, expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("name", SHAPES)
def test_derivative_equals_differences_of_clipping_on_borders_too(name):
    loop, step = np.array(SHAPES[name], float), 1e-6
    jacobian = rasterize([loop]).partials["polygons"].push(np.eye(loop.size))
    for row, nudge in zip(jacobian, step * np.eye(loop.size), strict=True):
        above, below = (
            clipped_coverage(shapely.Polygon(loop + way * nudge.reshape(-1, 2)), (8, 12))
            for way in (1, -1)
        )
        np.testing.assert_allclose(row, (above - below).ravel() / (2 * step), atol=1e-4)
