import numpy as np
import pytest
from helpers import figure_one, text

import bie
from bie import nodes as n
from bie.core.model import Ref
from bie.graph.document import Wire
from bie.graph.history import History


@pytest.fixture
def graph():
    return bie.build(figure_one(np.eye(8)), n.Parameter())


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (
            lambda g: g.connect(Wire("spline", "blur", "image")),
            "takes an image, but 'spline' gives",
        ),
        (lambda g: g.connect(Wire("blur", "levels", "coverage")), "loop"),
        (lambda g: g.connect(Wire("blur", "blur", "image")), "loop"),
        (lambda g: g.connect(Wire("prior", "sum", "terms")), "already wired"),
        (lambda g: g.connect(Wire("parameter", "spline", "points")), "only the wire from"),
        (lambda g: g.vary("optimizer", Ref("spline", "count")), "not a continuous"),
        (lambda g: g.vary("optimizer", Ref("blur", "image")), "is an input"),
        (lambda g: g.set(Ref("blur", "sigma"), -1), "blur.sigma: It must be at least 0"),
        (lambda g: g.set(Ref("blur", "sigma"), "nan"), "Expected a number"),
        (lambda g: g.set(Ref("blur", "sigma"), "1,5"), "with a point"),
        (lambda g: g.set(Ref("blur", "sigm"), 1), "Did you mean 'blur.sigma'"),
        (lambda g: g.set(Ref("spline", "count"), 1e9), "at most"),
        (lambda g: g.set(Ref("spline", "points"), [(0, 0), (1, 1)]), "at least 3"),
        (lambda g: g.rename("blur", "levels"), "already a node"),
        (lambda g: g.rename("blur", "a.b"), "cannot name"),
    ],
)
def test_a_wrong_edit_is_refused_with_its_reason(graph, edit, reason):
    with pytest.raises(bie.BieError, match=reason):
        edit(graph)


def test_a_number_is_wired_or_varied_but_not_both(graph):
    wire, ref = Wire("parameter", "blur", "sigma"), Ref("blur", "sigma")
    with pytest.raises(bie.BieError, match="Vary that instead"):
        graph.connect(wire).vary("optimizer", ref)
    with pytest.raises(bie.BieError, match="varied by a solver"):
        graph.vary("optimizer", ref).connect(wire)


def test_renaming_and_removing_take_the_wires_along(graph):
    renamed = graph.rename("spline", "rim")
    assert renamed["optimizer"].vary == (Ref("rim", "points"),)
    assert renamed["prior"].inputs == {"curves": ("rim",)}
    assert text(renamed.rename("rim", "spline")) == text(graph)
    removed = graph.remove("spline", "prior").checked()
    assert not removed["optimizer"].vary and removed["sum"].inputs == {"terms": ("likelihood",)}


def test_history_forgets_what_was_undone_at_the_next_edit(graph):
    history = History(graph)
    history.commit("first", first := graph.remove("blur"))
    history.commit("nothing", first)
    history.undo()
    assert (history.graph, history.undo_label, history.redo_label) == (graph, None, "first")
    history.redo()
    assert history.graph is first
    history.undo()
    history.commit("second", graph.remove("sum"))
    assert (history.undo_label, history.redo_label) == ("second", None)
