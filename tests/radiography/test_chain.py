"""Each piece of the measurement chain against a formula or SciPy."""

import numpy as np
import pytest
import shapely
import tifffile
from helpers import clipped_coverage, disc
from scipy import integrate, ndimage, stats

import bie
from bie import nodes as n

RANDOM = np.random.default_rng(0).random((30, 37))


def seen(node):
    return bie.evaluate(node).data


def test_hardening_is_a_gamma_distribution_of_coefficients():
    spread = stats.gamma(1 / 0.3, scale=0.3 * 0.7)
    exact = integrate.quad(lambda mu: spread.pdf(mu) * np.exp(-2 * mu), 0, 50)[0]
    path, flux = np.full((1, 2), 2.0), np.array([[1.0, 5.0]])
    np.testing.assert_allclose(seen(n.Attenuate(path, flux, 0.7, 0.3)), exact * flux)
    np.testing.assert_allclose(seen(n.Attenuate(path, flux, 0.7)), np.exp(-1.4) * flux)


def test_a_collimator_passes_its_opening_and_leaks_elsewhere():
    beam = seen(n.Collimator(np.full((8, 8), 10.0), n.Rectangle(x=0, y=0, width=5, height=9), 0.2))
    np.testing.assert_allclose(beam[3], [2, 6, 10, 10, 10, 10, 6, 2])


@pytest.mark.parametrize("shape", [(5, 3), (1, 7), (41, 5)])
def test_a_kernel_blur_is_a_convolution_that_keeps_the_total(shape):
    kernel = np.random.default_rng(1).random(shape)
    exact = ndimage.convolve(RANDOM, kernel / kernel.sum(), mode="reflect")
    np.testing.assert_allclose(seen(n.KernelBlur(RANDOM, kernel)), exact)


def test_an_even_kernel_shifts_nothing():
    point = np.pad([[1.0]], 5)
    assert ndimage.center_of_mass(seen(n.KernelBlur(point, np.ones((4, 2))))) == pytest.approx(
        (5, 5)
    )


def test_gaussian_blurs_match_scipy():
    narrow, wide = (ndimage.gaussian_filter(RANDOM, sigma, truncate=6) for sigma in (1.5, 4))
    np.testing.assert_allclose(
        seen(n.GaussianSum(RANDOM, [1.5, 4], [0.3])), 0.7 * narrow + 0.3 * wide, atol=1e-4
    )
    np.testing.assert_allclose(seen(n.SourceBlur(RANDOM, n.Beam(10, 30), 2)), wide, atol=1e-4)


@pytest.mark.parametrize("shape", [(64, 80), (301, 420)])
def test_scatter_is_a_wide_blur_and_a_field(shape):
    image, sigma = disc(shape[0] / 3, (9, 4), shape=shape), shape[0] / 10
    exact = 0.8 * image + 0.2 * ndimage.gaussian_filter(image, sigma) + 3
    scatter = n.Scatter(image, np.full(shape, 3.0), sigmas=[sigma], shares=[0.2])
    np.testing.assert_allclose(seen(scatter), exact, atol=3e-3)


def test_a_margin_keeps_a_blur_true_where_an_object_leaves_obliquely():
    wedge = shapely.Polygon([(-60, -60), (60, 60), (60, -60)])
    exact = ndimage.gaussian_filter(clipped_coverage(wedge, (60, 60)), 2, truncate=6)[
        15:-15, 15:-15
    ]
    outline, data = n.Polygon(points=wedge.exterior.coords), n.PixelGrid(30, 30)
    with_margin = seen(n.Blur(n.Rasterize(outline, n.Margin(data, 10)), sigma=2))[10:-10, 10:-10]
    np.testing.assert_allclose(with_margin, exact, atol=1e-4)


def test_a_bar_that_leaves_squarely_needs_no_margin():
    bar = n.Rasterize(n.Rectangle(x=0, y=0, width=9, height=99), n.PixelGrid(30, 20))
    blurred = seen(n.Scatter(n.Blur(bar, sigma=2), sigmas=[5], shares=[0.3]))
    np.testing.assert_allclose(blurred, blurred[10:11].repeat(20, axis=0), atol=1e-12)


