"""Each gesture of the geometry editor."""

import weakref

import numpy as np
import pytest
import shapely
from helpers import disc, figure_one
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bie import nodes as n
from bie.graph.scheduler import Scheduler
from bie.gui.editor.workbench import PURPOSES

SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
HEXAGON = np.array([(20.0, 0), (10, 16), (-10, 16), (-20, 0), (-10, -16), (10, -16)])


@pytest.fixture
def user(hand):
    return hand(figure_one(disc(18, noise=0.05), n.Spline(points=HEXAGON)), "spline")


def area(user, name):
    return n.Area.evaluate(Scheduler(user.graph).value(name), "holes").value


def test_prediction_residual_and_cost_follow_a_drag_that_is_one_undo_step(user):
    graph, before = user.graph, user.sight

    def all_follow():
        user.wait(lambda: user.session.report.is_preview)
        assert user.graph is graph and user.viewer.caption.text() != before.caption
        assert user.viewer.caption.text().startswith("Φ")
        prediction, residual = (view.value_at(21.5, 0.5) for view in user.board.views[1:])
        assert prediction > 0.9 and residual < -10
        assert residual == user.sight.panels[2].image.data[31, 61]

    user.drag((20, 0), (30, 0), midway=all_follow)
    assert_allclose(user.points, [(30, 0), *HEXAGON[1:]], atol=1e-6)
    user.session.undo()
    assert user.graph is graph


def test_points_are_dragged_over_the_residual_and_ctrl_keeps_them_level(user):
    user.drag((10, 16), (16, 18), on=2, keys=CTRL)
    assert_allclose(user.points[1], (16, 16), atol=1e-6)


def test_escape_or_undo_abandons_a_drag(user):
    graph = user.graph
    user.drag((20, 0), (30, 0), midway=lambda: user.press("Esc"))
    assert user.graph is graph and (user.editor.active.points == HEXAGON).all()
    user.drag((20, 0), (25, 0))
    user.drag((-20, 0), (-30, 0), midway=user.session.undo)
    assert user.graph is graph


def test_a_drag_soon_after_a_click_is_no_double_click(user):
    user.click((20, 0))
    for kind, point in ("DblClick", (20, 0)), ("Move", (25, 0)), ("Release", (25, 0)):
        user.send(kind, point)
    user.settle()
    assert user.points[0, 0] == pytest.approx(25) and not user.editor.active.corners.any()


def test_space_lends_the_mouse_to_panning(user):
    QTest.keyPress(user.board, Qt.Key.Key_Space)
    user.drag((20, 0), (25, 0))
    assert not user.session.unsaved
    QTest.keyRelease(user.board, Qt.Key.Key_Space)
    user.drag((20, 0), (25, 0))
    assert user.session.unsaved


def test_selecting_and_moving_several(user):
    user.click((20, 0))
    user.click((-20, 0), SHIFT)
    assert user.chosen == [0, 3]
    user.click((20, 0), SHIFT)
    user.drag((-16, 24), (16, 10), keys=SHIFT)
    assert user.chosen == [1, 2, 3] and not user.session.unsaved
    user.drag((10, 16), (12, 19))
    assert_allclose(user.points - HEXAGON, np.outer([0, 1, 1, 1, 0, 0], (2, 3)), atol=1e-6)
    user.click((35, 28))
    assert user.chosen == []


def test_the_outline_bends_selects_and_moves_whole(user):
    on_curve = user.editor.active.nearest(np.array([0.0, 20])).position
    user.drag(on_curve, (0, 22))
    assert user.sight.panels[0].loops[0][:, 1].max() == pytest.approx(22, abs=0.05)
    bent = user.points
    user.click((0, 22))
    assert len(user.chosen) == 6
    user.drag((0, 22), (3, 20))
    user.click((35, 28))
    user.drag(user.points[0], user.points[0] + (1, 5), keys=SHIFT)
    assert_allclose(user.points, bent + np.array([4, 3]), atol=1e-6)


