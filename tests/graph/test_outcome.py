import dataclasses
import zlib
from collections.abc import Mapping

import msgspec
import numpy as np
import pytest
from helpers import disc

import bie
from bie import nodes as n
from bie.core.image import Grid, Image
from bie.core.model import FULL_SCALE, Fit, Ref, Step
from bie.graph import history
from bie.graph.outcome import Outcome
from bie.graph.scheduler import NotReady, Scheduler
from bie.results import findings


@pytest.fixture(scope="module")
def solved():
    data = n.LoadImage(array=disc(6, noise=0.05, shape=(24, 24)))
    circle = n.Circle(x=0.5, y=0, radius=5)
    seen = n.Rasterize(n.ToPolygon(circle), data)
    area = n.Area(circle)
    fit = n.Optimizer(n.GaussianLikelihood(seen, data) + n.CurvaturePrior(circle, 1), vary=[circle])
    sampled = n.MCMC(fit, area, chains=2, draws=10, warm_up=10, depth=2)
    return bie.run(
        [n.Laplace(fit, area), sampled, n.Probe(fit, area), n.RefitCheck(fit, area, count=2)]
    )


def assert_same(a, b):
    if dataclasses.is_dataclass(a):
        assert type(a) is type(b)
        for field in dataclasses.fields(a):
            assert_same(getattr(a, field.name), getattr(b, field.name))
    elif isinstance(a, Mapping):
        assert_same(list(a.items()), list(b.items()))
    elif isinstance(a, tuple | list):
        assert type(a) is type(b)
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(a, b)
        assert getattr(a, "sd", None) == getattr(b, "sd", None)


def test_every_result_comes_back_exactly(solved, tmp_path):
    bie.save(tmp_path / "g.bie", solved)
    scheduler = Scheduler(bie.load(tmp_path / "g.bie"))
    assert len(solved.fits) == 5
    for name, fit in solved.fits.items():
        assert_same(fit, scheduler.value(name))


def test_an_inversion_is_stored():
    graph = bie.run("abel").graph
    for name in graph.solvers():
        assert Outcome("", graph[name].outcome.packed).fit.converged


def test_a_result_outlives_renaming_but_not_a_change(solved):
    graph = solved.graph.rename("circle", "rim").rename("area", "size")
    assert Ref("rim", "radius") in Scheduler(graph).value("optimizer").history[0].values
    assert findings.with_error(Scheduler(graph), "size").sd == solved.quantities["area"].sd
    with pytest.raises(NotReady):
        Scheduler(graph.set(Ref("likelihood", "sigma"), 1)).value("optimizer")


def test_a_long_history_is_thinned_and_keeps_its_end():
    image = Image(np.zeros((128, 128)), Grid((128, 128)))
    steps = tuple(Step({Ref("a", "b"): image}, FULL_SCALE, 0.0, None, k) for k in range(100))
    read = Outcome("", Outcome("", Fit(steps[-1], True, "", steps)).packed).fit
    assert 4 < len(read.history) < 12 and read.history[-1].evaluations == 99


@pytest.mark.parametrize(
    "content",
    [
        ["record", "Popen", {"args": "true"}],
        ["record", "os.system", {}],
        ["record", "Fit", {"__class__": 1}],
        ["record", "Fit", {"last": 1, "converged": True, "stop_reason": 2}],
        ["array", "O", [1], b"\0" * 8],
        ["array", "<f8", [10**12], b""],
        ["map", [["list"], 1]],
        7,
    ],
)
def test_only_known_records_are_built(content):
    assert Outcome("", zlib.compress(msgspec.msgpack.encode(content))).fit is None


def test_a_damaged_result_costs_only_a_run(solved):
    kept = solved.graph["optimizer"].outcome
    graph = solved.graph.changed("optimizer", outcome=Outcome(kept.key, kept.packed[:-40]))
    with pytest.raises(NotReady):
        Scheduler(graph).value("optimizer")
    assert Scheduler(graph).fitted("circle")


def test_undo_is_bounded_and_forgets_only_old_results(solved, monkeypatch):
    monkeypatch.setattr(history, "DEPTH", 30)
    past, fit = history.History(solved.graph), solved.fit
    for count in range(40):
        past.commit("Fit", past.graph.changed("optimizer", outcome=Outcome(str(count), fit)))
    kept = []
    while past.undo_label:
        kept.append(past.graph["optimizer"].outcome is not None)
        assert past.graph["circle"].fitted
        past.undo()
    assert kept == [True] * 20 + [False] * 10
