import json
import os
import shutil

import numpy as np
import pytest
from helpers import figure_one, text

import bie
from bie import nodes as n
from bie.core.model import Ref
from bie.graph.scheduler import Scheduler


@pytest.fixture
def saved(disc_file):
    bie.save(path := disc_file.with_name("graph.bie"), figure_one(n.LoadImage(disc_file)))
    return path


def edited(path, change):
    content = json.loads(path.read_text("utf-8"))
    change(content)
    path.write_text(json.dumps(content), "utf-8")
    return path


def test_floats_and_names_are_exact(tmp_path, random):
    points = random.normal(size=(50, 2)) * 10.0 ** random.integers(-300, 300, (50, 2))
    pixels = np.array([[np.nan, -0.0], [1 / 3, np.inf]])
    name = 'Φ <b>"[\\1, 2]"'
    bie.save(tmp_path / "g.bie", n.Spline(points=points, name=name), n.LoadImage(array=pixels))
    graph = bie.load(tmp_path / "g.bie")
    assert (graph[name].settings["points"].data == points).all()
    assert graph["image"].settings["array"].data.tobytes() == pixels.tobytes()


def test_a_moved_folder_keeps_its_data_and_its_fit(saved, tmp_path_factory):
    bie.save(saved, bie.run(saved))
    moved = shutil.move(saved.parent, tmp_path_factory.mktemp("elsewhere") / "moved")
    assert Scheduler(bie.load(moved / saved.name)).fitted("spline") == {"points"}


def test_a_failed_save_leaves_the_old_file_and_no_litter(saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    old, files = saved.read_bytes(), set(saved.parent.iterdir())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(bie.BieError, match=r"graph\.bie: No space left"):
        bie.save(saved, n.Parameter())
    assert (saved.read_bytes(), set(saved.parent.iterdir())) == (old, files)


def test_unknown_nodes_survive_with_settings_wires_and_paths(saved):
    def alienate(content):
        for name in ("image", "spline", "blur", "optimizer"):
            content["nodes"][name]["type"] = f"other.{name}"
        content["nodes"]["blur"]["settings"] = {"evaluate": [1, {"x": None}], "id": 0.1}

    graph = bie.load(edited(saved, alienate))
    (saved.parent / "sub").mkdir()
    bie.save(copy := saved.parent / "sub" / "copy.bie", graph)
    expected = json.loads(saved.read_text("utf-8"))
    expected["nodes"]["image"]["settings"]["file"]["path"] = "../disc.tif"
    assert json.loads(copy.read_text("utf-8")) == expected
    with pytest.raises(bie.BieError, match=r"'other\.image' is not installed"):
        Scheduler(graph).value("sum")


def test_opening_runs_no_code(saved):
    marker = saved.with_name("ran")
    saved.with_name("trap.py").write_text(f"open({str(marker)!r}, 'w')")
    code = f"__import__('pathlib').Path({str(marker)!r}).touch()"
    bie.load(edited(saved, lambda c: c["nodes"]["sum"].update(type="trap.Node")))
    with pytest.raises(bie.BieError, match="Expected a number"):
        bie.load(edited(saved, lambda c: c["nodes"]["blur"].update(settings={"sigma": code})))
    assert not marker.exists()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda c: c.update(version=3), "newer BIE"),
        (lambda c: c.pop("format"), "not a BIE graph"),
        (lambda c: c["nodes"].pop("blur"), "no node 'blur'"),
        (lambda c: c["nodes"]["levels"]["inputs"].update(coverage=["blur"]), "loop"),
        (lambda c: c["nodes"]["blur"].update(position="left"), "position"),
        (lambda c: c["nodes"]["blur"].update(vary=["spline.points"]), "not a solver"),
    ],
)
def test_a_wrong_file_is_refused_with_its_reason(saved, change, reason):
    with pytest.raises(bie.BieError, match=rf"graph\.bie: .*{reason}"):
        bie.load(edited(saved, change))


def test_files_as_editors_save_them(saved):
    expected, content = text(bie.load(saved)), saved.read_text("utf-8")
    for encoding in ("utf-8-sig", "utf-16"):
        saved.write_text(content, encoding, newline="\r\n")
        assert text(bie.load(saved)) == expected


def test_mangled_files_open_or_give_a_clear_error(saved, random):
    graph = bie.load(saved).set(Ref("spline", "points"), [(0, 0), (9, 0), (0, 9)])
    bie.save(saved, graph.set(Ref("image", "array"), np.eye(2)))
    original, refused = saved.read_text("utf-8"), 0
    junk = [None, -1, 1e308, 10**30, "", "a.b", [], [[]], {}, [{}], {"path": "\0"}, True]
    for _ in range(400):
        content = parent = json.loads(original)
        while True:
            key = list(parent)[random.integers(len(parent))] if isinstance(parent, dict) else 0
            if not isinstance(parent[key], dict | list) or random.random() < 0.15:
                break
            parent = parent[key]
        parent[key] = junk[random.integers(len(junk))]
        saved.write_text(json.dumps(content), "utf-8")
        try:
            bie.load(saved)
        except bie.BieError:
            refused += 1
    assert refused > 200
