"""What the editor's operations do to control points, with no window."""

import numpy as np
import pytest
import shapely

import bie
from bie import nodes as n
from bie.core.controls import ControlPoints
from bie.core.display import Picture
from bie.core.errors import BieError
from bie.core.shape import Shape
from bie.graph.scheduler import Scheduler
from bie.gui.editor import adding
from bie.gui.editor.finding import figures, sketch
from bie.nodes.outlines import circle_points

SQUARE = np.array([(-5.0, -5), (5, -5), (5, 5), (-5, 5)])


def figure_of(node, viewed=None):
    node.name = "own"
    graph = bie.build(viewed or node)
    picture = Picture("", loops=[SQUARE])
    return graph, figures(Scheduler(graph), viewed.name if viewed else "own", picture, ())["own"]


def bezier(continuity, degree=3):
    start = n.Ellipse(x=0, y=0, a=30, b=20)
    return figure_of(n.Bezier(start, degree=degree, count=6, continuity=continuity))


def only(figure, *indices):
    return np.isin(np.arange(len(figure.points)), indices)


def ring(figure):
    return shapely.LinearRing(figure.curves.sampled(200)[0].data)


def stored(graph, figure):
    """The control points of the curve that the graph gives after the edit."""
    return Scheduler(figure.applied(graph)).value("own").data


def test_a_joint_carries_its_handles():
    graph, old = bezier("C1")
    shifts = stored(graph, old.shifted(only(old, 3), np.array([2, 1]))) - old.points
    np.testing.assert_allclose(shifts, np.outer(only(old, 2, 3, 4), (2, 1)), atol=1e-9)


@pytest.mark.parametrize("continuity", ["C0", "G1", "C1", "C2"])
def test_a_handle_goes_where_it_is_put_and_the_joint_keeps_its_continuity(continuity):
    graph, old = bezier(continuity)
    new = stored(graph, old.shifted(only(old, 4), np.array([3, 4])))
    np.testing.assert_allclose(new[4], old.points[4] + (3, 4), atol=1e-9)
    arriving, leaving = complex(*(new[3] - new[2])), complex(*(new[4] - new[3]))
    if continuity == "C0":
        np.testing.assert_allclose(new[2], old.points[2], atol=1e-9)
    elif continuity == "G1":
        length = np.hypot(*(old.points[3] - old.points[2]))
        assert arriving == pytest.approx(leaving / abs(leaving) * length)
    else:
        assert arriving == pytest.approx(leaving)
    if continuity == "C2":
        np.testing.assert_allclose(new[1] - 2 * new[2], new[5] - 2 * new[4], atol=1e-9)
    else:
        np.testing.assert_allclose(new[3], old.points[3], atol=1e-9)


@pytest.mark.parametrize(
    ("degree", "continuity"), [(1, "C0"), (2, "C1"), (3, "C1"), (3, "C2"), (3, "C0"), (5, "C2")]
)
def test_inserting_a_joint_leaves_the_curve_and_deleting_it_nearly_does(degree, continuity):
    graph, old = bezier(continuity, degree)
    spot = old.nearest(old.curves.sampled(10)[0].data[-6])
    more, index = old.inserted(spot)
    assert len(stored(graph, more)) == len(old.points) + degree
    assert ring(more).hausdorff_distance(ring(old)) < 2e-3
    np.testing.assert_allclose(more.points[index], spot.position, atol=0.02)
    fewer = more.deleted(only(more, index))
    assert len(stored(graph, fewer)) == len(old.points)
    assert ring(fewer).hausdorff_distance(ring(old)) < 1


def test_a_corner_turns_smooth_in_place():
    graph, old = figure_of(n.Bezier(n.Polygon(points=SQUARE), continuity="C0"))
    smooth = old.with_corners(only(old, 3), False)
    points = stored(graph, smooth)
    assert smooth.arguments["continuity"] == "C0 G1 C0 C0"
    np.testing.assert_allclose(points[3], SQUARE[1])
    np.testing.assert_allclose(points[4] - points[3], np.full(2, 10 / 3 / 2**0.5))