def test_scaling_and_turning_by_the_grips(user):
    def grips():
        marks = user.board.tool.marks(user.board.views[0].vb.viewPixelSize()[0])
        return np.vstack([mark.points for mark in marks if mark.symbol in ("grip", "turn")])

    user.press("Ctrl+A")
    user.drag(grips()[2], grips()[2] - (20, 8))
    scaled = (HEXAGON + np.array([20, 16])) * (0.5, 0.75) - (20, 16)
    assert_allclose(user.points, scaled, atol=1e-6)
    user.drag(grips()[4], (-9, 20), keys=CTRL)
    assert_allclose(user.points, (scaled - (-10, -4)) @ [[0, 1], [-1, 0]] + (-10, -4), atol=1e-6)


def test_keys_nudge_turn_and_scale(user):
    graph = user.graph
    user.press("Ctrl+A", "Right", "Right", "Shift+Up", "Ctrl+Left")
    assert_allclose(user.points, HEXAGON + np.array([1.9, 10]))
    user.session.undo()
    assert user.graph is graph
    user.settle()
    user.press("[", ">")
    expected = 20 * 1.02 * np.exp(1j * np.radians(5))
    assert complex(*user.points[0]) == pytest.approx(expected)


def test_inserting_deleting_and_corners(user):
    user.double_click(user.editor.active.nearest(np.array([0.0, 20])).position)
    assert len(user.points) == 7 and user.chosen == [2]
    user.press("Ins")
    assert len(user.points) == 8 and user.chosen == [3]
    user.press("Del")
    assert len(user.points) == 7
    user.double_click(tip := user.points[0])
    assert user.sight.panels[0].loops[0][:, 0].max() == tip[0]
    user.press("C")
    assert user.sight.panels[0].loops[0][:, 0].max() < tip[0] - 1
    user.press("Ctrl+A", "Del")
    assert "last outline" in user.said[-1] and len(user.points) == 7


def test_a_locked_point_is_moved_neither_by_hand_nor_by_the_fit(user):
    user.click((20, 0))
    user.press("L")
    graph = user.graph
    user.drag((20, 0), (28, 3))
    user.press("Left")
    assert user.graph is graph and "Unlock" in user.said[-1]
    user.run()
    assert (user.points[0] == (20, 0)).all() and (user.points[1] != HEXAGON[1]).any()


def test_a_tangent_handle_swings_its_partner(hand):
    outline = n.Bezier(n.Circle(x=0, y=0, radius=22), count=4)
    user = hand(figure_one(disc(18, noise=0.05), outline), "bezier")
    joint, handle = user.points[3:5]
    user.drag(handle, to := handle + np.array([-2, 5]))
    assert_allclose(user.points[2:5], [2 * joint - to, joint, to], atol=1e-6)


def test_the_table_is_linked_both_ways(user):
    user.press("Ctrl+T")
    table, sheet = user.viewer.table, user.viewer.table.sheet

    def click(row, column, left=None):
        cell = table.visualRect(sheet.index(row, column))
        place = cell.center() if left is None else cell.topLeft() + left
        QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)

    def enter(row, column, text):
        click(row, column)
        QTest.keyClick(table, Qt.Key.Key_F2)
        QTest.keyClicks(QApplication.focusWidget(), text)
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
        QApplication.processEvents()
        user.settle()

    user.drag((10, 16), (12.5, 20))
    assert table.chosen_rows() == [1] and sheet.index(1, 0).data() == "12.500"
    enter(4, 1, "-21.25")
    assert user.chosen == [4] and user.points[4].tolist() == [-10, -21.25]
    enter(4, 1, "3,5")
    assert "decimals with a point" in user.said[-1] and user.points[4, 1] == -21.25
    click(2, 3, QPoint(10, 10))
    assert user.graph["spline"].settings["points"].locked == (2,)


