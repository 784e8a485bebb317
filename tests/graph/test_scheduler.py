import numpy as np
import pytest
import tifffile
from helpers import disc, figure_one

import bie
from bie import nodes as n
from bie.core.model import Ref
from bie.graph.scheduler import Cache, Scheduler
from bie.graph.solving import solve


def recomputed(before, after, node="sum"):
    cache = Cache()
    old, new = Scheduler(before, cache), Scheduler(after, cache)
    values = {id(old.value(name)) for name in before.upstream([node])}
    return {name for name in after.upstream([node]) if id(new.value(name)) not in values}


def test_only_what_changed_is_recomputed(disc_file):
    graph = bie.build(figure_one(n.LoadImage(disc_file)))
    assert recomputed(graph, graph.set(Ref("blur", "sigma"), 2)) == {"blur", "likelihood", "sum"}
    assert recomputed(graph, graph.set(Ref("prior", "weight"), 2)) == {"prior", "sum"}
    assert not recomputed(graph, graph.rename("blur", "haze").changed("sum", position=(1, 2)))


def test_a_fit_keeps_what_it_did_not_change_though_the_cache_is_too_small(disc_file):
    before = Scheduler(bie.build(figure_one(n.LoadImage(disc_file))), Cache(1))
    data, cost = before.value("image"), before.value("sum")
    after = solve(before).scheduler
    assert after.value("image") is data
    assert after.value("sum").energy == Scheduler(after.graph).value("sum").energy < cost.energy


def test_a_file_counts_by_its_content(disc_file):
    graph, cache = bie.build(n.LoadImage(disc_file)), Cache()
    key = Scheduler(graph, cache).key("image")
    Scheduler(graph, cache).value("image")
    copy = disc_file.with_name("copy.tif")
    copy.write_bytes(disc_file.read_bytes())
    assert Scheduler(bie.build(n.LoadImage(copy))).key("image") == key
    tifffile.imwrite(disc_file, np.ones((64, 80)))
    assert (Scheduler(graph, cache).value("image").data == 1).all()


def test_a_fallback_is_not_evaluated_while_a_file_is_set(disc_file):
    broken = n.LoadImage("missing.tif", name="demo")
    assert bie.evaluate(n.LoadImage(disc_file, fallback=broken)).grid.shape == (64, 80)
    with pytest.raises(bie.BieError, match=r"demo: Cannot read .*missing\.tif"):
        bie.evaluate(n.LoadImage(fallback=broken))


def test_fitted_values_lapse_with_new_data_but_drawn_ones_stand(disc_file):
    fitted = bie.run(figure_one(n.LoadImage(disc_file))).graph
    assert not fitted["spline"].settings
    kept = Scheduler(fitted.set(Ref("prior", "weight"), 5))
    assert kept.fitted("spline") and kept.fitted("blur")

    tifffile.imwrite(other := disc_file.with_name("other.tif"), disc(8, (-20, 9), noise=0.05))
    for change in [(Ref("image", "file"), other), (Ref("image", "pixel_size"), 0.01)]:
        assert not any(Scheduler(fitted.set(*change)).fitted(name) for name in fitted.nodes)
    drawn = fitted.set(Ref("spline", "points"), [(0, 0), (9, 0), (0, 9)])
    assert (
        len(Scheduler(drawn.set(Ref("image", "file"), other)).given("spline")["points"].data) == 3
    )


def test_a_long_chain_needs_no_recursion():
    first = last = n.Parameter(3.0)
    for index in range(3000):
        last = n.Parameter(last, name=f"link {index}")
    assert (bie.evaluate(last), bie.gradient(last, [first])) == (3.0, [1.0])
