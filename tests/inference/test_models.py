"""Whole fits of each kind of model, against the truth that the data were drawn from."""

import numpy as np
import pytest
import shapely
from helpers import boundary_error, circle, clipped_coverage, disc, picture
from scipy import ndimage, optimize
from shapely import affinity

import bie
from bie import nodes as n

METHODS = n.Optimizer.method.choices
OVAL = affinity.rotate(affinity.scale(circle(1, (3, -2)), 24, 13), 30)
SQUARE = affinity.rotate(shapely.box(-17, -20, 21, 18), 12)


def fit(outline, image, vary=None, prior=None, likelihood=n.GaussianLikelihood, **optimizer):
    levels = n.Levels(n.Rasterize(n.ToPolygon(outline), image), image)
    cost = likelihood(levels, image)
    result = bie.run(
        n.Optimizer(cost + prior if prior else cost, vary=vary or [outline], **optimizer)
    )
    assert result.converged, result.fit.stop_reason
    return result


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [1.0, 1e-4])
def test_every_method_finds_an_ellipse_from_a_poor_start(method, size):
    image = n.LoadImage(array=picture(OVAL, 0.1) / size, pixel_size=size)
    ellipse = n.Ellipse(x=-10 * size, y=5 * size, a=12 * size, b=10 * size, angle=0)
    result = fit(ellipse, image, method=method)
    assert boundary_error([loop / size for loop in result.outlines], OVAL) < 0.03


def test_a_square_among_hot_pixels(random):
    image = 1 - picture(SQUARE, 0.05)
    image[random.random(image.shape) < 0.01] = 30
    for outline in n.Polygon(n.StartOutline(image), count=4), n.Rectangle(n.StartOutline(image)):
        result = fit(outline, image, likelihood=n.RobustLikelihood)
        assert len(result.outlines[0]) == 4 and boundary_error(result.outlines, SQUARE) < 0.02
    assert boundary_error(bie.run("segment", {"data.array": image}).outlines, SQUARE) < 0.03


def test_segment_finds_corners_where_there_are_some_and_nowhere_else():
    points = bie.run("segment", {"data.array": picture(SQUARE, 0.1)})["outline.points"]
    corners = shapely.MultiPoint(points.data[points.layout.corner_mask])
    assert corners.hausdorff_distance(shapely.MultiPoint(SQUARE.exterior.coords)) < 0.3
    assert not bie.run("segment", {"data.array": picture(OVAL, 0.1)})[
        "outline.points"
    ].layout.corners


def test_better_data_get_more_points():
    images = [picture(OVAL, noise) for noise in (0.6, 0.01)]
    few, many = (
        len(bie.run("segment", {"data.array": im})["outline.points"].data) for im in images
    )
    assert many > 1.4 * few


def test_many_levels_on_an_uneven_background(random):
    objects = {1.0: circle(14, (-45, 20)), 0.5: circle(12, (0, -22)), 1.5: circle(20, (50, 22))}
    y, x = np.mgrid[-1:1:96j, -1:1:128j]
    image = sum(-level * clipped_coverage(own, x.shape) for level, own in objects.items())
    result = bie.run("segment", {"data.array": random.normal(image + x + y**2 - x * y / 2, 0.08)})
    truth = shapely.union_all([*objects.values()]) & shapely.box(-64, -48, 64, 48)
    assert result.converged and boundary_error(result.outlines, truth) < 0.04
    assert sorted(result["regions.levels"].data) == pytest.approx([-1.5, -1, -0.5], abs=0.03)


@pytest.mark.parametrize("blur", [1.0, 4.0])
def test_deblur_reports_the_blur_in_the_datas_units(random, blur):
    image = random.normal(ndimage.gaussian_filter(picture(OVAL), blur), 0.03)
    result = bie.run("deblur", {"data.array": image, "data.pixel_size": 0.01})
    assert result.quantities["blur"] == pytest.approx(0.01 * blur, rel=0.03)


def test_a_textured_object_grows_no_slivers(random):
    texture = ndimage.gaussian_filter(random.normal(0, 1.5, (64, 80)), 3)
    result = bie.run(
        "segment", {"data.array": ndimage.gaussian_filter(disc(22) * (1 + texture), 2)}
    )
    assert result["likelihood.misfit"] > 10 and result.fit.last.reduced_chi2 > 10
    assert shapely.LinearRing(*result.outlines).length == pytest.approx(44 * np.pi, rel=0.03)


@pytest.mark.parametrize("background", [0, 2])
def test_few_counts_under_poisson_noise(random, background):
    counts = random.poisson(background + 6 * disc(18, (4, 1))) * 1.0
    outline = n.Circle(radius=12)
    result = fit(outline, counts, likelihood=n.PoissonLikelihood)
    assert result[outline.radius] == pytest.approx(18, abs=0.15)
    assert result["levels.outside"] == pytest.approx(background, abs=0.1)


def test_a_bezier_fits_with_its_corner():
    drop = (circle(16, (-6, 0)) | shapely.Point(28, 0)).convex_hull
    outline = n.Bezier(n.Circle(radius=18), count=6, continuity="C0 G1 C1 C2 C1 G1")
    result = fit(outline, picture(drop, 0.05), prior=n.CurvaturePrior(outline))
    assert boundary_error(result.outlines, drop) < 0.05


