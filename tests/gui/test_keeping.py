import json
import shutil
import zipfile

import numpy as np
from helpers import text
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMessageBox

import bie
from bie import nodes as n

Button = QMessageBox.StandardButton


def test_a_failed_open_leaves_the_open_graph(user, tmp_path):
    graph = user.graph
    (bad := tmp_path / "bad.bie").write_text('{"format": "bie", "ver')
    user.press("Ctrl+O", bad, Button.Ok)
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


def test_an_image_opens_in_the_template_and_is_never_saved_over(start, disc_file):
    user = start(disc_file)
    assert user.graph["data"].settings["file"] == disc_file.resolve() and user.session.path is None
    assert start("segment").session.path is None
    assert user.window.menus.message.textFormat() == Qt.TextFormat.PlainText


def test_results_and_samples_are_there_on_reopening(user, start):
    user.add("measure.area", QPoint(80, user.viewport.height() - 90))
    user.wire("spline.out", "area")
    user.choose("Fit/Add an Analysis", "MCMC")
    for key, value in {"chains": 2, "draws": 10, "warm_up": 10, "depth": 2}.items():
        user.type(key, value)
    user.press("F5")
    user.press("Ctrl+S")
    assert user.message.startswith("Saved") and "±" in user.canvas.boxes["area"].state.text
    other = start(user.session.path)
    assert other.canvas.boxes["area"].state.text == user.canvas.boxes["area"].state.text
    drawn, read = (own.session.report.fits["mcmc"].estimates["area"].draws for own in (user, other))
    assert drawn is not read and drawn.shape == (2, 10) and (drawn == read).all()


def test_unsaved_work_is_recovered_after_a_kill(user, start):
    user.select("blur")
    user.type("sigma", 2.5)
    drafts = start.folder / "drafts"
    user.wait(lambda: [path for path in drafts.glob("*.bie") if "2.5" in path.read_text("utf-8")])
    assert not start().window.recovery.isVisible()  # its window is alive
    (draft,) = drafts.glob("*.bie")
    for suffix in (".bie", ".path"):  # what a killed window leaves
        shutil.copy(draft.with_suffix(suffix), drafts / f"killed{suffix}")
    other = start()
    assert "graph.bie" in other.window.recovery.label.text()
    other.click(other.window.recovery.buttons["Recover"])
    assert text(other.graph) == text(user.graph) and other.session.unsaved
    other.press("Ctrl+S")
    assert bie.load(user.session.path)["blur"].settings == {"sigma": 2.5}
    other.wait(lambda: not (drafts / "killed.bie").exists())


def test_a_running_fit_is_autosaved(user, start):
    user.press("F10", settle=False)
    drafts = start.folder / "drafts"
    user.wait(lambda: list(drafts.glob("*.bie")))
    assert (
        "points" in bie.load(next(drafts.glob("*.bie")))["spline"].fitted and user.session.running
    )


def test_a_moved_file_is_relinked_and_the_fit_stands(user, start, disc_file, tmp_path):
    user.press("F5")
    user.press("Ctrl+S")
    (tmp_path / "away").mkdir()
    moved = disc_file.rename(tmp_path / "away" / "renamed.tif")
    other = start(user.session.path)
    assert "disc.tif" in other.window.missing_file.label.text()
    other.answer(moved)
    other.click(other.window.missing_file.buttons["Locate…"])
    assert not other.window.missing_file.isVisible()
    assert other.canvas.boxes["optimizer"].state.mood == "done"


def test_save_as_packing_and_exporting(user, disc_file, tmp_path):
    user.press("F5")
    (folder := tmp_path / "sub").mkdir()
    user.press("Ctrl+Shift+S", folder / "copy")
    assert '"../disc.tif"' in (folder / "copy.bie").read_text("utf-8")
    user.press("Ctrl+E", folder / "rim")
    points = np.loadtxt(folder / "rim.csv", delimiter=",", skiprows=1)[:, 1:3]
    np.testing.assert_allclose(np.hypot(*(points - (10, -6)).T), 15, atol=0.1)
    user.choose("File/Export", "Report", folder / "page")
    user.choose("File/Export", "Results Folder", folder)
    assert "<html" in (folder / "page.html").read_text("utf-8")
    assert json.loads((folder / "summary.json").read_text("utf-8"))["fit"]["converged"]
    user.choose("File/Export", "Results Folder", folder, Button.Cancel)
    user.choose("Fit", "Many Files")
    assert user.window.files.batches[0].isVisible()
    user.window.files.batches[0].close()
    user.activate()
    user.choose("File", "Pack", folder / "job")
    with zipfile.ZipFile(folder / "job.zip") as archive:
        archive.extractall(folder)
    disc_file.unlink()
    user.press("Ctrl+O", folder / "job" / "job.bie")
    assert user.canvas.boxes["optimizer"].state.mood == "done"


def test_docks_theme_and_recent_files_are_remembered(user, start):
    user.press("Ctrl+S")
    user.choose("View/Theme", "Light")
    user.choose("View/Panes", "Nodes")
    user.press("Ctrl+Q")
    other = start()
    assert other.window.palette().base().color().name() == "#ffffff"
    recent = other.window.welcome.recent
    other.click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())
    assert other.session.path == user.session.path and not other.workspace.nodes.isVisible()
    other.choose("View/Panes", "Reset")
    assert other.workspace.nodes.isVisible()
    least = other.window.minimumSizeHint()
    assert least.width() <= 1366 and least.height() <= 700


def test_a_fault_in_a_node_or_in_the_window_leaves_it_alive(user, monkeypatch):
    monkeypatch.setattr(n.Blur, "evaluate", lambda **_: 1 / 0)
    user.select("blur")
    user.type("sigma", 2)
    assert "ZeroDivisionError" in user.inspector.state.text()
    monkeypatch.setattr("sys.excepthook", user.window.survive)
    monkeypatch.setattr("bie.graph.layout.arranged", lambda _: [][0])
    user.press("Ctrl+L")
    assert "IndexError" in user.message
    user.press("Ctrl+Z")
    assert user.canvas.boxes["blur"].state.mood == "done"
