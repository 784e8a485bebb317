"""Where all is linear and Gaussian, every analysis has a closed form."""

import arviz
import numpy as np
import pytest
from scipy import stats

import bie
from bie import nodes as n

SIGMA, MEANS, SDS = 0.5, np.array([1.0, -0.5, 0.3]), np.array([0.3, 0.2, 2.0])


class Mixture:
    """Two known images with unknown gains, on an unknown offset."""

    def __init__(self, unknowns=3):
        random = np.random.default_rng(4)
        ramp = np.linspace(0, 1, 12) + np.zeros((10, 1))
        images = [ramp, ramp**2 + 0.1 * random.normal(size=ramp.shape)]
        data = random.normal(0.8 * images[0] - 0.4 * images[1] + 1, SIGMA)
        a, b, c = (n.Parameter(0, name=name) for name in "abc")
        self.image = n.Add([n.Rescale(images[0], a, c), n.Rescale(images[1], b)])
        priors = [n.GaussianPrior(*own) for own in zip((a, b, c), MEANS, SDS, strict=True)]
        cost = n.Sum([n.GaussianLikelihood(self.image, data, sigma=SIGMA), *priors[:unknowns]])
        self.fit = n.Optimizer(cost, vary=[a, b, c][:unknowns])
        left = n.Polygon(points=[(-6, -5), (0, -5), (0, 5), (-6, 5)])
        self.measure = n.MeanDensity(self.image, left, name="mean")

        design = np.stack([*images, np.ones(ramp.shape)], axis=-1)[..., :unknowns]
        self.row, design = design[:, :6].mean(axis=(0, 1)), design.reshape(-1, unknowns)
        means, sds = MEANS[:unknowns], SDS[:unknowns]
        self.covariance = np.linalg.inv(design.T @ design / SIGMA**2 + np.diag(sds**-2))
        self.best = self.covariance @ (design.T @ data.ravel() / SIGMA**2 + means / sds**2)
        self.sds = np.sqrt(self.covariance.diagonal())
        self.sd = np.sqrt(self.row @ self.covariance @ self.row)
        self.correlations = self.covariance @ self.row / (self.sds * self.sd)
        spread = design * sds**2 @ design.T + SIGMA**2 * np.eye(data.size)
        self.log_evidence = stats.multivariate_normal(design @ means, spread).logpdf(data.ravel())
        self.value = stats.norm(self.row @ self.best, self.sd)


def test_laplace_and_the_evidence():
    problem = Mixture()
    result = bie.run(n.Laplace(problem.fit, problem.measure, lower=1.05, upper=1.2))
    assert [result[name].sd for name in "abc"] == pytest.approx(problem.sds, rel=1e-6)
    assert result["a.value"].sd == pytest.approx(problem.sds[0], rel=1e-6)
    assert result["mean"].interval == pytest.approx(
        problem.value.interval(0.95), abs=0.05 * problem.sd
    )
    found = result.uncertainty
    row = dict(
        zip(found.correlated, found.correlations[found.correlated.index("mean")], strict=True)
    )
    assert [row[name] for name in "abc"] == pytest.approx(problem.correlations, abs=1e-6)
    assert found.log_evidence == pytest.approx(problem.log_evidence, abs=0.01)
    inside = problem.value.cdf(1.2) - problem.value.cdf(1.05)
    assert 0.1 < inside < 0.9
    assert result.quantities["laplace.probability"] == pytest.approx(inside, abs=0.02)


@pytest.mark.parametrize("force", [0.1, 5])
def test_the_probe(force):
    problem = Mixture()
    found = bie.run(n.Probe(problem.fit, problem.measure, force=force)).quantities
    assert found["probe.sd"] == pytest.approx(problem.sd, rel=1e-3)
    correlations = [found[f"probe.correlation.{name}"] for name in "abc"]
    assert correlations == pytest.approx(problem.correlations, abs=2e-3)


def test_mcmc_and_its_export(tmp_path):
    problem = Mixture()
    result = bie.run(n.MCMC(problem.fit, problem.measure, upper=1.2, draws=400), out=tmp_path)
    assert result.converged and result.uncertainty.divergences == 0
    assert result["mean"].sd == pytest.approx(problem.sd, rel=0.08)
    assert result.quantities["mcmc.probability"] == pytest.approx(problem.value.cdf(1.2), abs=0.05)
    opened = arviz.from_netcdf(tmp_path / "samples.nc")
    draws = np.array([opened.posterior[name].values.ravel() for name in "abc"])
    assert np.abs(draws.mean(axis=1) - problem.best).max() < 0.1 * problem.sds.max()
    assert np.cov(draws) == pytest.approx(problem.covariance, abs=0.12 * problem.sds.max() ** 2)
    assert opened.sample_stats["diverging"].dtype == bool
    assert float(arviz.ess(opened)["mean"]) == pytest.approx(
        result.uncertainty.ess["mean"], rel=0.01
    )


def test_mcmc_keeps_to_a_bound_and_is_seeded():
    level = n.Parameter(0.1, lower=0, name="level")
    data = np.random.default_rng(0).normal(0, 1, (5, 5))
    cost = n.GaussianLikelihood(n.Rescale(np.ones((5, 5)), level), data, sigma=1)
    sampler = n.MCMC(n.Optimizer(cost, vary=level), level, chains=2, draws=1000)
    draws = bie.run(sampler).uncertainty.estimates["level"].draws
    cut = stats.truncnorm(-data.mean() / 0.2, np.inf, data.mean(), 0.2)
    assert draws.min() >= 0 and stats.kstest(draws.ravel(), cut.cdf).statistic < 0.06
    sampler.arguments["draws"] = 20
    assert np.allclose(bie.run(sampler).uncertainty.estimates["level"].draws, draws[:, :20])