STROKES = {
    "P": ([[(-5, -4)], [(5, -4)], [(0, 6)], [(-5, -4)]], n.Polygon, 50),
    "O": ([[(0, 0), (3, 4)]], n.Circle, 25 * np.pi),
    "E": ([[(-6, 3), (6, -3)]], n.Ellipse, 18 * np.pi),
    "R": ([[(-6, 3), (6, -3)]], n.Rectangle, 72),
    "B": ([[(-6, 0)], [(6, 0)], [(0, 6), (-3, 6)], [(-6, 0)]], n.Bezier, None),
    "N": (
        [[(8 * np.cos(t), 8 * np.sin(t))] for t in np.arange(9) * np.pi / 4],
        n.Spline,
        64 * np.pi,
    ),
}


@pytest.mark.parametrize("key", STROKES)
def test_drawing_makes_a_node_over_an_image_and_a_hole_in_an_outline(hand, key):
    strokes, kind, expected = STROKES[key]
    user = hand(figure_one(disc(18, noise=0.05), n.Spline(points=HEXAGON)), "image")

    def draw():
        user.press(key)
        for stroke in strokes:
            user.drag(*stroke)

    draw()
    name = user.session.viewed
    assert user.graph[name].kind is kind and user.sight.panels[0].image.grid.shape == (64, 80)
    if kind is n.Bezier:
        assert_allclose(user.points[5:8], [(3, 6), (0, 6), (-3, 6)], atol=1e-6)
        assert user.editor.active.corners[::3].tolist() == [True, True, False]
    else:
        assert area(user, name) == pytest.approx(expected, rel=0.005)
    user.view("spline")
    whole = area(user, "spline")
    draw()
    assert whole - area(user, "spline") == pytest.approx(area(user, name), rel=0.02)
    assert abs(user.board.views[1].value_at(0, 1)) < 0.3
    user.view(name)
    user.press("Ctrl+A", "Del")
    assert name not in user.graph.nodes and user.session.viewed == "image"


def test_a_point_is_taken_back_and_a_spline_is_traced(user):
    user.press("P")
    for point in (25, 20), (35, 20), (0, 0):
        user.click(point)
    user.press("Backspace")
    user.click((30, 28))
    user.press("Return")
    assert_allclose(user.points[6:], [(25, 20), (35, 20), (30, 28)], atol=1e-6)
    user.press("N")
    user.drag(*[(8 * np.cos(t), 8 * np.sin(t)) for t in np.linspace(0, 2 * np.pi, 90)])
    assert_allclose(np.hypot(*user.sight.panels[0].loops[2].T), 8, atol=0.15)
    user.click((25, 20))
    user.press("Ctrl+A", "Del")
    assert user.editor.active.controls.layout.ids == (0, 2)


def test_masks_drop_and_regions_of_interest_add_up(user):
    def kept():
        return np.isfinite(user.sight.panels[0].image.data)

    wires = set(user.graph.wires())
    user.choose(user.viewer.toolbar.purpose, "as region of interest")
    for corners in [(-30, -20), (10, 20)], [(0, -10), (30, 10)]:
        user.press("R")
        user.drag(*corners)
    assert kept().sum() == 40 * 40 + 20 * 20
    user.choose(user.viewer.toolbar.purpose, "as mask")
    user.press("R")
    user.drag((-28, 18), (-24, 12))
    assert kept().sum() == 2000 - 24 and not kept()[14:20, 12:16].any()
    user.drag((-26, 15), (-26, -15))
    assert kept()[14:20, 12:16].all() and not kept()[44:50, 12:16].any()
    assert Scheduler(user.graph).value("likelihood").comparisons[0].count == 2000 - 24
    user.click((-26, -15))
    user.press("Del")
    assert kept().sum() == 2000
    for centre in (15, 0), (-10, 0):
        user.click(centre)
        user.press("Del")
    assert set(user.graph.wires()) == wires
    user.view("blur")
    user.press("R")
    user.drag((0, 0), (9, 9))
    assert "measured images" in user.said[-1]


@pytest.fixture
def cone(hand):
    film = n.LoadImage(array=disc(24, (6, 0), noise=0.1))
    seen = n.SolidAbel(n.Axis(film, tilt=0, x=6), n.Beam(50, 150), n.ToPolygon(n.Spline.circle(8)))
    return hand(n.GaussianLikelihood(seen, film), "spline")


