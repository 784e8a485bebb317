"""The `segment` template on the kinds of image that mislead a simple start or fit."""

import numpy as np
import pytest
import shapely
from helpers import boundary_error, circle, clipped_coverage, disc, picture
from scipy import ndimage

import bie
from bie import nodes as n


def seen(image, noise=0.05):
    return np.random.default_rng(3).normal(ndimage.gaussian_filter(image, 1), noise)


@pytest.mark.parametrize(
    "truth",
    [
        circle(26) - circle(23),
        *(circle(15, (-20, 0)) | circle(15, (10 + gap, 0)) for gap in (2, 3, 4)),
    ],
    ids=["thin ring", "2 apart", "3 apart", "4 apart"],
)
def test_thin_walls_and_narrow_gaps(truth):
    result = bie.run("segment", {"data.array": seen(picture(truth))})
    assert len(result.outlines) == 2 and boundary_error(result.outlines, truth) < 0.1


@pytest.mark.parametrize("gap", [2, 8])
def test_a_start_picks_one_object_and_its_neighbour_does_not_disturb_it(tmp_path, gap):
    (start := tmp_path / "start.csv").write_text("x,y\n-30,-9\n-10,-9\n-10,9\n-30,9")
    image = seen(disc(15, (-20, 0)) + disc(15, (10 + gap, 0)))
    result = bie.run("segment", {"data.array": image, "start.file": start})
    assert result.converged and boundary_error(result.outlines, circle(15, (-20, 0))) < 0.15


def test_an_object_of_the_other_polarity_is_left_out():
    result = bie.run("segment", {"data.array": seen(disc(14, (-20, 0)) - 0.8 * disc(12, (20, 0)))})
    assert boundary_error(result.outlines, circle(14, (-20, 0))) < 0.05


def test_a_bright_core_does_not_capture_the_outline():
    result = bie.run("segment", {"data.array": seen(disc(28) / 2 + disc(9, (5, 0)))})
    assert result.quantities["area"] == pytest.approx(np.pi * 28**2, rel=0.15)


def test_a_dense_field_is_not_taken_for_background():
    image = seen(np.tile(clipped_coverage(circle(6), (24, 24)), (24, 24)), 0.1)
    assert len(bie.evaluate(n.StartOutline(image)).layout.ids) == 576


def test_nested_regions_with_their_own_levels():
    start = [shapely.get_coordinates(circle(radius))[::8] for radius in (26, 10)]
    settings = {"outline.points": start, "regions.nested": "regions", "area.nested": "regions"}
    result = bie.run("segment", {"data.array": seen(disc(28) / 2 + disc(9, (1, 0))), **settings})
    assert result["regions.levels"].data == pytest.approx([0.5, 1.5], abs=0.03)
    assert result.quantities["area"] == pytest.approx(np.pi * 28**2, rel=0.01)


def test_freeing_a_number_escapes_the_fit_made_while_it_was_held():
    image, radius = seen(disc(20)), n.Parameter(1)
    outline = n.Circle(radius=radius)
    model = n.Blur(n.Levels(n.Rasterize(n.ToPolygon(outline), image), image))
    held = bie.run(n.Optimizer(n.GaussianLikelihood(model, image), vary=[outline])).graph
    freed = bie.run(held.vary("optimizer", held.ref("parameter.value")))
    assert freed["parameter"] == pytest.approx(20, abs=0.1)


def test_varying_an_outline_that_the_data_cannot_see_is_not_called_converged():
    image, spline = seen(disc(20)), n.Spline()
    likelihood = n.GaussianLikelihood(n.Rasterize(n.ToPolygon(n.Circle()), image), image)
    result = bie.run(n.Optimizer(likelihood + n.KinkyPrior(spline), vary=[spline]))
    assert not result.converged and "say nothing about spline.points" in result.fit.stop_reason


def test_a_blank_margin_is_not_an_object_but_a_clipped_background_is_data():
    padded = np.pad(100 * seen(disc(20)) + 500, 6)
    assert boundary_error(bie.run("segment", {"data.array": padded}).outlines, circle(20)) < 0.05
    clipped = np.maximum(seen(disc(30)) - 0.3, 0)
    assert np.isfinite(bie.evaluate(n.MaskSpots(clipped)).data).all()


def test_a_slit_that_noise_keeps_the_outline_out_of_is_found():
    truth = circle(26) - shapely.Polygon([(27, 2.5), (8, 0), (27, -2.5)])
    image = picture(truth, 0.35)
    outline = n.Spline.circle(25)
    cost = n.GaussianLikelihood(n.Rasterize(n.ToPolygon(outline), image), image) + n.KinkyPrior(
        outline
    )
    (loop,) = bie.run(n.Optimizer(cost, vary=[outline])).outlines
    assert not shapely.Polygon(loop).contains(shapely.Point(18, 0))
    assert boundary_error([loop], truth) < 0.15


@pytest.mark.parametrize(
    "wanted", [[(20, 0)], [(20, 0), (-20, 0)]], ids=["alone", "with the bright"]
)
def test_a_start_finds_an_object_too_faint_to_be_found_unaided(tmp_path, wanted):
    image = seen(disc(14, (-20, 0)) + 0.1 * disc(12, (20, 0)), 0.02)
    assert len(bie.run("segment", {"data.array": image}).outlines) == 1
    rows = [
        f"{k},{x},{y}" for k, at in enumerate(wanted) for x, y in circle(11, at).exterior.coords
    ]
    (start := tmp_path / "start.csv").write_text("\n".join(["outline,x,y", *rows]))
    result = bie.run("segment", {"data.array": image, "start.file": start})
    assert len(result.outlines) == len(wanted)
    assert boundary_error(result.outlines[:1], circle(12, (20, 0))) < 0.25
