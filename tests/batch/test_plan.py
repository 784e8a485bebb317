import numpy as np
import pytest

import bie
from bie.batch import Batch
from bie.graph.document import Wire


def names(graph, each, out):
    return [row.folder.name for row in Batch(graph, each, out).rows]


def test_files_of_one_stem_get_folders_of_their_own(graph, tmp_path):
    files = ["a/x.tif", "b/X.tif", "x.png", "x-2.tif", "table.csv.gz", "...tif"]
    expected = ["x", "X-3", "x-4", "x-2", "table.csv-2", "file"]
    assert names(graph, {"data.file": files}, tmp_path) == expected


def test_patterns_frames_and_ranges(graph, tmp_path, shot):
    for name in "s10.npy", "s9.npy", "[x].npy":
        shot(name, 5)
    np.save(tmp_path / "stack.npy", np.ones((2, 8, 8)))
    each = {"data.frame": "all", "data.file": [f"{tmp_path}/s*.npy", f"{tmp_path}/[x].npy"]}
    expected = ["s9_frame-0", "s10_frame-0", "stack_frame-0", "stack_frame-1", "[x]_frame-0"]
    assert names(graph, each, tmp_path) == expected
    sizes = names(
        graph, {"data.file": "a", "data.pixel_size": ["0.1:0.3:0.1", "auto", 7]}, tmp_path
    )
    assert [name.partition("-")[2] for name in sizes] == ["0.1", "0.2", "0.3", "auto", "7"]


@pytest.mark.parametrize(
    ("each", "reason"),
    [
        ({}, "needs a setting"),
        ({"data.file": []}, "no values"),
        ({"data.file": [""]}, "empty value"),
        ({"data.fiel": ["a"]}, "Did you mean 'data.file'"),
        ({"data.pixel_size": ["1", "-1"]}, "above 0"),
        ({"data.pixel_size": ["1:1e9:1"]}, "over the limit"),
        ({"data.pixel_size": ["1:400:1"], "simulate.seed": ["1:400:1"]}, "160,000 runs is over"),
        ({"data.frame": ["all"]}, "set data.file"),
        ({"data.file": ["a.tif"], "simulate.seed": [1, 2]}, "would change nothing"),
    ],
)
def test_a_bad_plan_is_refused_before_anything_runs(each, reason, tmp_path):
    with pytest.raises(bie.BieError, match=reason):
        Batch(bie.load("segment"), each, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_so_is_a_fault_that_all_runs_share(graph, tmp_path):
    each = {"data.file": ["a.tif"]}
    with pytest.raises(bie.BieError, match=r"none\.csv: No such file"):
        Batch(graph.set(graph.ref("start.file"), "none.csv"), each, tmp_path)
    with pytest.raises(bie.BieError, match="Wire 'data'"):
        Batch(graph.disconnect(Wire("data", "likelihood", "data")), each, tmp_path)


@pytest.mark.parametrize("name", ["table.csv", "outlines/outlines.csv"])
def test_and_a_result_in_the_place_of_an_input(graph, tmp_path, name):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    path.write_text("1,2\n3,4\n")
    with pytest.raises(bie.BieError, match="would overwrite the input"):
        Batch(graph, {"data.file": [path]}, tmp_path)
