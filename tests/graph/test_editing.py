import zipfile
from dataclasses import replace

import numpy as np
import pytest
from helpers import disc, figure_one, text

import bie
from bie import nodes as n
from bie.core.model import Ref
from bie.graph import attachments, editing, layout
from bie.graph.document import Label, Wire
from bie.graph.scheduler import Scheduler

SIGMA = Ref("blur", "sigma")


@pytest.fixture
def graph():
    return bie.build(figure_one(disc(15, noise=0.05)))


def overlaps(graph):
    boxes = [layout.extent(graph, [name]) for name in graph.nodes]
    touching = (
        a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for a in boxes for b in boxes
    )
    return sum(touching) - len(boxes)


def test_a_bypassed_node_computes_as_if_it_were_not_there(graph):
    without = graph.connect(Wire("levels", "likelihood", "prediction")).remove("blur", "prior")
    bypassed = graph.vary("optimizer", SIGMA)
    for name in ("blur", "prior"):
        bypassed = bypassed.changed(name, bypassed=True)
    assert Scheduler(bypassed).key("optimizer") == Scheduler(without).key("optimizer")
    assert Scheduler(graph).key("sum") != Scheduler(without).key("sum")


def test_a_fit_saves_its_bypassed_nodes_and_labels(graph, tmp_path):
    labels = (Label("note", 'σ "<b>"\n[\n 1\n]', -5.0, 3.0, 90.0, 40.0),)
    graph = replace(graph.changed("blur", bypassed=True), labels=labels)
    bie.save(tmp_path / "g.bie", bie.run(graph))
    saved = bie.load(tmp_path / "g.bie")
    assert saved["blur"].bypassed and set(saved.wires()) == set(graph.wires())
    assert saved.labels == labels and Scheduler(saved).fitted("spline") == {"points"}


def test_a_guide_is_not_handed_on_as_a_model(graph):
    with pytest.raises(bie.BieError, match="levels: Wire 'coverage'"):
        Scheduler(graph.changed("rasterize", bypassed=True)).value("levels")


def test_pasting_numbers_the_names_and_keeps_the_wires_among_them(graph):
    part = editing.fragment(graph, ["spline", "prior", "sum", "optimizer"])
    twice, _ = editing.pasted(editing.pasted(graph, part, (0, 900))[0], part, (50, 2000))
    assert twice["optimizer_3"].vary == (Ref("spline_3", "points"),)
    assert twice["sum_3"].inputs == {"terms": ("prior_3",)} and not twice["spline_3"].inputs
    assert layout.extent(twice, ["spline_3", "prior_3", "sum_3", "optimizer_3"])[:2] == (50, 2000)


def test_inserting_makes_room(graph):
    added = graph.add("gain", n.Rescale, graph["levels"].position)
    inserted = editing.inserted(added, "gain", Wire("levels", "blur", "image"))
    assert inserted["blur"].inputs["image"] == ("gain",) and not overlaps(inserted)
    with pytest.raises(bie.BieError, match="does not fit"):
        editing.inserted(added, "gain", Wire("spline", "polygon", "curves"))


def test_a_number_moved_to_a_parameter_keeps_its_value_and_its_freedom(graph):
    graph = graph.set(SIGMA, 2).vary("optimizer", SIGMA)
    moved, name = editing.through_parameter(graph, SIGMA, n.Parameter, 2.0)
    assert moved.varied == {Ref("spline", "points"), Ref(name, "value")} and not overlaps(moved)
    assert float(Scheduler(moved).value("sum")) == float(Scheduler(graph).value("sum"))


def test_arranging_keeps_a_frame_around_its_nodes(graph):
    far = editing.moved(graph, 0, 2000, ["sum", "optimizer"])
    far = replace(far, labels=(layout.frame_around(far, ["sum", "optimizer"], "Fit"),))
    tidy = layout.arranged(far)
    assert layout.framed(tidy, tidy.labels[0]) == ["sum", "optimizer"] and tidy.labels[0].y < 500


@pytest.fixture
def two_files(tmp_path):
    paths = tmp_path / "old" / "a" / "shot.npy", tmp_path / "old" / "b" / "shot.npy"
    for level, path in enumerate(paths):
        path.parent.mkdir(parents=True)
        np.save(path, np.full((4, 4), 1.0 + level))
    return bie.build(n.Add([n.LoadImage(path) for path in paths]))


def test_a_pack_holds_all_that_the_graph_needs(two_files, tmp_path):
    attachments.pack(two_files, tmp_path / "job.zip")
    (tmp_path / "old").rename(tmp_path / "gone")
    with zipfile.ZipFile(tmp_path / "job.zip") as archive:
        archive.extractall(tmp_path / "colleague")
    opened = bie.load(tmp_path / "colleague" / "job" / "job.bie")
    assert (Scheduler(opened).value("add").data == 3).all()
    with pytest.raises(bie.BieError, match=r"shot\.npy is missing"):
        attachments.pack(two_files, tmp_path / "job.zip")


def test_relinking_one_file_finds_those_that_moved_with_it(two_files, tmp_path):
    (tmp_path / "old").rename(tmp_path / "new")
    lost = attachments.missing(two_files)
    found = attachments.relinked(two_files, lost[0], tmp_path / "new" / "a" / "shot.npy")
    assert len(lost) == 2 and text(found) == text(two_files).replace("/old/", "/new/")
    assert (Scheduler(found).value("add").data == 3).all()
