import numpy as np
import pytest
from scipy import integrate, interpolate, ndimage, sparse, stats

import bie
from bie import nodes as n
from bie.numerics import blur


def ellipse(a, b, count):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([a * np.cos(angles), b * np.sin(angles)])


def test_spline_is_scipys_periodic_b_spline(random):
    points = random.normal(size=(7, 2))
    reference = interpolate.BSpline(np.arange(-3, 11), points[np.arange(-1, 9) % 7], 3)
    polygon = bie.evaluate(n.ToPolygon(n.Spline(points=points), samples=5))
    np.testing.assert_allclose(polygon.data, reference(np.arange(35) / 5), atol=1e-13)


def test_area_is_exact_and_net_of_holes():
    square = {"id": 0, "corners": [0, 1, 2, 3], "points": [(0, 0), (0, 9), (9, 9), (9, 0)]}
    hole = {"id": 1, "points": [(2, 2), (5, 2), (5, 5), (2, 5)]}
    # The B-spline of a square encloses 61/90 of it.
    assert bie.evaluate(n.Area(n.Spline(points=[square, hole]))) == pytest.approx(81 - 6.1)


@pytest.mark.parametrize("sigma", [0.8, 1.0, 2.5, 30.0])
def test_blur_is_scipys_gaussian(random, sigma):
    image = random.normal(size=(21, 34))
    blurred = bie.evaluate(n.Blur(n.LoadImage(array=image, pixel_size=0.1), sigma=0.1 * sigma))
    expected = ndimage.gaussian_filter(image, sigma, mode="reflect", truncate=8)
    np.testing.assert_allclose(blurred.data, expected, atol=5e-4)


def test_blur_has_the_stated_variance_and_no_jumps():
    for sigma in np.geomspace(2e-6, 40, 400):
        weights, slopes = blur.gaussian_taps(sigma)
        assert 2 * weights @ np.arange(len(weights)) ** 2 == pytest.approx(sigma**2, 1e-5, 0)
        assert 2 * weights.sum() - weights[0] == pytest.approx(1)
        difference = (blur.gaussian_taps(1.001 * sigma).weights[0] - weights[0]) / (0.001 * sigma)
        assert difference == pytest.approx(slopes[0], rel=0.02, abs=1e-6)


def test_sparse_blur_equals_dense_at_the_frames_edge():
    taps = blur.gaussian_taps(1.3).weights
    spots = sparse.csr_array(np.eye(20 * 31)[[0, 30, 65, 300, 619]] * [[1], [2], [0], [1], [3]])
    expected = blur.convolve_rows(spots.toarray(), (20, 31), taps, taps)
    np.testing.assert_allclose(blur.convolve_rows(spots, (20, 31), taps, taps).toarray(), expected)


def test_likelihood_is_the_normal_log_density_without_missing_pixels(random):
    prediction, data = random.normal(size=(2, 9, 11))
    for gap in (data[0, 0], np.nan, np.inf):
        data[0, 0] = gap
        expected = -stats.norm(prediction, 0.7).logpdf(data)[np.isfinite(data)].sum()
        cost = bie.evaluate(n.GaussianLikelihood(prediction, data, sigma=0.7))
        assert float(cost) == pytest.approx(expected)


def test_noise_is_estimated_despite_edges_and_spots(random):
    image = random.normal(0, 3, (200, 200))
    image[50:120, 40:90] += 500
    image[::37, ::41] = 1e4
    result = bie.run(n.GaussianLikelihood(image, image))
    assert result["likelihood.sigma"] == pytest.approx(3, rel=0.03)


@pytest.mark.parametrize(("count", "size"), [(48, 1.0), (300, 1.0), (48, 1e-6), (48, 1e6)])
def test_curvature_prior_of_an_ellipse(count, size):
    def speed(t):
        return np.hypot(2 * np.sin(t), np.cos(t))

    length = integrate.quad(speed, 0, 2 * np.pi)[0]
    bending = integrate.quad(lambda t: 4 / speed(t) ** 5, 0, 2 * np.pi)[0]
    prior = n.CurvaturePrior(n.Spline(points=size * ellipse(2, 1, count)), weight=3)
    assert float(bie.evaluate(prior)) == pytest.approx(
        1.5 * (length * bending - 4 * np.pi**2), 0.01
    )


def test_simulated_noise_follows_its_seed():
    first, again, other = (
        bie.evaluate(n.Simulate(n.PixelGrid(), sigma=2, seed=seed)).data for seed in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).all()
    assert first.std() == pytest.approx(2, rel=0.02)


