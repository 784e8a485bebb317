import json
import threading

import numpy as np
import pytest
from helpers import figure_one, text
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

import bie
from bie import nodes as n
from bie.core.model import Ref
from bie.graph.document import Wire

Button = QMessageBox.StandardButton


@pytest.fixture
def user(start, disc_file):
    bie.save(path := disc_file.with_name("graph.bie"), figure_one(n.LoadImage(disc_file)))
    return start(path)


def radii(user):
    (loop,) = user.session.report.sight.panels[0].loops
    return np.hypot(*(loop - (10, -6)).T)


def test_the_main_job_from_an_empty_canvas(start, disc_file, tmp_path):
    user = start()
    top = ["data.start", "geometry.spline", "transform.polygon", "imaging.rasterize"]
    top += ["density.levels", "imaging.blur", "likelihood.gaussian"]
    bottom = ["data.image", "prior.curvature", "solver.sum", "solver.optimizer"]
    for y, row in (30, top), (260, bottom):
        for column, type_id in enumerate(row):
            user.add(type_id, 100 + 175 * column, y)
    user.select("image")
    user.type("file", disc_file)
    assert user.session.report.sight.panels[0].image.grid.shape == (64, 80)

    user.wire("spline.out", "rasterize.polygons")
    assert "takes polygons, but 'spline' gives curves" in user.message
    assert "Put Bezier to Polygon" in user.message
    assert not list(user.graph.wires()) and not user.canvas.all_pipes()
    wires = """image:start.image start:spline.start spline:polygon.curves polygon:rasterize.polygons
        image:rasterize.like rasterize:levels.coverage image:levels.start levels:blur.image
        blur:likelihood.prediction image:likelihood.data spline:prior.curves likelihood:sum.terms
        prior:sum.terms sum:optimizer.cost"""
    for source, target in (wire.split(":") for wire in wires.split()):
        user.wire(f"{source}.out", target)
    user.wire("optimizer.vary", "spline.points")
    assert set(user.graph.wires()) == set(bie.build(figure_one(np.eye(4))).wires())
    assert len(user.canvas.all_pipes()) == 15

    user.select("spline")
    before, undragged = user.session.report, user.graph
    point = before.sight.figures["spline"].points[0]
    target = point + 0.5 * (point - (10, -6))

    def prediction_follows():
        old = before.sight.panels[1].image.data
        user.wait(lambda: np.abs(user.session.report.sight.panels[1].image.data - old).max() > 50)
        assert user.graph is undragged

    board = user.window.viewer.board.viewport()
    user.drag(board, user.handle(point), user.handle(target), prediction_follows)
    dragged = user.graph
    np.testing.assert_allclose(dragged["spline"].settings["points"].data[0], target, atol=0.5)
    assert radii(user).max() > 18

    live = []
    user.session.reported.connect(lambda: live.append(user.session.running))
    user.press("F5")
    assert any(live) and "Converged" in user.message
    np.testing.assert_allclose(radii(user), 15, atol=0.1)
    user.press("Ctrl+Z")
    assert user.graph is dragged and radii(user).max() > 18
    user.press("Ctrl+Shift+Z")
    fitted = radii(user)

    user.press("Ctrl+S", tmp_path / "mine")
    user.press("Ctrl+Q")
    assert not user.window.isVisible()
    reopened = start(tmp_path / "mine.bie")
    assert text(reopened.graph) == text(user.graph) and len(reopened.canvas.all_pipes()) == 15
    reopened.press("F5")
    assert (radii(reopened) == fitted).all() and not reopened.session.unsaved


def test_every_gesture_is_one_undo_step(user):
    viewport, states = user.canvas.viewport(), [text(user.graph)]
    away = QPoint(5, -60)
    gestures = [
        lambda: user.drag(viewport, user.place("prior"), user.place("prior") + QPoint(-20, 15)),
        lambda: user.wire("levels.out", "likelihood.prediction"),
        lambda: user.drag(viewport, user.place("blur.image"), user.place("blur.image") + away),
        lambda: user.wire("rasterize.out", "blur"),
        lambda: user.wire("optimizer.vary", "levels"),
        lambda: (user.select("blur"), user.type("sigma", 2.5)),
        lambda: user.type("name", "<b>haze"),
        lambda: (user.select("prior"), user.press("Del")),
    ]
    for gesture in gestures:
        gesture()
        assert text(user.graph) != states[-1]
        states.append(text(user.graph))
    assert Wire("rasterize", "<b>haze", "image") in user.graph.wires()
    assert Ref("levels", "outside") in user.graph.varied
    assert "&lt;b&gt;haze" in user.canvas.boxes["<b>haze"].toolTip()
    for state in states[-2::-1]:
        user.press("Ctrl+Z")
        assert text(user.graph) == state
        assert len(user.canvas.all_pipes()) == len([*user.graph.wires(), *user.graph.varied])
        assert all(
            box.xy_pos == list(user.graph[k].position) for k, box in user.canvas.boxes.items()
        )
    assert not user.window.undo.isEnabled()


