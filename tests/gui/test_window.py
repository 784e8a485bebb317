import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from helpers import disc, figure_one, text
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

import bie
from bie import catalog
from bie import nodes as n
from bie.core.model import Ref
from bie.graph.document import Wire
from bie.gui import examples, sight, worker
from bie.gui.cards import Card
from bie.gui.shortcuts import Shortcuts

Button = QMessageBox.StandardButton


def radii(user):
    (loop,) = user.session.report.sight.panels[0].loops
    return np.hypot(*(loop - (10, -6)).T)


def test_the_main_job_from_an_empty_canvas(start, disc_file, tmp_path):
    user = start("")
    top = ["data.start", "geometry.spline", "transform.polygon", "imaging.rasterize"]
    top += ["density.levels", "imaging.blur", "likelihood.gaussian"]
    bottom = ["data.image", "prior.curvature", "solver.sum", "solver.optimizer"]
    for y, row in (30, top), (260, bottom):
        for column, type_id in enumerate(row):
            user.add(type_id, QPoint(100 + 170 * column, y))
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

    board = user.workspace.docks["View"].widget().board
    user.drag(*map(board.place_of, (point, target)), prediction_follows, widget=board.viewport())
    dragged = user.graph
    np.testing.assert_allclose(dragged["spline"].settings["points"].data[0], target, atol=0.5)
    assert radii(user).max() > 18

    live = []
    user.session.worker.reported.connect(lambda _: live.append(user.session.running))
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
    assert reopened.canvas.boxes["optimizer"].state.mood == "done" and not reopened.session.unsaved
    reopened.press("Ctrl+F5")
    assert (radii(reopened) == fitted).all()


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
        release.wait(20)
        return (yield from steps)

    monkeypatch.setattr(n.Optimizer, "solve", held)
    user.select("spline")
    user.press("F5", settle=False)
    user.wait(reached.is_set)
    user.session.set(Ref("blur", "sigma"), 3)
    user.session.rename("spline", "rim")
    user.inspector.name.selectAll()
    user.session.reported.emit()
    assert user.inspector.name.selectedText() == "rim"
    user.press("Ctrl+.", settle=False)
    release.set()
    user.settle()
    assert "edited while" in user.message and "points" in user.graph["rim"].fitted
    assert Ref("rim", "points") in user.graph["optimizer"].outcome.fit.last.values
    assert user.session.report.states["blur"].settings["sigma"] == 3


def test_results_that_are_up_to_date_stand_until_the_user_runs_again(start, disc_file, monkeypatch):
    ran = []
    for kind in n.Optimizer, n.Laplace:

        def spy(model, kind=kind, solve=kind.solve, **settings):
            ran.append(kind)
            return solve(model, **settings)

        monkeypatch.setattr(kind, "solve", spy)
    bie.save(
        path := disc_file.with_name("fitted.bie"), bie.run("segment", {"data.file": disc_file})
    )
    user = start(path)

    def runs(keys="F5"):
        ran.clear()
        user.press(keys)
        return ran

    assert runs() == [] and "results stand" in user.message and not user.session.unsaved
    assert runs("Ctrl+F5") == [n.Optimizer, n.Laplace]
    (outline,) = user.graph["area"].inputs["curves"]
    user.session.add(n.Perimeter, (0, -200), lambda g, own: g.connect(Wire(outline, own, "curves")))
    assert runs() == [n.Laplace] and "not run again: optimizer" in user.message
    assert user.session.report.quantities[user.session.selected].sd > 0
    user.session.set(Ref("blur", "sigma"), 0.8)
    assert runs() == [n.Optimizer, n.Laplace]


def test_large_data_show_first_and_are_not_computed_again_to_view_a_node(
    start, disc_file, monkeypatch
):
    monkeypatch.setattr(sight, "_LARGE", 100)
    monkeypatch.setattr(worker, "_CACHE_BYTES", 1)
    user, shown = start(), []
    user.session.reported.connect(lambda: shown.append(user.session.report.sight.pictures))
    user.session.open(disc_file)
    user.settle()
    assert [picture.title for picture in shown[0]] == ["data"]
    prediction = shown[-1][1].image
    user.select("blur")
    assert user.session.report.sight.pictures[0].image is prediction


