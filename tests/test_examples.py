import pytest
import shapely
from bie.examples import build
from helpers import boundary_error, rests

import bie
from bie import catalog
from bie.checks import check


def test_generated_files_are_current():
    stale = [
        path.name for path, text in build.generated().items() if path.read_text("utf-8") != text
    ]
    assert not stale, "run: python -m bie.examples.build"


@pytest.mark.parametrize("name", catalog.examples())
def test_each_example_passes_its_check(name):
    graph = bie.load(name)
    assert list(check(graph))[-1].startswith("gradients" if graph.solvers() else "values")


@pytest.mark.parametrize(("name", "blur"), [("segment", 0), ("deblur", 3)])
def test_a_template_recovers_its_own_simulation(name, blur):
    result = bie.run(name)
    truth = shapely.Polygon(result["truth_polygon"].data)
    assert result.converged and boundary_error(result.outlines, truth) < 0.1
    assert result.quantities["blur"] == pytest.approx(blur, abs=0.1)
    assert rests(result)


def test_figure_2_shows_one_scale_stuck():
    result = bie.run("figure2")
    assert "Stuck" in result["single_fit"].stop_reason
    assert (
        result["multi_fit"].converged and result["multi_error"] < 0.1 < 1 < result["single_error"]
    )
