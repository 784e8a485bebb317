import hashlib
import itertools
import json
import os
import subprocess
import sys
import tempfile

import numpy as np
import PIL.Image
import pytest
import shapely
import tifffile

import bie
from bie import nodes as n
from bie.cli import main


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def results(folder):
    table = np.genfromtxt(folder / "outlines.csv", delimiter=",", names=True)
    return json.loads((folder / "summary.json").read_text()), table


def test_segment_writes_a_folder_that_runs_again_to_the_same_answer(disc_file, tmp_path):
    settings = ["--set", "data.file=disc.tif", "--set", "data.pixel_size=0.5"]
    assert main(["run", "segment", *settings, "--out", "first"]) == 0
    summary, table = results(tmp_path / "first")
    assert summary["fit"]["converged"]
    assert summary["fit"]["reduced_chi2"] == pytest.approx(1, abs=0.1)
    assert summary["quantities"]["area"]["value"] == pytest.approx(np.pi * 7.5**2, rel=0.005)
    assert (
        summary["inputs"]["data.file"]["sha256"]
        == hashlib.sha256(disc_file.read_bytes()).hexdigest()
    )
    np.testing.assert_allclose(np.hypot(table["x"] - 5, table["y"] + 3), 7.5, atol=0.05)
    np.testing.assert_allclose(np.hypot(table["column"] - 49.5, table["row"] - 37.5), 15, atol=0.1)
    assert shapely.LinearRing(np.column_stack([table["x"], table["y"]])).is_ccw
    with PIL.Image.open(tmp_path / "first" / "overview.png") as overview:
        assert overview.width > 600

    assert main(["run", "first/fitted.bie", "--out", "second"]) == 0
    again, same_table = results(tmp_path / "second")
    assert again["quantities"] == summary["quantities"] and (same_table == table).all()


def test_a_start_file_picks_the_place(disc_file, tmp_path):
    (tmp_path / "start.csv").write_text("x,y\n0,0\n0,-20\n20,-20\n20,0\n")
    assert (
        main(["run", "segment", "--set", "data.file=disc.tif", "--set", "start.file=start.csv"])
        == 0
    )
    summary, _ = results(tmp_path / "segment-results")
    assert summary["quantities"]["area"]["value"] == pytest.approx(np.pi * 15**2, rel=0.005)


def test_stray_nodes_are_named_and_kept_but_stop_nothing(tmp_path, capsys):
    bie.save("stray.bie", bie.load("segment"))
    content = json.loads((tmp_path / "stray.bie").read_text("utf-8"))
    content["nodes"]["spare"] = {"type": "imaging.blur"}
    content["nodes"]["alien"] = {"type": "other.thing", "inputs": {"x": ["area"]}}
    (tmp_path / "stray.bie").write_text(json.dumps(content), "utf-8")
    assert main(["run", "stray.bie", "--out", "out"]) == 0
    errors = capsys.readouterr().err
    assert "spare: Wire 'image'" in errors and "'other.thing' is not installed" in errors
    assert "area" in results(tmp_path / "out")[0]["quantities"]
    assert {"spare", "alien"} <= set(bie.load("out/fitted.bie").nodes)


def test_an_unfinished_fit_exits_1_and_still_writes(tmp_path):
    assert main(["run", "segment", "--set", "optimizer.max_steps=2", "--out", "out"]) == 1
    fit = results(tmp_path / "out")[0]["fit"]
    assert not fit["converged"] and "max_steps" in fit["stop_reason"]


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["segmnet"], "Did you mean 'segment'"),
        (["none.bie"], "none.bie: No such file"),
        (["segment", "--set", "data.file=none.tif"], "none.tif: No such file"),
        (["segment", "--set", "data.file="], "data.file was given no value"),
        (["segment", "--set", "data.fiel=x"], "Did you mean 'data.file'"),
        (["segment", "--set", "data.pixel_size=0"], "data.pixel_size: It must be above 0"),
        (["segment", "--set", "data.file"], "NODE.SETTING=VALUE"),
        (["segment", "--set", "data.file=flat.tif"], "Nothing in the image stands out"),
        (["segment", "--set", "data.file=noise.tif"], "Nothing in the image stands out"),
        (["segment", "--set", "data.file=nan.tif"], "no finite values"),
        (["segment", "--set", "data.file=vast.tif"], "beyond 1e100"),
    ],
)
def test_bad_input_exits_2_with_one_message(command, arguments, reason, capsys, random, tmp_path):
    images = {"flat": 0.0, "nan": np.nan, "vast": 1e308, "noise": random.normal(size=(90, 90))}
    for name, pixels in images.items():
        tifffile.imwrite(f"{name}.tif", np.ones((90, 90)) * pixels)
    assert main([command, *arguments]) == 2
    (message,) = [line for line in capsys.readouterr().err.splitlines() if "Compiling" not in line]
    assert reason in message and not list(tmp_path.glob("*-results"))


def test_results_overwrite_neither_an_input_nor_earlier_results(tmp_path, capsys):
    assert main(["run", "segment"]) == main(["run", "segment"]) == 0
    assert (tmp_path / "segment-results-2" / "fitted.bie").exists()
    assert main(["run", "segment-results/fitted.bie", "--out", "segment-results"]) == 2
    assert "would overwrite the input" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["nodes"], "imaging.rasterize"),
        (["nodes", "imaging.blur"], "standard deviation"),
        (["examples"], "segment"),
        (["check", "segment"], "match finite differences"),
    ],
)
def test_listings(arguments, expected, capsys):
    assert main(arguments) == 0
    assert expected in capsys.readouterr().out


def python(*arguments):
    bare = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, env=bare)


def test_run_imports_no_qt_and_version_no_numpy():
    ran = python("-X", "importtime", "-m", "bie", "run", "segment")
    assert ran.returncode == 0 and "numba" in ran.stderr and "PySide6" not in ran.stderr
    version = python("-X", "importtime", "-m", "bie", "--version")
    assert version.stdout.split() == ["bie", bie.__version__] and "numpy" not in version.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_with_no_display_the_window_points_to_run():
    opened = python("-m", "bie")
    assert opened.returncode == 2 and "no display" in opened.stderr and "bie run" in opened.stderr


def test_a_folder_that_cannot_be_written_is_refused_before_the_fit(tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(bie.BieError, match="taken is a file, not a folder"):
        bie.run("segment", out="taken/out", watch=lambda *_: pytest.fail("It ran."))


def test_a_full_disk_keeps_the_earlier_results_and_the_fit(tmp_path, monkeypatch, capsys):
    assert main(["run", "segment", "--out", "out", "--export", "roiset,dxf"]) == 0
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert {"RoiSet.zip", "outlines.dxf", "report.html"} < {path.name for path in before}
    calls = itertools.count()

    def sync(_):
        if next(calls) == 2:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert main(["run", "segment", "--out", "out", "--set", "simulate.seed=5"]) == 2
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before
    (rescued,) = tmp_path.glob("bie-*/fitted.bie")
    assert f"No space left on device. The fit is saved as {rescued}." in capsys.readouterr().err
    assert bie.load(rescued)["outline"].fitted


def test_mismatched_grids_are_named():
    cost = n.GaussianLikelihood(n.PixelGrid(8, 6), n.LoadImage(array=np.eye(8)))
    with pytest.raises(
        bie.BieError, match=r"likelihood: .*different grids: 8 × . px, and 8 × . px"
    ):
        bie.evaluate(cost)