def test_a_section_is_dragged_where_the_cone_beam_shows_it(cone):
    radius = cone.points[0, 0]
    cone.drag((6 + 3 * radius, 0), (6 + 3 * radius - 9, 6))
    assert_allclose(cone.points[0], (radius - 3, 2), atol=1e-6)
    assert np.nanmin(cone.editor.active.seen[:, 0]) > 5.9  # none left of the axis


def test_the_axis_is_moved_by_its_line_and_tilted_by_its_handle(cone):
    cone.drag((6, -10), (2, -14))
    assert cone.graph["axis"].settings == pytest.approx({"x": 2, "y": 0, "tilt": 0})
    cone.drag(cone.points[1], (-3, 25))
    assert cone.graph["axis"].settings["tilt"] == pytest.approx(np.degrees(np.arctan(0.2)))


def test_pulling_on_a_fitted_outline_probes_it_and_changes_nothing(hand):
    user = hand(figure_one(disc(18, noise=0.3)), "spline")

    def pull(words):
        user.press("F")
        start = user.editor.active.nearest(np.array([18.0, 0])).position
        user.drag(start, start + np.array([5, 0]))
        user.wait(lambda: words in user.viewer.caption.text())
        return start

    pull("Run the fit first")
    user.run()
    graph, start = user.graph, pull("±")
    displaced = shapely.LinearRing(user.board.tool.marks(1)[0].points[:-1])
    assert displaced.distance(shapely.Point(start + np.array([5, 0]))) < 0.3
    assert displaced.distance(shapely.Point(-18, 0)) < 1
    # Looser than the whole radius, which 113 pixels of edge measure, and firmer than one pixel.
    assert 0.3 / 113**0.5 < float(user.viewer.caption.text().split()[3]) < 0.3
    assert user.graph is graph


@pytest.mark.parametrize("kind", [n.Spline, n.Bezier, n.Ellipse])
def test_random_gestures_raise_nothing_and_leave_the_editor_true_to_the_graph(hand, random, kind):
    outline = kind(n.Circle(x=0, y=0, radius=20), name="own")
    user = hand(figure_one(disc(18, noise=0.05), outline), "own")
    keys = [*"PNBOERSSSSIFCL[>", "Del", "Ins", "Return", "Esc", "Up", "Ctrl+A", "Ctrl+T", "Ctrl+G"]

    def somewhere():
        figures = list(user.editor.figures.values())
        if not figures or random.random() < 0.4:
            return random.uniform(-28, 28, 2)
        figure = random.choice(figures)
        return np.nan_to_num(random.choice(figure.seen if random.random() < 0.6 else figure.path))

    def held():
        return [SHIFT, CTRL, *[Qt.KeyboardModifier.NoModifier] * 3][random.integers(5)]

    gestures = [
        *[lambda: user.press(random.choice(keys))] * 3,
        *[lambda: user.drag(somewhere(), somewhere(), keys=held())] * 2,
        *[lambda: user.click(somewhere(), held())] * 2,
        lambda: user.double_click(somewhere()),
        lambda: user.choose(user.viewer.toolbar.purpose, random.choice([*PURPOSES])),
        lambda: (user.session.undo(), user.view("own")),
    ]
    for _ in range(80):
        if user.board.pictures:
            random.choice(gestures)()
        else:
            gestures[-1]()
        assert user.editor.figures.keys() == user.sight.figures.keys()
        for name, figure in user.editor.figures.items():
            assert_allclose(figure.points, user.sight.figures[name].points)
    assert user.graph.checked() and not any("Cannot show" in text for text in user.said)


def test_the_frames_of_a_drag_are_freed_without_a_collection(hand, disc_file):
    user = hand(figure_one(n.LoadImage(disc_file)))
    frames, point = [], user.points[0]
    user.send("Press", point)
    for reach in 3, 4, 5:
        last = user.sight
        user.send("Move", point + reach)
        user.wait(lambda last=last: user.sight is not last)
        frames.append(weakref.ref(user.sight.pictures[1].image))
    assert [frame() is None for frame in frames] == [True, False, False]
