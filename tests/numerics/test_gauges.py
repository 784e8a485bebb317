import numpy as np
import pytest
import shapely

from bie.numerics import gauges, nearest


@pytest.mark.parametrize("seed", range(20))
def test_nearest_edges_agree_with_shapely(seed):
    random = np.random.default_rng(seed)
    paths = [random.normal(size=(count, 2)).cumsum(axis=0) for count in random.integers(2, 200, 3)]
    points = 5 * random.normal(size=(50, 2))
    starts, ends = (np.vstack([path[part] for path in paths]) for part in np.s_[:-1, 1:])
    expected = shapely.distance(shapely.points(points), shapely.MultiLineString(paths))
    np.testing.assert_allclose(nearest.offsets(points, starts, ends)[0], expected, atol=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_calipers_agree_with_trying_every_pair(seed):
    """On a lattice, where the hull often has parallel sides."""
    points = 1.0 * np.random.default_rng(seed).integers(0, 4 + seed, (30, 2))
    chords = (points[:, None] - points).reshape(-1, 2)
    chords = chords[chords.any(axis=1)]
    normals = chords[:, ::-1] * (1, -1) / np.hypot(*chords.T)[:, None]
    assert gauges.greatest_extent(points)[0] == pytest.approx(np.hypot(*chords.T).max())
    assert gauges.least_extent(points)[0] == pytest.approx(np.ptp(points @ normals.T, axis=0).min())