def test_refusals_change_nothing(user):
    graph, pipes = user.graph, len(user.canvas.all_pipes())
    for start, end, reason in [
        ("levels.coverage", "blur.out", "loop"),
        ("blur.out", "levels.out", "from an output"),
        ("optimizer.vary", "blur.image", "is an input"),
    ]:
        user.wire(start, end)
        assert reason in user.message
    user.select("blur")
    user.type("sigma", "-3")
    assert "at least 0" in user.message
    assert user.graph is graph and len(user.canvas.all_pipes()) == pipes


def test_every_node_can_be_viewed_and_nothing_computes_on_the_gui_thread(user, monkeypatch):
    threads, blur = set(), n.Blur.evaluate

    def spy(**arguments):
        threads.add(threading.current_thread())
        return blur(**arguments)

    monkeypatch.setattr(n.Blur, "evaluate", spy)
    user.press("F5")
    for name in user.graph.nodes:
        user.select(name)
        assert user.session.report.viewed == name and user.session.report.sight.panels
    assert threads and threading.main_thread() not in threads


def test_stop_keeps_the_state_reached_and_edits_made_meanwhile(user, monkeypatch):
    reached, release, solve = threading.Event(), threading.Event(), n.Optimizer.solve

    def held(model, **settings):
        steps = solve(model, **settings)
        yield next(steps)
        reached.set()
        release.wait(60)
        return (yield from steps)

    monkeypatch.setattr(n.Optimizer, "solve", held)
    user.press("F5", settle=False)
    user.wait(reached.is_set)
    user.session.set(Ref("blur", "sigma"), 3)
    user.session.rename("spline", "rim")
    user.window.inspector.name.selectAll()
    user.session.reported.emit()
    assert user.window.inspector.name.selectedText() == "rim"
    user.press("Ctrl+.", settle=False)
    release.set()
    user.settle()
    assert "Stopped" in user.message and "points" in user.graph["rim"].fitted
    assert user.session.report.states["blur"].settings["sigma"] == 3


def test_a_failed_open_leaves_the_open_graph(user, tmp_path):
    graph = user.graph
    (bad := tmp_path / "bad.bie").write_text('{"format": "bie", "ver')
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().accept())
    user.window.open(bad)
    assert (
        user.graph is graph and user.session.path.name == "graph.bie" and "bad.bie" in user.message
    )


def test_quitting_asks_first_and_saves_a_half_typed_setting(user):
    user.select("blur")
    user.type("sigma", 1.5, enter=False)
    user.press("Ctrl+Q", Button.Cancel)
    assert user.window.isVisible()
    user.press("Ctrl+Q", Button.Save)
    assert bie.load(user.session.path)["blur"].settings == {"sigma": 1.5}


def test_placeholders_show_with_their_wires(user, start):
    content = json.loads(user.session.path.read_text("utf-8"))
    for name in ("spline", "optimizer"):
        content["nodes"][name]["type"] = f"other.{name}"
    user.session.path.write_text(json.dumps(content), "utf-8")
    other = start(user.session.path)
    other.select("spline")
    assert len(other.canvas.all_pipes()) == 15
    assert "not installed" in other.window.inspector.state.text()


def test_an_image_opens_in_the_template_and_is_never_saved_over(start, disc_file):
    user = start(disc_file)
    assert user.graph["data"].settings["file"] == disc_file.resolve() and user.session.path is None
    assert start("segment").session.path is None
    assert user.window.message.textFormat() == Qt.TextFormat.PlainText


def test_nodes_added_by_search_do_not_overlap(start):
    user = start()
    for word in ["levels", "spline", "gaussian lik", "sum"] * 3:
        QTest.keyClicks(user.window.nodes.search, word)
        QTest.keyClick(user.window.nodes.search, Qt.Key.Key_Return)
    user.settle()
    boxes = [box.sceneBoundingRect() for box in user.canvas.boxes.values()]
    assert len(boxes) == 12 and sum(a.intersects(b) for a in boxes for b in boxes) == 12