def test_locked_points_stay():
    start = bie.evaluate(n.Resample(n.Circle(radius=15), 12)).data
    outline = n.Spline(points=[{"points": start, "locked": [0, 5]}])
    points = fit(outline, disc(18, noise=0.1))[outline.points].data
    assert (points[[0, 5]] == start[[0, 5]]).all() and np.hypot(*points[8]) > 17


def test_a_mirrored_outline_finds_its_axis():
    half = circle(18, (8, 0)) - circle(7, (26, 0))
    half &= shapely.box(3, -99, 99, 99)
    truth = half | affinity.scale(half, -1, 1, origin=(3, 0))
    spline = n.Spline.circle(17)
    mirror = n.Mirror(n.ToPolygon(spline))
    result = fit(mirror, picture(truth, 0.1), [spline, mirror.x], n.KinkyPrior(spline))
    assert result[mirror.x] == pytest.approx(3, abs=0.05)
    assert boundary_error(result.outlines, truth) < 0.06


def test_a_template_is_placed_or_warped():
    template = n.Polygon(points=[(-15, -12), (16, -10), (10, 14), (0, 2), (-12, 13)])
    region = shapely.Polygon(bie.evaluate(template).data)
    moved = affinity.translate(affinity.rotate(region, 15, (0, 0)), 6, -4)
    place = n.Place(template)
    result = fit(place, picture(moved, 0.1), [place.x, place.y, place.angle])
    assert [result[place.x], result[place.y], result[place.angle]] == pytest.approx(
        [6, -4, 15], abs=0.2
    )
    bent = shapely.transform(region.segmentize(0.2), lambda p: p + 0.02 * p[:, ::-1] ** 2 * (1, 0))
    assert boundary_error(fit(n.Warp(template, size=3), picture(bent, 0.05)).outlines, bent) < 0.04


def test_neighbours_never_cross():
    both = n.Combine(pair := [n.Circle(x=x, radius=8) for x in (-12, 12)])
    image = picture(circle(12, (-9, 0)) | circle(12, (9, 0)), 0.1)
    levels = n.Levels(n.Rasterize(n.ToPolygon(both), image), image)
    first, second = bie.run(n.Optimizer(n.GaussianLikelihood(levels, image), vary=pair)).outlines
    assert shapely.Polygon(first).intersection(shapely.Polygon(second)).area < 1e-3


def test_geometry_times_a_field(random):
    y, x = np.mgrid[1:-1:64j, -1:1:80j]
    image = random.normal(picture(OVAL) * (2 + x - y**2), 0.05)
    outline, field = n.Ellipse(n.StartOutline(image)), n.SmoothField(image, "polynomial", 3)
    model = n.Multiply([n.Rasterize(n.ToPolygon(outline), image), field])
    result = bie.run(n.Optimizer(n.GaussianLikelihood(model, image), vary=[outline]))
    assert boundary_error(result.outlines, OVAL) < 0.01
    assert np.abs(result[field].data - (2 + x - y**2))[picture(OVAL) > 0.5].max() < 0.05


@pytest.mark.parametrize(
    ("method", "size"), [("gauss-newton", 12), ("gauss-newton", 26), ("l-bfgs", 26)]
)
def test_free_pixels_match_bounded_least_squares(random, method, size):
    data = random.normal(ndimage.gaussian_filter(disc(size / 4, shape=(size, size)), 1), 0.05)
    pixels = n.PixelImage(data, lower=0)
    cost = n.GaussianLikelihood(n.Blur(pixels, sigma=1), data, sigma=0.05) + n.SmoothnessPrior(
        pixels, 20
    )
    result = bie.run(n.Optimizer(cost, vary=[pixels], method=method))
    one, step = (
        ndimage.gaussian_filter1d(np.eye(size), 1),
        np.sqrt(20) * np.diff(np.eye(size), axis=0),
    )
    system = np.vstack(
        [np.kron(one, one) / 0.05, np.kron(step, np.eye(size)), np.kron(np.eye(size), step)]
    )
    target = np.pad(data.ravel() / 0.05, (0, len(system) - data.size))
    expected = optimize.nnls(system, target)[0]
    assert result.converged and result[pixels].data.min() == 0
    assert np.std(result[pixels].data.ravel() - expected) < 0.01


@pytest.mark.parametrize(
    ("prior", "gain"), [(n.SmoothnessPrior, 1.6), (n.TotalVariationPrior, 2.3)]
)
def test_the_evidence_chooses_a_weight_that_denoises(prior, gain):
    data = 1e3 * disc(20, noise=0.3)
    pixels = n.PixelImage(data)
    result = bie.run(n.Optimizer(n.GaussianLikelihood(pixels, data) + prior(pixels), vary=[pixels]))
    assert np.std(result[pixels].data / 1e3 - disc(20)) < 0.3 / gain


def test_a_gaussian_prior_gives_the_precision_weighted_mean(random):
    data, level = random.normal(5, 2, (4, 4)), n.Parameter(0)
    likelihood = n.GaussianLikelihood(
        n.Levels(np.ones((4, 4)), inside=level, outside=0), data, sigma=2
    )
    result = bie.run(n.Optimizer(likelihood + n.GaussianPrior(level, 3, 0.5), vary=[level]))
    assert result.quantities["parameter"] == pytest.approx((4 * data.mean() + 4 * 3) / 8, abs=0.01)
