import numpy as np
import shapely

from bie.numerics import polygon


def test_crossings_agree_with_shapely(random):
    verdicts = set()
    for _ in range(200):
        loops = [random.normal(centre, 1, (4, 2)) for centre in (0, 2.5)]
        simple = shapely.MultiLineString([[*loop, loop[0]] for loop in loops]).is_simple
        assert polygon.crossing_edges(np.vstack(loops), np.array([0, 4, 8])).any() != simple
        verdicts.add(simple)
    assert verdicts == {True, False}


def test_nesting_names_the_nearest_loop_around():
    square = np.array([(-1.0, -1), (1, -1), (1, 1), (-1, 1)])
    points = np.vstack([square, 9 * square, 4 * square, square + 6, square + 30])
    parents, depths = polygon.nesting(points, np.arange(0, 21, 4))
    assert (parents.tolist(), depths.tolist()) == ([2, -1, 1, 1, -1], [2, 0, 1, 1, 0])


def test_the_crossing_edges_of_long_loops_are_those_that_shapely_finds(random):
    loops = [random.normal(size=(count, 2)).cumsum(axis=0) for count in (3, 7, 40, 100)]
    edges = shapely.linestrings(np.vstack([np.stack([p, np.roll(p, -1, 0)], 1) for p in loops]))
    expected = shapely.crosses(edges[:, None], edges).any(axis=1)
    found = polygon.crossing_edges(np.vstack(loops), np.array([0, 3, 10, 50, 150]))
    assert found.tolist() == expected.tolist() and 20 < found.sum() < 130
