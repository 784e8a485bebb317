"""Error bars on outlines, and what widens them."""

import gc
import itertools
import json
import weakref

import numpy as np
import pytest
import tifffile
from helpers import circle, clipped_coverage, disc, figure_one
from scipy import ndimage

import bie
from bie import nodes as n
from bie.cli import main
from bie.graph.scheduler import Scheduler
from bie.graph.solving import solve, study_of
from bie.inference.uncertainty import neighbourhood, spreads
from bie.inference.uncertainty.laplace import Laplace
from bie.numerics.factors import DenseFactor, SparseFactor
from bie.results.findings import with_error
from bie.results.probing import pulled

SHAPE, RADIUS = (48, 48), 15
CLEAN = clipped_coverage(circle(RADIUS), SHAPE)


def plain_fit(outline, data, vary=None, sigma=None, prior=None):
    seen = n.Rasterize(n.ToPolygon(outline), data)
    cost = n.GaussianLikelihood(seen, data, sigma=sigma)
    return n.Optimizer(cost + prior if prior else cost, vary=vary or [outline], schedule="single")


def noisy(seed=0, sigma=0.1):
    return np.random.default_rng(seed).normal(CLEAN, sigma)


def edge_sd():
    """The Cramér-Rao bound on the radius, from a rasterizer that is not BIE's."""
    wider, narrower = (clipped_coverage(circle(RADIUS + own), SHAPE) for own in (0.01, -0.01))
    return 0.1 / np.linalg.norm((wider - narrower) / 0.02)


@pytest.mark.parametrize(
    "outline",
    [
        n.Circle(x=0, y=0, radius=RADIUS),
        n.Spline.circle(RADIUS, count=10),
        n.Polygon(n.Circle(x=0, y=0, radius=RADIUS), count=40),
        n.Bezier(n.Circle(x=0, y=0, radius=RADIUS), count=4, continuity="G1"),
    ],
    ids=lambda node: node.title,
)
def test_an_area_s_error_bar_does_not_depend_on_points_that_can_slide(outline):
    area = n.Area(outline)
    result = bie.run(n.Laplace(plain_fit(outline, noisy(), sigma=0.1), area))
    assert result[area].sd == pytest.approx(2 * np.pi * RADIUS * edge_sd(), rel=0.12)
    assert not result.uncertainty.undetermined
    assert all(np.median(own.sd) < 10 * edge_sd() for (own,) in result.uncertainty.bands.values())


def test_a_circle_s_band_is_that_of_its_radius_and_centre():
    outline = n.Circle(x=0, y=0, radius=RADIUS, name="circle")
    result = bie.run(n.Laplace(plain_fit(outline, noisy(), sigma=0.1)))
    (band,) = result.uncertainty.bands["circle"]
    assert result[outline.radius].sd == pytest.approx(edge_sd(), rel=0.05)
    assert band.sd == pytest.approx(np.sqrt(3) * edge_sd(), rel=0.1)
    assert np.sum(band.normals * band.points, axis=1) == pytest.approx(RADIUS, rel=0.01)


def test_the_roundness_of_a_circle_has_an_error_bar_though_it_has_no_gradient():
    outline = n.Spline.circle(RADIUS, count=16)
    roundness = n.Roundness(outline)
    found = bie.run(n.Laplace(plain_fit(outline, CLEAN, sigma=0.3), roundness))[roundness]
    refits = [bie.run([plain_fit(outline, noisy(k, 0.3)), roundness])[roundness] for k in range(12)]
    assert found.sd == pytest.approx(np.sqrt(np.mean((np.array(refits) - found) ** 2)), rel=0.5)


def test_a_calibration_s_prior_counts_though_the_fit_held_it():
    outline, scale = n.Circle(x=0, y=0, radius=RADIUS), n.Parameter(1.0)
    fit = plain_fit(outline, noisy(), sigma=0.1, prior=n.GaussianPrior(scale, 1.0, 0.01))
    diameter = n.Diameter(n.Place(outline, scale=scale))
    expected = 2 * np.hypot(edge_sd(), 0.01 * RADIUS)
    assert bie.run(n.Laplace(fit, diameter))[diameter].sd == pytest.approx(expected, rel=0.02)


def test_what_the_data_cannot_tell_apart_is_named(tmp_path):
    first = n.Rescale(CLEAN, name="first")
    second = n.Rescale(first, name="second")
    fit = n.Optimizer(
        n.GaussianLikelihood(second, noisy()), vary=[first.gain, second.gain, second.offset]
    )
    product = n.MeanDensity(second, n.Circle(x=0, y=0, radius=5), name="product")
    result = bie.run([n.Laplace(fit, product), n.MCMC(fit)], out=tmp_path)
    assert list(result.uncertainty.undetermined) == ["first.gain", "second.gain"]
    assert result["product"].sd == pytest.approx(0.1 / np.sqrt(np.pi) / RADIUS, rel=0.1)
    assert "Nothing determines first.gain" in result.fits["mcmc"].stop_reason
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["quantities"]["first.gain"] | {"value": 0} == {
        "value": 0, "sd": None, "interval": None, "unit": "", "undetermined": True
    }  # fmt: skip
    assert summary["fit"]["converged"] and not result.converged