def test_models_compare_by_their_evidence():
    three, two = Mixture(3), Mixture(2)
    first, second = (bie.run(n.Laplace(own.fit)).uncertainty for own in (three, two))
    odds = n.Compare.evaluate(first, second, 1.0)
    assert odds.log_bayes_factor == pytest.approx(three.log_evidence - two.log_evidence, abs=0.01)


class Smoothing:
    """A blurred image of unknown pixels, under a smoothness prior."""

    def __init__(self, side, weight):
        random, count = np.random.default_rng(1), side * side
        steps = np.diff(np.eye(side), axis=0)
        self.rough = np.kron(steps.T @ steps, np.eye(side)) + np.kron(np.eye(side), steps.T @ steps)
        line = np.array([bie.evaluate(n.Blur(own[None], sigma=1)).data[0] for own in np.eye(side)])
        self.blur = np.kron(line, line).T
        values, vectors = np.linalg.eigh(20 * self.rough)
        truth = vectors[:, 1:] @ (random.normal(size=count - 1) / np.sqrt(values[1:]))
        self.data = random.normal(self.blur @ truth, 0.05)
        image = n.PixelImage(data := self.data.reshape(side, side), name="image")
        likelihood = n.GaussianLikelihood(n.Blur(image, sigma=1), data, sigma=0.05)
        self.fit = n.Optimizer(likelihood + n.SmoothnessPrior(image, weight), vary=image)
        self.measure = n.MeanDensity(image, n.Polygon(points=[(0, 0), (3, 0), (3, 2), (0, 2)]))
        self.row = np.zeros((side, side))
        self.row[side // 2 - 2 : side // 2, side // 2 : side // 2 + 3] = 1 / 6

    def curvature(self, weight):
        return self.blur.T @ self.blur / 0.05**2 + weight * self.rough

    def log_evidence(self, weight):
        """But for a constant, since the mean level has no prior."""
        pull, curvature = self.blur.T @ self.data / 0.05**2, self.curvature(weight)
        occam = (len(pull) - 1) * np.log(weight) - np.linalg.slogdet(curvature)[1]
        return (pull @ np.linalg.solve(curvature, pull) + occam) / 2


@pytest.mark.parametrize(("side", "tolerance"), [(12, 1e-4), (28, 0.2)], ids=["direct", "free"])
def test_pixels(side, tolerance):
    problem = Smoothing(side, 20)
    result = bie.run(n.Laplace(problem.fit, problem.measure))
    covariance, row = np.linalg.inv(problem.curvature(20)), problem.row.ravel()
    assert result[problem.measure].sd == pytest.approx(np.sqrt(row @ covariance @ row), rel=1e-3)
    ratios = result.uncertainty.images["image"].data.ravel() / np.sqrt(covariance.diagonal())
    assert np.std(ratios) < tolerance and np.mean(ratios) == pytest.approx(1, abs=tolerance / 5)


def test_the_evidence_over_weights_and_the_fit_s_own_choice():
    problem = Smoothing(12, None)
    result = bie.run(n.LCurve(problem.fit, decades=1))
    weights, chi2, roughness, evidence = result["lcurve"].table.T
    expected = np.array([problem.log_evidence(own) for own in weights])
    assert evidence - evidence.max() == pytest.approx(expected - expected.max(), abs=0.02)
    assert (np.diff(chi2) > 0).all() and (np.diff(roughness) < 0).all()
    best = max(np.geomspace(3, 100, 200), key=problem.log_evidence)
    assert result.quantities["lcurve.best_weight"] == pytest.approx(best, rel=0.05)
    assert problem.log_evidence(result["prior.weight"]) > problem.log_evidence(best) - 1


def test_a_refit_check_finds_the_promised_coverage():
    level = n.Parameter(0, name="level")
    data = np.random.default_rng(0).normal(3, 1, (6, 6))
    cost = n.GaussianLikelihood(n.Rescale(np.ones((6, 6)), level), data, sigma=1)
    result = bie.run(n.RefitCheck(n.Optimizer(cost, vary=level), level, count=200))
    found = result.quantities
    assert found["refits.level.coverage"] == pytest.approx(0.95, abs=0.04)
    assert found["refits.level.error_over_sd"] == pytest.approx(1, abs=0.15)
    assert abs(found["refits.level.bias"]) < 3 * found["refits.level.bias"].sd < 0.05


@pytest.mark.parametrize("mean", [-0.3, 0.15])
def test_a_bound_narrows_a_measure_to_its_rms_error(mean):
    level, noise = n.Parameter(0.1, lower=0), np.random.default_rng(0).normal(0, 1, (5, 5))
    seen = n.Rescale(np.ones((5, 5)), level)
    fit = n.Optimizer(n.GaussianLikelihood(seen, noise - noise.mean() + mean, sigma=1), vary=level)
    measure = n.MeanDensity(seen, n.Circle(radius=2))
    found, cut = (
        bie.run(n.Laplace(fit, measure))[measure],
        stats.truncnorm(-mean / 0.2, 99, mean, 0.2),
    )
    assert found.sd == pytest.approx(np.hypot(cut.std(), cut.mean() - found), rel=0.02)