def test_registration_scales_then_turns_then_shifts():
    def blob(x, y):
        return np.exp(-((x - 6) ** 2) / 30 - (y - 2) ** 2 / 12)

    y, x = np.mgrid[24.5:-25:-1, -29.5:30]
    back = (x - 3.3 + 1j * (y + 1.6)) * np.exp(-1j * np.radians(25)) / 1.2
    moved = n.Register(blob(x, y), x=3.3, y=-1.6, angle=25, scale=1.2)
    np.testing.assert_allclose(seen(moved), blob(back.real, back.imag), atol=3e-3)


def test_a_detector_is_linear_until_it_saturates():
    share, flat, dark = np.array([[0.01, 0.5, 50]]), np.full((1, 3), 110.0), np.full((1, 3), 10.0)
    np.testing.assert_allclose(seen(n.Detector(share, flat, dark, 2, 1)), 11 + 200 * share)
    bent = seen(n.Detector(share, flat, dark, 2, 1, saturation=100))
    np.testing.assert_allclose(bent, 11 + np.array([[2, 100 / 2**0.25, 100]]), rtol=1e-6)


def test_flat_and_dark_stacks_are_averaged_and_dead_pixels_left_out(tmp_path):
    response = 100 + 50 * RANDOM
    response[4, 5] = 0
    tifffile.imwrite(tmp_path / "flat.tif", [response + 7 + k for k in (-2, -1, 0, 1, 2)])
    np.save(tmp_path / "dark.npy", np.full(RANDOM.shape, 7))
    raw, frames = 0.4 * response + 7, (tmp_path / "flat.tif", tmp_path / "dark.npy")
    np.testing.assert_allclose(seen(n.FlatField(raw, *frames)), np.where(response, 0.4, np.nan))
    with pytest.raises(bie.BieError, match="swapped"):
        seen(n.FlatField(raw, *frames[::-1]))
    with pytest.raises(bie.BieError, match="37 × 30"):
        seen(n.FlatField(raw[1:], *frames))


def test_noise_follows_the_level_and_counts_what_neighbours_share():
    random, mean = np.random.default_rng(0), 900 - 700 * disc(60, shape=(200, 200))
    shared = random.normal(size=(201, 200))
    counts = mean + np.sqrt(mean / 2) * (shared[1:] + shared[:-1])
    sigmas = seen(n.Noise(counts))
    assert (sigmas[5:20].mean(), sigmas[90:110, 90:110].mean()) == pytest.approx(
        (30, 200**0.5), rel=0.06
    )


@pytest.mark.parametrize("tilt", [0, 3.0, -14.0, 84.0])
def test_the_axis_is_found_from_symmetry(tilt):
    y, x = np.mgrid[59.5:-60:-1, -64.5:65]
    x0, y0 = (6.3, 0) if tilt < 45 else (0, -4.2)
    places = (x - x0 + 1j * (y - y0)) * np.exp(-1j * np.radians(tilt))
    pear = np.exp(-((places.real / (13 + 0.15 * places.imag)) ** 2) - (places.imag / 35) ** 4)
    image = np.random.default_rng(0).normal(pear, 0.03)
    found = seen(n.Axis(image, tilt=tilt if tilt > 45 else None))
    assert found == pytest.approx((x0, y0, tilt), abs=0.15)


def test_a_round_object_is_upright_and_noise_has_no_axis():
    found = seen(n.Axis(disc(15, (7.4, 9), noise=0.1)))
    assert found == pytest.approx((7.4, 0, 0), abs=0.05) and found[2] == 0
    with pytest.raises(bie.BieError, match="no upright axis"):
        seen(n.Axis(np.random.default_rng(0).normal(size=(90, 90))))


def test_asymmetry_is_what_noise_cannot_explain():
    even = disc(20, shape=(80, 80))
    lopsided = even * np.where(np.arange(80) < 40, 0.9, 1.1)
    shares = [
        bie.evaluate(
            n.Asymmetry(n.Axis(np.random.default_rng(0).normal(own, 0.1), tilt=0, x=0))
        ).share
        for own in (even, lopsided)
    ]
    assert shares[0] < 0.04 and shares[1] == pytest.approx(0.1, abs=0.02)