def test_a_new_spline_point_barely_changes_the_curve_and_no_lock_moves():
    _, old = figure_of(n.Spline.circle(30))
    old = old.with_locks(only(old, 2), True)
    new, index = old.inserted(old.nearest(np.array([29.0, 8])))
    assert index == 1 and new.locked.nonzero()[0].tolist() == [3]
    assert (new.points[3] == old.points[2]).all()
    assert ring(new).hausdorff_distance(ring(old)) < 0.15


@pytest.mark.parametrize("kind", [n.Polygon, n.Spline, n.Bezier])
def test_a_dragged_outline_follows_the_pointer(kind):
    _, old = figure_of(kind(n.Circle(x=0, y=0, radius=30), count=8))
    spot = old.nearest(old.curves.sampled(5)[0].data[7])
    new = old.bent(spot, np.array([3.0, 2]))
    assert ring(new).distance(shapely.Point(spot.position + np.array([3, 2]))) < 0.02
    assert ring(new).distance(shapely.Point(-spot.position)) < 0.02


def test_deleting_keeps_marks_and_ids_with_their_points():
    outlines = [{"id": 4, "points": SQUARE}, {"id": 7, "points": circle_points(20, (0, 0), 6).data}]
    outlines[1] |= {"corners": [3], "locked": [5]}
    _, old = figure_of(n.Spline(points=outlines))
    new = old.deleted(only(old, 0, 1, 2, 3, 5)).controls
    assert (new.layout.ids, new.layout.corners, new.locked) == ((7,), (2,), (4,))
    for chosen, reason in [((0, 1), "needs 3"), ((9,), "Unlock")]:
        with pytest.raises(BieError, match=reason):
            old.deleted(only(old, *chosen))


def test_an_ellipse_turns_by_either_handle():
    graph, old = figure_of(n.Ellipse(x=1, y=2, a=10, b=4, angle=170))
    new = old.moved(only(old, 2), lambda points: np.full_like(points, (4, -1)))
    found = Scheduler(new.applied(graph)).computed("own").settings
    assert found == pytest.approx({"x": 1, "y": 2, "angle": 225, "a": 10, "b": 18**0.5})


def test_a_shared_number_is_not_dragged_but_the_others_are():
    graph, old = figure_of(n.Circle(x=0.1, y=0, radius=n.Parameter(7.3)))
    moved = old.shifted(only(old, 0), np.array([1.7, 0])).applied(graph)
    assert moved["own"].settings == pytest.approx({"x": 1.8, "y": 0})
    with pytest.raises(BieError, match="takes its value from"):
        old.shifted(only(old, 1), np.array([1, 0])).applied(graph)


def test_points_are_seen_where_a_placement_puts_them():
    polygon = n.Polygon(points=SQUARE)
    placed = n.Place(polygon, x=3, angle=30, scale=2, shear=0.2, name="placed")
    graph, figure = figure_of(polygon, placed)
    np.testing.assert_allclose(figure.seen, Scheduler(graph).value("placed").data)


HOLES = {
    "polygon": sketch(n.Polygon, points=ControlPoints.single(SQUARE)),
    "spline": sketch(n.Spline, points=Shape.single(circle_points(6, (0, 0), 10).data)),
    "bezier": bezier("G1")[1].moved(np.ones(18, bool), lambda points: points / 4),
    "ellipse": sketch(n.Ellipse, x=1.0, y=0.0, angle=20.0, a=8.0, b=4.0),
    "rectangle": sketch(n.Rectangle, x=1.0, y=0.0, angle=0.0, width=8.0, height=4.0),
}


@pytest.mark.parametrize("hole", HOLES)
@pytest.mark.parametrize("kind", [n.Polygon, n.Spline, n.Bezier, n.Circle, n.Rectangle])
def test_any_shape_makes_a_hole_in_any_node(kind, hole):
    node = kind(n.Circle(x=0, y=0, radius=40))
    graph, figure = figure_of(node, n.Area(node, name="area"))
    holed = adding.as_outline(graph, HOLES[hole], figure).checked()
    lost = Scheduler(graph).value("area") - Scheduler(holed).value("area")
    assert lost == pytest.approx(
        shapely.Polygon(ring(HOLES[hole])).area, rel=0.03 if kind is n.Polygon else 0.01
    )