@pytest.mark.parametrize("width", [0, 1, 2.5])
def test_error_bars_hold_when_neighbours_share_their_noise(width):
    outline, z, said = n.Circle(x=0, y=0, radius=RADIUS), [], 0
    for seed in range(30):
        noise = ndimage.gaussian_filter(
            np.random.default_rng(seed).normal(size=SHAPE), width, mode="wrap"
        )
        result = bie.run(n.Laplace(plain_fit(outline, CLEAN + 0.05 * noise / noise.std())))
        z.append((result[outline.radius] - RADIUS) / result[outline.radius].sd)
        said += "widened" in result["laplace"].stop_reason
    assert 0.7 < np.sqrt(np.mean(np.square(z))) < 1.6
    assert said == 30 if width else said < 3


def test_a_wrong_model_gets_a_wide_error_bar():
    outline, data = n.Circle(x=0, y=0, radius=RADIUS), noisy(sigma=0.01)
    data[22:26, 36:] = noisy(sigma=0.01)[:4, :12] + np.where(np.arange(12) < 7, 1, 0)
    result = bie.run(n.Laplace(plain_fit(outline, data, sigma=0.01)))
    assert result[outline.radius].sd > edge_sd()  # ten times what the noise alone would give
    assert result.uncertainty.criticisms["likelihood"].correlation[0] > 0.5
    assert "widened" in result["laplace"].stop_reason


@pytest.mark.parametrize("hole", [0, 2.0])
def test_the_evidence_tells_a_hole_from_none(hole):
    data = noisy(sigma=0.3) - (clipped_coverage(circle(hole, (3, 2)), SHAPE) if hole else 0)
    solid, outer = (n.Circle(x=0, y=0, radius=RADIUS) for _ in range(2))
    inner = n.Circle(x=3, y=2, radius=2)
    fits = plain_fit(n.Combine([outer, inner]), data, [outer, inner]), plain_fit(solid, data)
    found = bie.run(n.Compare(*map(n.Laplace, fits))).quantities["compare.probability"]
    assert found > 0.999 if hole else found < 0.05
    with pytest.raises(bie.BieError, match="different data"):
        bie.run(n.Compare(n.Laplace(fits[0]), n.Laplace(plain_fit(solid, noisy())))).quantities  # noqa: B018


def test_the_probe_and_mcmc_agree_with_laplace_on_an_outline():
    outline = n.Spline.circle(RADIUS, count=10, name="outline")
    fit, area = plain_fit(outline, noisy(), sigma=0.1), n.Area(outline)
    sampler = n.MCMC(fit, area, chains=2, draws=300, warm_up=50)
    result = bie.run([n.Laplace(fit, area), n.Probe(fit, x=RADIUS, y=0), sampler])
    (near,), (drawn,) = (result[name].bands["outline"] for name in ("laplace", "mcmc"))
    assert result.uncertainty.method == "MCMC" and drawn.sd == pytest.approx(near.sd, rel=0.25)
    there = near.sd[near.points[:, 0].argmax()]
    assert result["probe"].sd == pytest.approx(there, rel=0.1)
    assert 0.1 < result["probe"].correlations["area"] < 0.6
    point = np.array([RADIUS, 0.0])
    pull = pulled(Scheduler(result.graph), "outline", point, point + np.array([2 * there, 0]))
    assert pull.loops[0][:, 0].max() - near.points[:, 0].max() == pytest.approx(2 * there, rel=0.2)


def test_a_pull_keeps_nothing_once_its_graph_is_gone():
    outline = n.Spline.circle(RADIUS, count=10, name="outline")
    result = bie.run(plain_fit(outline, noisy(), sigma=0.1))
    point, fit = np.array([RADIUS, 0.0]), weakref.ref(result.fit)
    pulled(Scheduler(result.graph), "outline", point, 1.01 * point)
    del result
    gc.collect()
    gc.collect()  # the first frees the graph, which lets go of the rest
    assert fit() is None


def test_a_stopped_sampler_keeps_its_draws():
    outline = n.Circle(x=0, y=0, radius=RADIUS)
    sampler = n.MCMC(plain_fit(outline, noisy()), n.Area(outline), warm_up=10)
    result = bie.run(sampler, watch=lambda _, step: step.note.startswith("draw 16 "))
    assert result.uncertainty.estimates["area"].draws.shape == (4, 15) and not result.converged


