import numpy as np
import pytest
import shapely
from helpers import boundary_error, circle, disc, figure_one, picture

import bie
from bie import nodes as n
from bie.core.model import Scale

BEAN = circle(22) - circle(12, (3, 22))


@pytest.mark.parametrize("schedule", ["auto", "smoothed"])
def test_a_poor_start_finds_the_outline(schedule):
    start = n.Spline.circle(12, (-14, -6))
    result = bie.run(figure_one(picture(BEAN, 0.1), start, schedule=schedule))
    assert result.converged and boundary_error(result.outlines, BEAN) < 0.08


@pytest.mark.parametrize(("size", "gain", "offset"), [(1e-6, 1e5, 0), (1e3, -1e-4, 2.0)])
def test_the_answer_does_not_depend_on_units_or_polarity(size, gain, offset):
    image = picture(BEAN, 0.1)
    plain = bie.run("segment", {"data.array": image})
    scaled = bie.run("segment", {"data.array": gain * image + offset, "data.pixel_size": size})
    loops = [loop / size for loop in scaled.outlines]
    assert boundary_error(loops, shapely.Polygon(*plain.outlines)) < 0.005


def test_holes_and_several_objects():
    truth = (circle(20, (-15, 0)) - circle(8, (-13, 2))) | circle(9, (24, 12))
    result = bie.run("segment", {"data.array": picture(truth, 0.1)})
    assert sorted(shapely.LinearRing(loop).is_ccw for loop in result.outlines) == [
        False,
        True,
        True,
    ]
    assert result.quantities["area"] == pytest.approx(truth.area, rel=0.01)


def test_an_object_cut_by_the_frame_counts_as_far_as_it_is_seen():
    seen = circle(20, (32, 5)) & shapely.box(-40, -32, 40, 32)
    result = bie.run("segment", {"data.array": picture(seen, 0.1)})
    assert result.converged and result.quantities["area"] == pytest.approx(seen.area, rel=0.01)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_missing_pixels_carry_no_weight(noise):
    image = np.ma.masked_array(disc(20, noise=noise))
    image[5:30, 38:42] = 1e9
    image[5:30, 38:42] = np.ma.masked
    assert boundary_error(bie.run("segment", {"data.array": image}).outlines, circle(20)) < 0.05


def test_levels_and_noise_match_least_squares_and_keep_their_bounds(random):
    x = random.uniform(size=(20, 20))
    y = 3 * x + 1 + random.normal(0, 0.2, x.shape)
    levels = n.Levels(x)
    likelihood = n.GaussianLikelihood(levels, y, sigma=5)
    result = bie.run(n.Optimizer(likelihood, vary=[levels, likelihood.sigma]))
    line = np.polyfit(x.ravel(), y.ravel(), 1)
    assert [result[levels.outside], result[levels.inside]] == pytest.approx(
        np.polyval(line, [0, 1]), 1e-3
    )
    assert result[likelihood.sigma] == pytest.approx(np.std(y - np.polyval(line, x)), rel=0.005)

    inside = n.Parameter(1.0, upper=3.5)
    levels = n.Levels(x, inside=inside)
    result = bie.run(n.Optimizer(n.GaussianLikelihood(levels, y), vary=[inside]))
    assert result[inside] == 3.5
    assert result[levels.outside] == pytest.approx(
        np.sum((y - 3.5 * x) * (1 - x)) / np.sum((1 - x) ** 2), 1e-3
    )


def test_what_the_user_gives_is_held():
    graph = bie.build(figure_one(picture(BEAN, 0.1)))
    given = {"spline.count": 20, "levels.inside": 0.98, "prior.weight": 0.5, "blur.sigma": 0}
    result = bie.run(graph, given)
    assert {name: result[name] for name in given} == given
    assert len(result["spline.points"].data) == 20


def test_stages_run_in_order_and_all_stay_current():
    data = n.LoadImage(array=disc(15, noise=0.05) * 4)
    outline = n.Spline.circle(13)
    levels = n.Levels(n.Rasterize(n.ToPolygon(outline), data))
    cost = n.GaussianLikelihood(levels, data) + n.CurvaturePrior(outline)
    first = n.Optimizer(cost, vary=[levels])
    result = bie.run(n.Optimizer(cost, after=first, vary=[outline]))
    assert (
        result[first].converged
        and result[levels.inside] == result[first].last.values["levels", "inside"]
    )
    assert boundary_error(result.outlines, circle(15)) < 0.15


def test_stopping_keeps_the_state_reached():
    graph = figure_one(picture(BEAN, 0.1), n.Spline.circle(12))
    result = bie.run(graph, watch=lambda _, step: step.scale == Scale())
    assert not result.converged and boundary_error(result.outlines, BEAN) < 0.5


def test_a_start_off_the_image_is_not_called_converged():
    result = bie.run(figure_one(disc(15, noise=0.1), n.Spline.circle(10, (200, 200))))
    assert not result.converged and "Start it on the object" in result.fit.stop_reason


def test_a_tangled_start_is_refused():
    bow_tie = n.Spline(points=[(-20, -20), (20, 21), (22, -20), (-20, 20)])
    with pytest.raises(bie.BieError, match="crosses near"):
        bie.run(figure_one(disc(15, noise=0.1), bow_tie))