def card(widget, title):
    (found,) = (own for own in widget.findChildren(Card) if own.title == title)
    return found


def test_a_dropped_image_gets_an_outline_with_an_error_bar(start, disc_file):
    user = start()

    def calibrate(offer):
        assert "Support" not in [own.title for own in offer.cards]
        QTest.keyClicks(offer.pixel_size, "0,5")
        card(offer, "Segment").click()
        assert "decimals with a point" in offer.fault.text() and offer.isVisible()
        offer.pixel_size.setText("0.5")
        QTest.keyClicks(offer.unit, "mm")
        card(offer, "Segment").click()

    user.drop_file(disc_file, calibrate)
    area = user.session.report.quantities["area"]
    assert abs(area - np.pi * 7.5**2) < 4 * area.sd < 2 and user.message.startswith("area = 17")
    assert "truth" not in user.graph.nodes and user.session.path is None

    other = disc_file.with_name("other.npy")
    np.save(other, disc(9, noise=0.05))
    user.drop_file(other, lambda offer: card(offer, "This graph").click())
    assert user.session.report.quantities["area"] == pytest.approx(np.pi * 4.5**2, rel=0.02)
    user.drop_file(disc_file, on=user.place("data"))
    assert user.graph["data"].settings["file"] == disc_file
    user.drop_file(other, lambda offer: offer.load.click())
    assert user.graph["image"].settings == {"file": other}
    (junk := disc_file.with_name("notes.doc")).write_text("x")
    user.drop_file(junk, Button.Ok)
    assert "cannot open notes.doc" in user.message


def test_the_first_screen_has_a_picture_of_every_example(start):
    user = start()
    assert all(examples.picture(name) for name in catalog.examples())
    assert len(user.window.welcome.findChildren(Card)) == 2 + len(catalog.examples())
    user.click(card(user.window.welcome, "Deblur"))
    assert user.canvas.isVisible() and "blur" in user.graph.nodes and user.session.path is None
    user.press("Alt+Home")
    user.click(card(user.window.welcome, "Empty canvas"))
    assert user.canvas.isVisible() and not user.graph.nodes
    user.press("F1")
    sheet = user.window.findChild(Shortcuts).tree
    assert sheet.findItems("Bypass", Qt.MatchFlag.MatchRecursive)[0].text(1) == "Ctrl+B"


def test_step_takes_one_step_and_run_goes_on(user):
    graph = user.graph
    for count in (1, 2, 3):
        user.press("F10", settle=False)
        user.wait(lambda count=count: len(user.session.report.progress.steps) == count)
    assert user.message.startswith("Paused") and user.graph is graph
    user.wait(lambda: user.canvas.boxes["optimizer"].state.mood == "running")
    user.press("Ctrl+N", Button.Cancel, settle=False)
    user.press("Ctrl+.")
    assert user.message.startswith("Stopped") and "points" in user.graph["spline"].fitted
    user.press("F10", settle=False)
    user.press("F5")
    assert "Converged" in user.message and user.session.history.undo_label == "Fit"


def test_a_run_does_not_leak_into_the_next_graph(user):
    user.press("F10", settle=False)
    user.wait(lambda: user.session.report.progress.steps)
    user.press("Ctrl+N", Button.Discard)
    assert not user.graph.nodes and not user.session.unsaved and not user.message


def test_the_command_outlives_a_fault_in_painting_and_exits_cleanly(tmp_path):
    script = """
from PySide6.QtWidgets import QApplication
from pyqtgraph import AxisItem
from bie import cli

AxisItem.paint = lambda *_: 1 / 0

def until_shown(app):
    (window,) = (own for own in app.topLevelWidgets() if hasattr(own, "autosave"))
    window.session.said.connect(lambda text, is_wrong: is_wrong and (print(text), window.close()))
    return run()

run, QApplication.exec = QApplication.exec, until_shown
raise SystemExit(cli.main(["segment"]))
"""
    home = dict.fromkeys(["HOME", "XDG_DATA_HOME"], str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, env=os.environ | home, timeout=120
    )
    assert done.returncode == 0 and b"ZeroDivisionError" in done.stdout, done.stderr