def test_error_bars_follow_a_rename_and_lapse_with_their_value(tmp_path):
    result = bie.run("segment", {"data.array": disc(15, noise=0.1)})
    bie.save(tmp_path / "fit.bie", result)
    renamed = bie.load(tmp_path / "fit.bie").rename("area", "size")

    assert with_error(Scheduler(renamed), "size").sd == result["area"].sd
    changed = renamed.set(renamed.ref("size.outline"), 0)
    assert with_error(Scheduler(changed), "size").sd is None


def test_a_refit_check_runs_a_template_from_its_start():
    result = bie.run("segment", {"data.array": noisy(), "refits.count": 12}, then=["refits"])
    errors, sds, _ = result["refits"].trials["area"].T
    assert len(set(errors)) == 12 and 0.5 < errors.std() / sds.mean() < 1.7


def test_a_saved_graph_gains_error_bars_from_the_command_line(tmp_path, capsys):
    bie.save(tmp_path / "own.bie", figure_one(noisy()))
    arguments = [
        "run",
        str(tmp_path / "own.bie"),
        "--then",
        "laplace",
        "--out",
        str(tmp_path / "out"),
    ]
    assert main(arguments) == 0 and "±" in capsys.readouterr().out
    band = np.genfromtxt(tmp_path / "out" / "band.csv", delimiter=",", names=True)
    misses = np.hypot(band["x"], band["y"]) - RADIUS
    assert np.mean(abs(misses) < band["high"]) > 0.8 and band["sd"].max() < 0.1


def test_two_views_leave_a_wide_band_that_holds_the_mirror_image():
    result = bie.run("two_views")
    (band,) = result.uncertainty.bands["outline"]
    truth = result["truth_polygon"].data
    gaps = np.hypot(*(band.points[:, None] - truth).T).min(axis=0)
    assert np.mean(gaps < np.maximum(band.high, -band.low) + 0.3) > 0.8
    assert band.sd.max() > 5 * band.sd.min()
    again = bie.run(result.graph)
    assert again["area"].sd == pytest.approx(result["area"].sd)


@pytest.mark.parametrize("template", ["abel", "radiograph"])
def test_a_density_s_error_bars_hold_the_truth(template, tmp_path):
    result = bie.run(template, out=tmp_path)
    density, sd = (tifffile.imread(tmp_path / f"{name}.tif") for name in ("density", "density_sd"))
    field = result["truth_density"]
    if template == "abel":
        solid, scale = None, 1.0
    else:
        solid, scale = result["truth_polygon"], 0.015
    truth = scale * n.DensityMap.evaluate(result["axis"], None, field, solid).value.data
    inside = truth > 0.3 * truth.max()
    assert 0.5 < np.sqrt(np.mean(((density - truth)[inside] / sd[inside]) ** 2)) < 2
    assert abs(result["mass"] - n.Mass.evaluate(solid, field, scale).value) < 3 * result["mass"].sd


def test_a_solver_can_be_stopped_between_its_steps():
    steps, asked = [], itertools.count()
    scheduler = Scheduler(bie.load("segment"))
    solution = solve(
        scheduler, lambda _, step: steps.append(step), is_stopping=lambda: next(asked) > 3
    )
    assert list(solution.fits) == ["optimizer"] and len(steps) == 1
    assert "Stopped" in solution.fits["optimizer"].stop_reason


def test_an_inversion_of_noise_claims_no_error_bar(tmp_path):
    settings = {"data.array": noisy() - CLEAN, "axis.x": 0, "axis.tilt": 0}
    result = bie.run("abel", settings, out=tmp_path)
    assert result.converged and result["mass"].sd is None


def test_many_outlines_get_the_bands_that_a_dense_covariance_gives(monkeypatch):
    image = np.random.default_rng(0).normal(np.tile(disc(7, shape=(24, 24)), (7, 7)), 0.1)
    fitted = bie.run("segment", {"data.array": image})

    def bands(most):
        laplace = Laplace(study_of(Scheduler(fitted.graph), "uncertainty"))
        steps = laplace.steps(laplace.around.feeding("outline"), most)
        found = spreads.bands(laplace.around, "outline", steps)
        return type(laplace.gaussian._factor), len(steps), np.concatenate([b.sd for b in found])

    kind, count, probed = bands(64)
    assert (kind, count) == (SparseFactor, 64)
    monkeypatch.setattr(neighbourhood, "_SPARSE", 0)
    kind, count, exact = bands(np.inf)
    assert kind is DenseFactor and count > 400
    assert np.sqrt(np.mean((probed / exact - 1) ** 2)) < 0.03  # 64 draws would give 0.09