def test_kinky_prior_of_a_gently_rippled_circle():
    # r = 1 + e cos(3 t) has κ = 1 + 8 e cos(3 t), so ∮ κ'² ds = π (24 e)².
    points = ellipse(1, 1, 200) * (1 + 1e-3 * np.cos(3 * np.linspace(0, 2 * np.pi, 201)[:-1, None]))
    cost = bie.evaluate(n.KinkyPrior(n.Spline(points=50 * points), weight=2))
    assert cost.energy == pytest.approx(np.pi * 0.024**2, 0.02)


def test_likelihoods_are_their_distributions(random):
    mean, other = random.uniform(2, 30, (2, 9, 11))
    counts, sigmas = random.poisson(mean) * 1.0, random.uniform(1, 3, mean.shape)

    def cost(kind, prediction=mean, data=counts, **settings):
        return float(bie.evaluate(kind(prediction, data, **settings)))

    assert cost(n.GaussianLikelihood, sigma_image=sigmas) == pytest.approx(
        -stats.norm(mean, sigmas).logpdf(counts).sum()
    )
    assert cost(n.RobustLikelihood, sigma=2, nu=3) == pytest.approx(
        -stats.t(3, mean, 2).logpdf(counts).sum()
    )
    gained = [cost(n.PoissonLikelihood, 4 * own, 4 * counts, gain=4) for own in (mean, other)]
    expected = [-stats.poisson(own).logpmf(counts).sum() for own in (mean, other)]
    assert gained[0] - gained[1] == pytest.approx(expected[0] - expected[1])
    with pytest.raises(bie.BieError, match="cannot be negative"):
        cost(n.PoissonLikelihood, data=counts - 20)


def test_poisson_with_read_noise_has_the_right_variance():
    mean = np.full((200, 200), 60.0)
    data = n.Simulate(mean, sigma=9, gain=2)
    cost = bie.evaluate(n.PoissonLikelihood(mean, data, gain=2, read_noise=9))
    assert cost.reduced_chi2 == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("kind", [n.GaussianLikelihood, n.PoissonLikelihood, n.RobustLikelihood])
def test_masked_pixels_count_in_no_likelihood(kind, random):
    mean = np.full((20, 20), 9.0)
    data, spoiled = random.poisson(mean) * 1.0, mean.copy()
    spoiled[:5] = 1e6
    for masked in (
        n.Mask(data, mask=spoiled > 10, selected="drop"),
        n.Mask(data, region=n.Circle(radius=5)),
    ):
        assert float(bie.evaluate(kind(spoiled, masked))) == float(bie.evaluate(kind(mean, masked)))


def test_image_priors_of_a_step():
    step = np.repeat([[0.0, 3.0]], [4, 4], axis=1).repeat(5, axis=0)
    assert bie.evaluate(n.SmoothnessPrior(step, weight=2)).energy == pytest.approx(5 * 9)
    assert bie.evaluate(n.TotalVariationPrior(step, weight=20)).energy == pytest.approx(300, 1e-3)


def test_blur_of_a_mostly_flat_image_with_oblong_pixels():
    image = np.full((150, 200), 3.0)
    image[40:90, 95:97], image[149, 0] = 7, -2
    expected = ndimage.gaussian_filter(image, (1, 6), truncate=8)
    found = blur.convolve(image, blur.gaussian_taps(1).weights, blur.gaussian_taps(6).weights)
    np.testing.assert_allclose(found, expected, atol=2e-4)


@pytest.mark.parametrize("seed", range(40))
def test_convolution_of_any_size_agrees_with_scipy(seed):
    """Blocks on a flat ground, with kernels that may be longer than the image."""
    random = np.random.default_rng(seed)
    image = np.full(random.integers(1, 90, 2), random.normal())
    for top, left, height, width in random.integers(0, 50, (3, 4)):
        image[top : top + height, left : left + width] = random.normal()
    taps = [blur.gaussian_taps(own)[random.integers(2)] for own in random.uniform(0, 6, 2)]
    expected = np.pad(image, 30, "symmetric")
    for axis, own in enumerate(taps):
        expected = ndimage.correlate1d(expected, np.r_[own[:0:-1], own], axis)
    np.testing.assert_allclose(blur.convolve(image, *taps), expected[30:-30, 30:-30], atol=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_a_convolution_at_some_pixels_is_the_whole_ones_there(seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 120, 2).tolist())
    batch = random.normal(size=(2, shape[0] * shape[1]))
    taps = [blur.gaussian_taps(own).weights for own in random.uniform(0.5, 6, 2)]
    at = random.integers(batch.shape[1], size=6)
    found, whole = (blur.convolve_rows(batch, shape, *taps, own) for own in (at, None))
    assert np.array_equal(found[:, at], whole[:, at])
